"""The help: the main keys, then the words and the marks, then the other keys by task."""

import textwrap
from collections.abc import Iterable
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll

from ..views.canvas import Canvas, Span
from ..views.palette import ACCENT, BOLD, GOOD, MUTED, TEXT
from .dialogs import Dialog
from .keys import GROUPS, shown
from .widgets import CanvasWidget

Line = list[Span]
WIDEST = 80  # with the frame, as in app.tcss
NOTES = {  # beneath a group of keys
    "The main keys": "Select a state with the arrow keys or a click, to see its value worked out.",
    "Move through the run": "You can also click or drag on the timeline.",
    "Experiment": "On a slider, left and right change the number, and the timeline's two keys jump "
    "to the next switch of the policy. Enter keeps the value, and escape undoes it.",
    "Edit a map": "While editing, 1 to 9 pick a tile and paint it.",
}
WORDS = {
    "V, value": "The total reward to expect from a state",
    "Q": "The same, if this action comes first",
    "γ, gamma": "The discount: what a reward counts for if it is a step later",
    "backup": "Working out one state's value from those of its next states",
    "sweep": "A backup of every state. A synchronous sweep, the default, reads the last sweep's "
    "values, and an in-place one reads the newest",
    "step": "One press of space: a sweep, an episode, an improvement, or an exact solve, which "
    "finds a policy's values from its equations. The timeline and the plot count steps",
    "next state": "Where the action in the panel's sum may lead",
    "policy": "An action for each state. The greedy one takes the best Q",
    "loss": "How much worse an action's Q is than the best one",
    "true error": "The largest distance of a value from the exact answer",
    "episode": "One play from the start to an end. A rollout shows one",
    "return": "The sum of an episode's rewards",
    "regret": "How much less a policy gets from the start than the best one",
    "α, ε": "A learner's step size, and its chance of a random action",
    "horizon": "The number of steps to plan for",
    "gain": "The average reward a step, in the long run. A relative value is how much more a state "
    "gets than the first state does",
}
MARKS = {  # A small legend has no room for them all.
    "→": "A best action. Several arrows are a tie, and a faint one is as good, but not taken",
    "·": "All the actions tie",
    "bold": "A value that the last step changed. A changed action is highlighted",
    "◦ 33%": "A next state of the selected one, and its chance. A small cell is underlined",
    "┏ ┓": "The selected state. A small cell is inverted",
    "goal +1": "An end of the episode, and its reward",
}


class Help(Dialog[None]):
    """A page that scrolls."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark", "answer(None)")]
    hint = "↓ more words and keys · escape close"

    def __init__(self, keymap: dict[str, str]) -> None:
        self.keymap = keymap
        self.page = CanvasWidget(lambda width, _: self._draw(width))
        super().__init__("help", VerticalScroll(self.page))

    def on_resize(self) -> None:
        inside = min(self.size.width, WIDEST) - 5  # the frame, the padding and the scroll bar
        self.page.styles.height = self._draw(max(inside, 1)).height

    def _draw(self, width: int) -> Canvas:
        main, *others = (self._keys(group, width) for group in GROUPS)
        words = _section("Words on the screen", WORDS.items(), width)
        sections = [main, words, _section("Marks on the board", MARKS.items(), width), *others]
        lines = [line for section in sections for line in (*section, [])]
        canvas = Canvas(width, len(lines) - 1)
        for y, line in enumerate(lines):
            canvas.line(y, 0, line)
        return canvas

    def _keys(self, group: str, width: int) -> list[Line]:
        rows = [(shown(action.id, self.keymap), action.help) for action in GROUPS[group]]
        note = textwrap.wrap(NOTES.get(group, ""), max(width, 1))
        return _section(group, rows, width) + [[(line, MUTED)] for line in note]


def _section(title: str, rows: Iterable[tuple[str, str]], width: int) -> list[Line]:
    """A heading, and then each term with its meaning beside it."""
    lines: list[Line] = [[(title, GOOD, BOLD)]]
    for term, meaning in rows:
        left = f"{term:10}  "
        for part in textwrap.wrap(meaning, max(width - len(left), 1)):
            lines.append([(left, ACCENT, BOLD), (part, TEXT)])
            left = " " * len(left)
    return lines
