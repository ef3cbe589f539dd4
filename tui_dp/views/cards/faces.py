"""What is written on each card: the state's name, its number, and its action."""

import numpy as np

from ...base.text import number
from ...scene.actions import Branch, branches_of, destinations, ranked
from ..canvas import Canvas, Span, spread
from ..large_type import Font, fitted_number, font_for, large_number
from ..palette import ACCENT, BAD, BOLD, FAINT, GOOD, MARK, MUTED, REVERSE, TEXT
from ..view import DrawSpec
from .diagram import Names, short_percent

THIN, THICK = "╭╮╰╯─│", "┏┓┗┛━┃"
NUMBER_WIDTH = 8  # the columns for the number on a card of one row
# For each height that a card with a border can have, the rows of the band behind its number.
BAND_ROWS = {4: 1, 5: 1, 6: 1, 7: 3, 8: 3, 10: 5, 12: 7, 14: 7, 16: 9, 18: 11}
Spans = list[Span]


class Faces:
    """The cards of one drawing. It notes the marks that it uses, for the legend."""

    def __init__(self, spec: DrawSpec, names: Names) -> None:
        self.spec, self.names, self.mdp = spec, names, spec.env.mdp
        states = np.arange(self.mdp.n_states)
        self.arrows = spec.scene.arrows(states)
        self.undecided = self.arrows.undecided
        self.branches = branches_of(spec.scene, states, self.arrows)
        self.numbers = spec.numbers(states)
        self.tints = spec.tints(self.numbers)
        self.badges = spec.badges(states)
        self.used: set[str] = set()
        self._fits: dict[tuple[Font, int], bool] = {}
        self.next_chances: dict[int | None, float] = {}
        selected = spec.selected_state
        if selected is not None and spec.agent is None and (chosen := self._chosen(selected)):
            self.next_chances = destinations(self.mdp, chosen[0].choice)

    def draw(self, state: int, width: int, height: int) -> Canvas:
        """The state's card at this size."""
        card = Canvas(width, height)
        if height == 1:
            self._draw_as_line(card, state)
            return card
        self._draw_border(card, state)
        lists_q = self.spec.quantity == "Q-values"
        band = BAND_ROWS[height] if not lists_q or height > 12 else 1
        if lists_q and height == 4:
            band = 0  # The two rows are better spent on Q-values.
        self._draw_number(card, state, np.s_[1 : 1 + band], 1, width - 2)
        room = height - 2 - band
        lines = self._lines(state, width - 4, room)
        indent = (width - max(map(_length, lines))) // 2
        for y, line in enumerate(lines, 1 + band + (room - len(lines)) // 2):
            inside = Canvas(width - 1 - max(indent, 1), 1)
            inside.line(0, 0, line)
            card.paste(y, max(indent, 1), inside)
        return card

    def height_needed(self, width: int) -> int:
        """The least height at which cards of this width say all that they can, up to 6."""
        states = range(self.mdp.n_states)
        return 3 + max(len(self._lines(state, width - 4, room=3)) for state in states)

    def _chosen(self, state: int) -> list[Branch]:
        """The actions to name on the card. There are none if it would say nothing."""
        if self.undecided[state] or self.mdp.absorbing[state] or self.spec.scene.is_trapped(state):
            return []
        return [branch for branch in ranked(self.mdp, self.branches[state]) if branch.shown]

    def _marks(self, state: int) -> Spans:
        """The signs of a rollout, a comparison and a check."""
        spec = self.spec
        marks: Spans = []
        if state == spec.agent:
            marks.append(("●", MARK, BOLD))
        marks += [(mark.sign, BAD, BOLD) for mark, marked in self.badges if marked[state]]
        self.used.update(mark[0] for mark in marks)
        return marks

    def _draw_as_line(self, card: Canvas, state: int) -> None:
        marks = self._marks(state)
        if not marks and state in self.spec.trail:
            marks = [("•", MARK)]
            self.used.add("•")
        card.line(0, 0, marks[:1])
        room = card.width - NUMBER_WIDTH - 6
        name_width = min(self.names.state_width, max(room - self.names.action_width, room // 2))
        flags = REVERSE if state == self.spec.selected_state else 0
        card.write(0, 2, self.names.state(state, name_width), TEXT, flags)
        self._draw_number(card, state, np.s_[0:1], name_width + 3, NUMBER_WIDTH)
        x = name_width + NUMBER_WIDTH + 4
        card.line(0, x, self._lines(state, card.width - x, room=1)[0])

    def _draw_border(self, card: Canvas, state: int) -> None:
        spec, marks = self.spec, self._marks(state)
        steps = (np.flatnonzero(np.asarray(spec.trail) == state) + 1).tolist()
        ink, footer = FAINT, ""
        if state in self.next_chances:
            ink, footer = ACCENT, f"◦ {short_percent(self.next_chances[state])}"
            self.used.add("next")
        if steps:
            ink, footer = MARK, _steps(steps, card.width - 6)
            self.used.add("steps")
        footer_ink = ink
        if state == spec.focus:
            ink = ACCENT if spec.agent is None else MARK
            self.used.add("selected" if spec.agent is None else "●")
        elif any(marked[state] for _, marked in self.badges):
            ink = BAD
        *corners, across, down = map(ord, THICK if state == spec.focus else THIN)
        card.chars[:, [0, -1]], card.chars[[0, -1]], card.ink[:] = down, across, ink
        card.chars[[0, 0, -1, -1], [0, -1, 0, -1]] = corners
        x = 1
        for mark in marks:
            x = card.line(0, x, [mark, (" ", TEXT)])
        name = self.names.state(state, card.width - x - 3)
        flags = BOLD | REVERSE if state == spec.focus else BOLD
        card.write(0, x, f" {name} ", ink if state == spec.focus else TEXT, flags)
        if footer:
            card.write(card.height - 1, card.width - len(footer) - 4, f" {footer} ", footer_ink)

    def _draw_number(self, card: Canvas, state: int, rows: slice, x: int, width: int) -> None:
        """The number in the middle of a band that has its colour."""
        if rows.start == rows.stop:
            return
        spec, value = self.spec, float(self.numbers[state])
        text, ink = "?" if np.isnan(value) else number(value, min(width, 12)), TEXT
        if spec.scene.is_trapped(state):
            text, ink = "trapped", BAD
        elif self.mdp.absorbing[state]:
            ink = MUTED
        elif np.isfinite(value) and not spec.shaded:
            card.paper[rows, x : x + width] = self.tints[state]
            ink = int(spec.palette.ink_on[self.tints[state]])
        band, lines = rows.stop - rows.start, [text]
        font = font_for(band - 1, width, spec.half_blocks)
        if font and np.isfinite(value) and self._all_fit(font, width - 2):
            lines = large_number(font, value, width - 2)
        for y, line in enumerate(lines, rows.start + (band - len(lines)) // 2):
            card.write(y, x + (width - len(line)) // 2, line, ink, BOLD)

    def _all_fit(self, font: Font, columns: int) -> bool:
        """Whether every card's number fits in the font. One in small type would look smaller."""
        if (font, columns) not in self._fits:
            values = self.numbers[np.isfinite(self.numbers)].tolist()
            self._fits[font, columns] = all(fitted_number(font, each, columns) for each in values)
        return self._fits[font, columns]

    def _lines(self, state: int, width: int, room: int) -> list[Spans]:
        """At least one line on what is done in the state, and at most `room`."""
        if self.mdp.absorbing[state]:
            return [[("the end", MUTED)]]
        if self.spec.scene.is_trapped(state):
            return [[("no sure end", MUTED)]]
        if self.spec.quantity == "Q-values":
            return self._q_lines(state, width, room)
        if not (chosen := self._chosen(state)):
            return [[("all tie", MUTED)]]
        first, *tied = chosen
        flags = BOLD
        if self.arrows.changed[state]:
            flags |= REVERSE
            self.used.add("changed")
        tie = " =" if tied else ""
        self.used.update(["★", tie.strip()])
        action = self.names.action(first.action, width - 2 - len(tie))
        head: Spans = [("★ ", GOOD), (action, GOOD, flags), (tie, GOOD)]
        if not tied or room < 3:
            return self._with_destinations(head, first, width, room)
        others = "or " + ", ".join(self.names.action(branch.action, width - 3) for branch in tied)
        if len(spread(others)) > width:
            others = f"or {len(tied)} more"
        return [*self._with_destinations(head, first, width, room - 1), [(others, MUTED)]]

    def _with_destinations(self, head: Spans, branch: Branch, width: int, room: int) -> list[Spans]:
        """The action, and where it leads: beside it if that fits, or else beneath."""
        chances = destinations(self.mdp, branch.choice)
        tails = [f" {short_percent(chance)}" for chance in chances.values()]
        if len(chances) == 1:
            tails = [""]
        indent, tail_width = _length(head) + 1, max(map(len, tails))
        lines: list[Spans] = []
        if room > 1 and indent + 2 + self.names.state_width + tail_width > width:
            lines, head, indent = [head], [], 0
        name_width = width - indent - 2 - tail_width
        if name_width < min(self.names.state_width, 5):
            return lines or [head]
        for state, tail in list(zip(chances, tails, strict=True))[: room - len(lines)]:
            name = "end" if state is None else self.names.state(state, name_width)
            padding = " " * (indent - _length(head))
            lines.append([*head, (f"{padding}→ ", MUTED), (name, TEXT), (tail, MUTED)])
            head = []
        self.used.add("→")
        return lines

    def _q_lines(self, state: int, width: int, room: int) -> list[Spans]:
        branches = ranked(self.mdp, self.branches[state])
        texts = [number(branch.q, min(width // 2, 10)) for branch in branches[:room]]
        number_width = max(map(len, texts))
        name_width = min(self.names.action_width, width - number_width - 3)
        lines: list[Spans] = []
        for branch, text in zip(branches, texts, strict=False):
            name = self.names.action(branch.action, name_width)
            padding = " " * (name_width - len(spread(name)) + 1 + number_width - len(text))
            if branch.shown:
                lines.append([(f"★ {name}{padding}{text}", GOOD, BOLD)])
            else:
                lines.append([(f"  {name}{padding}{text}", MUTED)])
        if len(branches) > room > 2:
            lines[-1] = [(f"  {len(branches) - room + 1} more", MUTED)]
        self.used.add("★")
        return lines


def _length(line: Spans) -> int:
    return sum(len(spread(span[0])) for span in line)


def _steps(steps: list[int], width: int) -> str:
    """The latest of these step numbers that fit in `width` columns."""
    for count in range(min(len(steps), width // 2), 0, -1):
        text = ("• " if count == len(steps) else "• …") + " ".join(map(str, steps[-count:]))
        if len(text) <= width:
            return text
    return "•"
