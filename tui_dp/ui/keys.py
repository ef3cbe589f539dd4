"""Every action, once. The bindings, the footer, the help and the command palette come from here."""

import string
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from textual.binding import Binding
from textual.keys import key_to_character

from ..base.errors import InputError, suggest

MODIFIERS = {"alt", "ctrl", "hyper", "meta", "shift", "super"}
# Textual passes on the kitty keyboard protocol's names for these, but has no public list of them.
FUNCTIONAL_KEYS = {
    *("escape", "enter", "tab", "backspace", "insert", "delete", "menu", "pause", "print_screen"),
    *("left", "right", "up", "down", "pageup", "pagedown", "home", "end"),
    *("caps_lock", "scroll_lock", "num_lock", "iso_level3_shift", "iso_level5_shift"),
    *("add", "subtract", "multiply", "divide", "equal", "decimal", "separator", "kp_begin"),
    *("lower_volume", "raise_volume", "mute_volume"),
    *(f"f{number}" for number in range(1, 36)),
    *(f"media_{key}" for key in ("play", "pause", "play_pause", "stop", "record", "reverse")),
    *(f"media_{key}" for key in ("rewind", "fast_forward", "track_next", "track_previous")),
    *(
        f"{side}_{key}"
        for side in ("left", "right")
        for key in ("alt", "control", "hyper", "meta", "shift", "super")
    ),
}
Handlers = dict[str, Callable[[], object]]  # what to call for each action, by its id


class Action(NamedTuple):
    """Something that a key does."""

    id: str  # its name in the settings file
    keys: str
    help: str
    app_action: str = ""  # Textual's name for it, if the app and not the main screen performs it

    @property
    def call(self) -> str:
        """The action in the form that Textual's bindings take."""
        return f"app.{self.app_action}" if self.app_action else f"perform({self.id!r})"

    def check_keys(self, keys: str) -> None:
        """Raises InputError unless each of these keys, set apart by commas, can be pressed.

        Textual itself binds any name without complaint.
        """
        named = {*FUNCTIONAL_KEYS, *map(_key_name, f" {string.punctuation}")}
        for key in map(str.strip, keys.split(",")):
            *held, last = key.split("+")
            character = key_to_character(last) or ""
            is_key = last in named or (len(character) == 1 and _key_name(character) == last)
            if len(key) == 1 or (is_key and held == sorted(MODIFIERS.intersection(held))):
                continue
            advice = suggest(last, sorted(named))
            if is_key:
                advice = f" Modifiers go in this order: {', '.join(sorted(MODIFIERS))}."
            raise InputError(f"unknown key {key!r} for {self.id}.{advice}")


def _key_name(character: str) -> str:
    """Textual's name for the key that types this character."""
    if character == "," or character.isspace():  # In a binding, these stand between keys.
        return unicodedata.name(character, "").lower().replace(" ", "_")
    (binding,) = Binding.make_bindings([(character, "")])
    return binding.key


GROUPS = {
    "The main keys": [
        Action("step", "space", "Take one step: a sweep, an improvement or an episode"),
        Action("finish", "enter", "Run to the end"),
        Action("play", "p", "Play or pause"),
        Action("back", "b", "Go one step back"),
        Action("reset", "0", "Go back to the start"),
        Action("backup", "full_stop", "Update one state only, or make one move"),
        Action("rollout", "r", "Watch an agent play, from the selected state"),
        Action("view", "v", "Show other numbers, such as Q-values or errors"),
        Action("algorithm", "a", "Choose the algorithm"),
        Action("settings", "s", "Change gamma and other settings"),
        Action("open", "o", "Open another environment"),
        Action("quit", "q,ctrl+c", "Quit"),
    ],
    "Move through the run": [
        Action("evaluate", "n", "Finish evaluating this policy"),
        Action("faster", "plus,equals_sign", "Play faster"),
        Action("slower", "minus", "Play slower"),
        Action("go_to", "g", "Go to a sweep or an episode"),
        Action("scrub_back", "less_than_sign", "Jump back along the timeline"),
        Action("scrub_on", "greater_than_sign", "Jump forward along the timeline"),
    ],
    "Select a state": [
        Action("left", "left,h", "Select to the left"),
        Action("down", "down,j", "Select below"),
        Action("up", "up,k", "Select above"),
        Action("right", "right,l", "Select to the right"),
        Action("page_left", "H,shift+left,home", "Go a screen to the left"),
        Action("page_down", "J,shift+down,pagedown", "Go a screen down"),
        Action("page_up", "K,shift+up,pageup", "Go a screen up"),
        Action("page_right", "L,shift+right,end", "Go a screen to the right"),
        Action("find", "slash", "Go to a state by its name"),
    ],
    "Change the picture": [
        Action("zoom_in", "z", "Zoom in"),
        Action("zoom_out", "Z", "Zoom out"),
        Action("layer_back", "left_square_bracket", "Show the previous layer of states"),
        Action("layer_on", "right_square_bracket", "Show the next layer of states"),
        Action("turn", "d", "Put two other parts of the state on the axes"),
        Action("table", "T", "Switch between the picture and a table"),
        Action("sort", "S", "Sort the table"),
        Action("panels", "i", "Show or hide the panels"),
        Action("theme", "t", "Switch to the next theme", app_action="next_theme"),
    ],
    "Experiment": [
        Action("compare", "c", "Compare two runs side by side"),
        Action("episodes", "R", "Play 1,000 episodes, and chart their returns"),
        Action("update", "u", "Switch between synchronous and in-place sweeps"),
        Action("criterion", "A", "Optimise with a discount, for a horizon, or on average"),
        Action("slider", "V", "Vary a number with a slider"),
        Action("range", "colon", "Set the slider's range"),
    ],
    "Edit a map": [
        Action("edit", "e", "Start or stop editing"),
        Action("undo", "ctrl+z", "Undo an edit"),
        Action("redo", "ctrl+y", "Redo an edit"),
        Action("warm", "w", "Restart the run from these values"),
        Action("save", "ctrl+s", "Save the map"),
        Action("legend", "f", "Say what the symbols in the file mean"),
    ],
    "Check and share": [
        Action("check", "C", "Check your own answer"),
        Action("export", "x", "Export results or a figure"),
        Action("copy", "y", "Copy the board as text"),
    ],
    "Anywhere": [
        Action("close", "escape", "Cancel or close"),
        Action("help", "question_mark", "Show the help", app_action="help"),
        Action("commands", "ctrl+p", "Search for a command by name", app_action="command_palette"),
    ],
}
ACTIONS = {action.id: action for group in GROUPS.values() for action in group}
BINDINGS = [
    Binding(action.keys, action.call, action.help, show=False, id=action.id)
    for action in ACTIONS.values()
]


class Hint(NamedTuple):
    """An action that the footer offers."""

    action: str
    word: str = ""  # what the footer calls it, if not by its id


def shown(action: str, keymap: dict[str, str]) -> str:
    """An action's first key, as it is written on a keyboard."""
    key = keymap.get(action, ACTIONS[action].keys).split(",")[0].strip() or ","
    sign = {"plus": "+", "minus": "-", "slash": "/"}.get(key) or key_to_character(key) or ""
    return sign if sign.isprintable() and sign.strip() else key
