"""The picker's list: what there is to open, in groups, and which of it a search finds."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from textual.content import Content
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from ..base.text import printable
from ..host.registry import Registry, Source

RECENT, PLUGINS, OTHER = "Recent", "Plugins", "Other"
GYMNASIUM, CONTROL, MAPS = "Gymnasium", "Control tasks", "Maps"
GRIDS, MODELS = "Textbook grids", "Textbook models"
ORDER = (RECENT, GYMNASIUM, CONTROL, GRIDS, MODELS, MAPS, PLUGINS)
GROUP_OF_PLUGIN = {"gymnasium": GYMNASIUM, "textbook": GRIDS, "maps": MAPS}
# These are set apart from the rest of their built-in plugin.
MEMBERS = {
    CONTROL: ("MountainCar-v0", "CartPole-v1", "Pendulum-v1"),
    MODELS: (
        *("student", "recycling-robot", "river-swim", "forest"),
        *("inventory", "gambler", "car-rental"),
    ),
}
NAME_COLUMNS = 24  # A longer name pushes its line aside, and is not cut.


class Entry(NamedTuple):
    """One row of the list."""

    key: str  # what `Registry.find` takes
    name: str
    line: str
    group: str
    registered: bool = False

    @property
    def runs_code(self) -> bool:
        """Whether it names a script or a module, which even a preview would run."""
        return not self.registered and (".py" in self.key.lower() or ":" in self.key[2:])


BROWSE = Entry("", "Open a file…", "Browse for a maze, a lake, a model or a plugin.", OTHER)


def all_entries(registry: Registry, recent: Sequence[str]) -> list[Entry]:
    """The recent files and every environment, group by group. It loads all plugins."""
    entries = [_recent(path, recent) for path in recent]
    entries += [_registered(source) for source in registry.sources()]
    return sorted(entries, key=lambda entry: ORDER.index(entry.group))


def _registered(source: Source) -> Entry:
    plugin = source.plugin
    assert plugin
    group = _built_in_group(source.name, plugin.name) if plugin.built_in else PLUGINS
    line = source.summary or f"From the plugin {plugin.name}."
    return Entry(source.key, source.name, line, group, registered=True)


def _built_in_group(name: str, plugin: str) -> str:
    for group, members in MEMBERS.items():
        if name in members:
            return group
    return GROUP_OF_PLUGIN.get(plugin, PLUGINS)


def _recent(key: str, recent: Sequence[str]) -> Entry:
    """Files of one name are told apart by as many of their folders as that takes."""
    path = Path(key)
    others = [Path(other).parts for other in recent if other != key]
    count = 1
    while count < len(path.parts) and any(
        parts[-count:] == path.parts[-count:] for parts in others
    ):
        count += 1
    folder, home = path.parent, Path(os.path.expanduser("~"))  # noqa: PTH111 (It never raises.)
    if folder.is_relative_to(home):
        folder = "~" / folder.relative_to(home)
    return Entry(key, str(Path(*path.parts[-count:])), f"In {folder}", RECENT)


def matching(entries: Sequence[Entry], typed: str) -> list[Entry]:
    """The entries that have every typed word, with the best first and each group in one piece.

    What was typed is offered too, as a path or an id, and so is browsing.
    """
    wanted = typed.lower()
    found = [
        entry
        for entry in entries
        if all(word in f"{entry.key} {entry.line} {entry.group}".lower() for word in wanted.split())
    ]
    found.sort(key=lambda entry: (entry.key.lower() != wanted, wanted not in entry.key.lower()))
    groups = list(dict.fromkeys(entry.group for entry in found))
    found.sort(key=lambda entry: groups.index(entry.group))
    if not typed or any(entry.key == typed for entry in found):
        return [*found, BROWSE]
    as_typed = Entry(typed, typed, "Open this path or id.", OTHER)
    if "." in typed or "/" in typed:
        return [as_typed._replace(group="As typed"), *found, BROWSE]
    return [*found, as_typed, BROWSE]


class Catalogue(OptionList, can_focus=False):
    """Entries under the headings of their groups. The search box keeps the focus."""

    def __init__(self) -> None:
        super().__init__(compact=True)
        self.entries: list[Entry] = []
        self._rows: list[int] = []  # of each entry, as headings take rows too

    def show(self, entries: list[Entry]) -> None:
        """List these, and highlight the first."""
        self.entries, self._rows = entries, []
        options, group = [], None
        for entry in entries:
            if entry.group != group:
                group = entry.group
                options.append(Option(Content(group), disabled=True))
            self._rows.append(len(options))
            name = Content(printable(entry.name))
            gap = " " * (max(NAME_COLUMNS - name.cell_length, 0) + 1)
            options.append(
                Option(Content.assemble("  ", name, gap, (printable(entry.line), "dim")))
            )
        self.set_options(options)
        self.highlighted = self._rows[0]

    @property
    def _position(self) -> int:
        return self._rows.index(self.highlighted) if self.highlighted in self._rows else 0

    @property
    def chosen(self) -> Entry | None:
        """The highlighted entry. None until there is a list."""
        return self.entries[self._position] if self.entries else None

    def move(self, by: int) -> None:
        """Move the highlight by so many entries, as far as the ends."""
        if self.entries:
            position = max(0, min(self._position + by, len(self.entries) - 1))
            self.highlighted = row = self._rows[position]
            if row - 1 < self.scroll_y:  # The row above may be the heading.
                self.scroll_to(y=row - 1, animate=False, immediate=True)
