"""The screen for choosing an environment, with its searchable list of what there is to open."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Input, OptionList, Static
from textual.widgets.option_list import Option

from ..base.errors import InputError
from ..base.text import printable
from ..host.registry import Registry, Source
from ..host.settings import Signature
from ..scene.scene import Scene
from ..session.session import preview
from ..views.canvas import Canvas
from .dialogs import text
from .form import Form, FormValues, form_width
from .jobs import Jobs, complaint
from .opening import Opened, Preview
from .undecided import Undecided
from .widgets import CanvasWidget, hints

MOST_PREVIEWED_BYTES = 200_000
HINTS = [
    ("enter", "open"),
    ("↑↓", "choose"),
    ("tab", "settings"),
    ("ctrl+o", "file"),
    ("?", "help"),
    ("ctrl+c", "quit"),
]

Opener = Callable[[str, dict[str, Any], float | None], Opened | Undecided]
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


class CatalogueEntry(NamedTuple):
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


BROWSE = CatalogueEntry(
    "", "Open a file…", "Browse for a maze, a lake, a model or a plugin.", OTHER
)


def all_entries(registry: Registry, recent: Sequence[str]) -> list[CatalogueEntry]:
    """The recent files and every environment, group by group. It loads all plugins."""
    entries = [_recent(path, recent) for path in recent]
    entries += [_registered(source) for source in registry.sources()]
    return sorted(entries, key=lambda entry: ORDER.index(entry.group))


def _registered(source: Source) -> CatalogueEntry:
    plugin = source.plugin
    assert plugin
    group = _built_in_group(source.name, plugin.name) if plugin.built_in else PLUGINS
    line = source.summary or f"From the plugin {plugin.name}."
    return CatalogueEntry(source.key, source.name, line, group, registered=True)


def _built_in_group(name: str, plugin: str) -> str:
    for group, members in MEMBERS.items():
        if name in members:
            return group
    return GROUP_OF_PLUGIN.get(plugin, PLUGINS)


def _recent(key: str, recent: Sequence[str]) -> CatalogueEntry:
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
    return CatalogueEntry(key, str(Path(*path.parts[-count:])), f"In {folder}", RECENT)


def matching(entries: Sequence[CatalogueEntry], typed: str) -> list[CatalogueEntry]:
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
    as_typed = CatalogueEntry(typed, typed, "Open this path or id.", OTHER)
    if "." in typed or "/" in typed:
        return [as_typed._replace(group="As typed"), *found, BROWSE]
    return [*found, as_typed, BROWSE]


class Catalogue(OptionList, can_focus=False):
    """Entries under the headings of their groups. The search box keeps the focus."""

    def __init__(self) -> None:
        super().__init__(compact=True)
        self.entries: list[CatalogueEntry] = []
        self._rows: list[int] = []  # of each entry, as headings take rows too

    def show(self, entries: list[CatalogueEntry]) -> None:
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
    def chosen(self) -> CatalogueEntry | None:
        """The highlighted entry. None until there is a list."""
        return self.entries[self._position] if self.entries else None

    def move(self, by: int) -> None:
        """Move the highlight by so many entries, as far as the ends."""
        if self.entries:
            position = max(0, min(self._position + by, len(self.entries) - 1))
            self.highlighted = row = self._rows[position]
            if row - 1 < self.scroll_y:  # The row above may be the heading.
                self.scroll_to(y=row - 1, animate=False, immediate=True)


class SearchBox(Input):
    """The search box. It lets ? through, so that help works here as everywhere."""

    async def on_key(self, event: events.Key) -> None:
        if event.character == "?":
            event.stop().prevent_default()
            await self.run_action("app.help")


class Picker(Screen[Opened | Undecided | None]):
    """A searchable list with a preview. It is dismissed with what `opener` gives, or None."""

    CSS_PATH = ["picker.tcss", "form.tcss"]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "move(1)"),
        Binding("up", "move(-1)"),
        Binding("pagedown", "move(10)"),
        Binding("pageup", "move(-10)"),
        Binding("ctrl+o", "browse"),
        Binding("escape", "back"),
        Binding("ctrl+c", "app.leave", priority=True),
    ]

    def __init__(
        self, registry: Registry, recent: list[str], opener: Opener, gamma: float | None
    ) -> None:
        """`gamma` is the one that the command line gave, if it gave one."""
        super().__init__()
        self.registry, self.recent, self.opener, self.gamma = registry, recent, opener, gamma
        self.jobs = Jobs(self, self.failed)
        self.entries: list[CatalogueEntry] = []
        self.described: CatalogueEntry | None = None  # by the preview and the form
        self.form: Form | None = None
        self.search = SearchBox(placeholder="Type to search, or give a path or an id", compact=True)
        self.catalogue = Catalogue()
        self.preview, self.message = Preview(), Static(id="message")
        self.slot = Vertical(id="settings")

    def compose(self) -> ComposeResult:
        self.slot.border_title = "settings"
        self.message.display = False
        with Vertical(id="choices") as choices:
            choices.border_title = Content.assemble(("tui-dp", "bold $primary"), " · environments")
            yield from (self.search, self.catalogue)
        yield Horizontal(self.preview, self.message, self.slot)
        yield CanvasWidget(hints(HINTS, always=2), id="keys")

    def on_mount(self) -> None:
        self.on_resize()
        self.jobs.submit(partial(all_entries, self.registry, list(self.recent)), self._filled)

    def on_resize(self) -> None:
        self.slot.styles.width = form_width(self.app.size.width)

    def on_unmount(self) -> None:
        self.jobs.cancel()

    def on_jobs_call(self, message: Jobs.Call) -> None:
        message.action()

    def _filled(self, entries: list[CatalogueEntry]) -> None:
        self.entries = entries
        for trouble in self.registry.troubles:
            self.notify(printable(trouble), severity="warning", markup=False, timeout=10)
        self._filter()

    def _filter(self) -> None:
        found = matching(self.entries, self.search.value.strip())
        if found != self.catalogue.entries:
            self.catalogue.show(found)

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input is self.search and self.entries:
            self._filter()

    def action_move(self, by: int) -> None:
        if self.focused is self.search:  # From the form, it would lose what was typed there.
            self.catalogue.move(by)

    def _say(self, words: str, wrong: bool = False) -> None:
        """Show these words in place of the preview, or with none, the preview again."""
        self.message.update(text(words))
        self.message.set_class(wrong, "wrong")
        self.message.display, self.preview.display = bool(words), not words

    def on_option_list_option_highlighted(self) -> None:
        entry = self.catalogue.chosen
        if entry is None or entry == self.described:
            return
        self.jobs.cancel()
        self.described, self.form = entry, None
        self.preview.show(Canvas, "preview")
        self.search.focus()
        self.slot.remove_children()
        if entry == BROWSE:
            self._say(entry.line)
        elif entry.runs_code or entry.key == "-":
            self._say("Press enter to run it.")
        else:
            self._say("")
            self.jobs.submit(partial(self._look_at, entry))

    def _look_at(self, entry: CatalogueEntry) -> None:
        """On the thread of `jobs`. An error is shown only if the entry is still the chosen one."""
        try:
            source = self.registry.find(entry.key)
            self.jobs.call(self._describe, entry, source.signature)
            if source.file and len(source.file.data) >= MOST_PREVIEWED_BYTES:
                self.jobs.call(self._no_preview, entry, None)
            else:
                self.jobs.call(self._show, entry, preview(source.build({})))
        except InputError as error:
            file = Undecided.after(error, entry.key, {}, None).guessed(self.registry)
            self.jobs.call(self._no_preview, entry, file)

    def _describe(self, entry: CatalogueEntry, signature: Signature) -> None:
        if entry == self.described and not self.form:
            self.form = Form(signature.settings, {}, self.gamma, about=signature.description)
            self.slot.mount(self.form)

    def _show(self, entry: CatalogueEntry, scene: Scene) -> None:
        if entry == self.described:
            self.preview.show_scene(scene, "with the default settings")
            if self.form:
                self.form.call_later(self.form.show_fallbacks, scene.env)

    def _no_preview(self, entry: CatalogueEntry, file: Undecided | None) -> None:
        if entry != self.described:
            return
        if file and file.can_be_settled:
            self._say(f"{file.question} Press enter to say how it is read.")
        elif file and file.error:
            self.failed(file.error)
        else:
            self._say("This file is too large for a preview. Press enter to open it.")

    def failed(self, error: Exception) -> None:
        """Show why the entry could not be previewed or opened."""
        if self.form and self.form.has_focus_within:
            self._say("")
            self.form.complain(complaint(error))
        else:
            self._say(complaint(error), wrong=True)

    def on_input_submitted(self) -> None:
        if self.entries:
            self._filter()
            self.on_option_list_option_selected()
        else:  # Keys may come faster than the list does.
            self.jobs.submit(lambda: None, lambda _: self.on_input_submitted())

    def on_option_list_option_selected(self) -> None:
        entry = self.catalogue.chosen
        if entry == BROWSE:
            self.action_browse()
        elif self.form and entry == self.described:
            self.form.action_submit()
        elif entry:
            self._open(entry.key)

    def on_form_submitted(self, event: Form.Submitted) -> None:
        if self.described:
            self._open(self.described.key, event.values)

    def _open(self, name: str | Path | None, values: FormValues | None = None) -> None:
        if not name or name == "-":
            return
        if self.described != self.catalogue.chosen:  # Enter has come before the preview.
            self.described, self.form = self.catalogue.chosen, None
            self.slot.remove_children()
        self.jobs.cancel()
        self._say(f"opening {name} …")
        settings, gamma = (values.settings, values.gamma) if values else ({}, self.gamma)
        self.jobs.submit(partial(self.opener, str(name), settings, gamma), self._leave)

    def _leave(self, opened: Opened | Undecided | None) -> None:
        if isinstance(opened, Undecided) and opened.error and not opened.can_be_settled:
            self.failed(opened.error)
        elif self.is_active:
            self.dismiss(opened)

    def action_browse(self) -> None:
        from textual_fspicker import FileOpen

        self.app.push_screen(FileOpen(), self._open)

    def action_back(self) -> None:
        if self.focused is not self.search:
            self.search.focus()
        elif self.search.value:
            self.search.clear()
        else:
            self._leave(None)
