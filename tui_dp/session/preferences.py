"""The settings file: the theme, the keys and the recent files."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from ..base.errors import InputError, unknown
from ..host.files import File, expanded, write_text

THEMES = ("dark", "light", "terminal")
MAX_RECENT = 8


class Bindable(Protocol):
    """An action of the app, which alone knows the names of keys."""

    def check_keys(self, keys: str) -> None:
        """Raises InputError unless each of these, set apart by commas, can be pressed."""


def default_path() -> Path:
    """Where the settings file is: at TUI_DP_SETTINGS, or in the user's configuration folder."""
    if chosen := os.environ.get("TUI_DP_SETTINGS"):
        return expanded(chosen)
    import platformdirs

    return platformdirs.user_config_path("tui-dp", appauthor=False) / "settings.yaml"


@dataclass
class Preferences:
    """The entries of the settings file, with their defaults."""

    path: Path
    theme: str = "dark"
    ascii: bool = False
    history_mb: int = 256
    keys: dict[str, str] = field(default_factory=dict)
    recent: list[str] = field(default_factory=list)
    damage: str = ""  # A damaged file is reported, and never written to.

    @classmethod
    def load(cls, path: Path, actions: Mapping[str, Bindable]) -> Preferences:
        """Read the file. If it is damaged, give the defaults, with the fault in `damage`."""
        try:
            return cls(path, **_checked(_parsed(_text(path))[0], actions))
        except InputError as error:
            return cls(path, damage=f"{path} is left as it is, and not used: {error}")

    def remember(self, key: str, value: Any) -> None:
        """Set one entry, and write it to the file if that can be done.

        Only that entry is rewritten, so the user's comments and other windows' changes stay.
        """
        setattr(self, key, value)
        if self.damage:
            return
        with suppress(InputError, OSError):  # A home that cannot be written is no reason to stop.
            text = _text(self.path)
            before, spans = _parsed(text)
            entry = f"{key}: {value if key == 'theme' else json.dumps(value, ensure_ascii=False)}"
            if key in spans:
                begin, end = spans[key]
                text = text[:begin] + entry + text[end:]
            else:
                text = f"{text.rstrip()}\n{entry}\n".lstrip("\n")
            if _parsed(text)[0] == before | {key: value}:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                write_text(self.path, text, replace=True)

    def opened(self, path: Path) -> None:
        """Put this file first among the recent ones."""
        name = str(path.resolve())
        if self.recent[:1] != [name] and name.isprintable():
            self.remember(
                "recent", [name, *(each for each in self.recent if each != name)][:MAX_RECENT]
            )


def _text(path: Path) -> str:
    try:
        if not path.exists() or (path.stat().st_size < 9 and not path.read_bytes().strip()):
            return ""
    except OSError as error:
        raise InputError(f"{error.strerror}.") from None
    return File.read(path).text


def _parsed(text: str) -> tuple[dict[str, Any], dict[str, tuple[int, int]]]:
    """The entries, with every scalar as text, and where each stands."""
    if not text:
        return {}, {}
    import yaml

    try:
        root, data = yaml.compose(text, yaml.BaseLoader), yaml.load(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        where = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise InputError(f"{where}this is not YAML: {error.problem!s:.200}.") from None
    except (yaml.YAMLError, RecursionError):
        raise InputError("this is not YAML, or is nested too deeply.") from None
    if root is None or not data:
        return {}, {}
    if not isinstance(data, dict) or len(data) < len(root.value):
        raise InputError("it must give each setting once, as `name: value`.")

    def end(node: Any) -> int:
        """A block ends with its last item, before any comment that follows."""
        block = isinstance(node, yaml.SequenceNode) and not node.flow_style
        return int((node.value[-1] if block else node).end_mark.index)

    return data, {key.value: (key.start_mark.index, end(value)) for key, value in root.value}


def _checked(data: dict[str, Any], actions: Mapping[str, Bindable]) -> dict[str, Any]:
    shapes = {"theme": str, "ascii": str, "history_mb": str, "keys": dict, "recent": list}
    data = {key: value for key, value in data.items() if value != ""}
    for key, value in data.items():
        if key not in shapes:
            raise unknown("setting", key, shapes)
        inner = value.values() if isinstance(value, dict) else value
        if not isinstance(value, shapes[key]) or not all(
            isinstance(each, str) and each for each in inner
        ):
            raise InputError(f"{key} has the wrong form.")
    for kind, words, known in (
        ("theme", [data.get("theme", "dark")], THEMES),
        ("action", data.get("keys", ()), actions),
    ):
        for word in words:
            if word not in known:
                raise unknown(kind, word, known)
    for action, keys in data.get("keys", {}).items():
        actions[action].check_keys(keys)
    plain, budget = data.get("ascii", "false").lower(), data.get("history_mb", "256")
    if plain not in ("true", "false") or not budget.isdecimal():
        raise InputError("ascii must be true or false, and history_mb a whole number.")
    return data | {"ascii": plain == "true", "history_mb": int(budget)}
