"""The table: a row for each state."""

from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np

from ..base.arrays import Indices, Mask, entries_of
from ..base.text import number
from ..model.environment import Environment
from ..session.snapshot import Snapshot
from .axes import write_across
from .canvas import Canvas, bar, spread
from .legend import Mark, draw_legend
from .map_key import draw_key
from .nouns import nouns
from .palette import ACCENT, BOLD, GOOD, MUTED, REVERSE, TEXT
from .short_names import shortened
from .spec import DrawSpec, Quantity, Selection
from .state_marks import AGENT, DIFFERS, VISITED, wrong_mark
from .table_order import Order, by_name, by_number
from .time_picture import TimePicture, time_signs
from .view import MAX_WHOLE_ROWS, Drawing, View
from .window import scrolled
from .words import state_name

MOST_ACTIONS = 20  # in one row
MOST_NAMES = 50_000  # Names are sorted in Python, so more would hold up the screen.
Sorting = Literal["in the model's order", "highest first", "lowest first", "by name"]
SORTINGS: tuple[Sorting, ...] = ("in the model's order", "highest first", "lowest first", "by name")


class Rows(NamedTuple):
    """The rows that are in sight."""

    order: Order
    top: int
    states: Indices


class TableView(View[Rows]):
    """For any environment."""

    extras = ("long run", "time left")
    wheel_step = 3

    def __init__(self, env: Environment, sorting: Sorting = SORTINGS[0]) -> None:
        super().__init__(env)
        self._sortings = SORTINGS if env.mdp.n_states <= MOST_NAMES else SORTINGS[:-1]
        self.sorting = sorting if sorting in self._sortings else SORTINGS[0]

    @staticmethod
    def suits(env: Environment) -> bool:
        return True

    def draw(
        self,
        spec: DrawSpec,
        width: int,
        height: int,
        zoom: int | None = None,
        previous: Rows | None = None,
    ) -> Drawing[Rows]:
        order, shown = self._order(spec), max(height - 2, 1)  # less the headings and the legend
        focus = 0 if spec.focus is None else order.row_of(spec.focus)
        top = scrolled(previous.top if previous else 0, shown, total=order.count, focus=focus)
        states = order.states_at(top, shown)
        canvas = Canvas(width, height)
        marks = _draw_rows(canvas, spec, states, self.sorting)
        if spec.shows_time_left:
            key = draw_key(spec, time_signs(spec.snapshot), marks, width, rows=1)
        else:
            key = draw_legend(spec, width, marks=marks, needs_ramp=False)
        canvas.paste(shown + 1, 0, key)
        return Drawing(canvas, Rows(order, top, states))

    def draw_whole(self, spec: DrawSpec, width: int) -> Canvas | None:
        count = self.env.mdp.n_states
        if count >= MAX_WHOLE_ROWS:
            return None
        canvas = Canvas(min(width, 120), count + 1)
        _draw_rows(canvas, spec, self._order(spec).states_at(0, count), self.sorting)
        return canvas

    def _order(self, spec: DrawSpec) -> Order:
        count = self.env.mdp.n_states
        if self.sorting == "in the model's order":
            return Order(count)
        if self.sorting == "by name":
            return self._by_name
        highest_first = self.sorting == "highest first"
        if spec.visits is not None:
            return by_number(spec.visits, highest_first)
        return _order_of_run(spec.snapshot, spec.quantity, highest_first)

    @cached_property
    def _by_name(self) -> Order:
        return by_name(self.env)

    def caption(self, spec: DrawSpec) -> str:
        return super().caption(spec) if self.sorting == SORTINGS[0] else f"sorted {self.sorting}"

    def resorted(self) -> View[Any]:
        following = (self._sortings.index(self.sorting) + 1) % len(self._sortings)
        return TableView(self.env, self._sortings[following])

    def arranged_like(self, other: View[Any]) -> View[Any]:
        return TableView(self.env, other.sorting) if isinstance(other, TableView) else self

    def move(
        self, selection: Selection, down: int, right: int, drawing: Drawing[Rows] | None
    ) -> Selection:
        if not drawing or drawing.viewport.order.count != self.env.mdp.n_states:
            return super().move(selection, down, right, drawing)
        order = drawing.viewport.order
        row = max(0, min(order.row_of(selection.state or 0) + down + right, order.count - 1))
        return Selection(state=int(order.states_at(row, 1)[0]))

    def page(
        self, selection: Selection, down: int, right: int, drawing: Drawing[Rows]
    ) -> Selection:
        return super().page(selection, down * max(drawing.canvas.height - 3, 1), right, drawing)

    def hit(self, drawing: Drawing[Rows], x: int, y: int) -> Selection | None:
        states = drawing.viewport.states
        return Selection(state=int(states[y - 1])) if 1 <= y <= len(states) else None


@lru_cache(maxsize=2)  # The order stays the same for as long as the values do.
def _order_of_run(snapshot: Snapshot, quantity: Quantity, highest_first: bool) -> Order:
    return by_number(snapshot.numbers(quantity, slice(None)), highest_first)


def _headings(spec: DrawSpec) -> tuple[str, str]:
    """The heading of the numbers, and that of the actions."""
    value = nouns(spec.snapshot.env).value
    numbers = value if spec.quantity in ("values", "Q-values", "time left") else spec.quantity
    actions = "policy" if spec.snapshot.follows_policy else "best actions"
    return (
        "visits" if spec.visits is not None else numbers,
        "Q-values" if spec.quantity == "Q-values" else actions,
    )


def _write_q_values(canvas: Canvas, y: int, x: int, spec: DrawSpec, state: int, best: Mask) -> None:
    snapshot, mdp = spec.snapshot, spec.snapshot.env.mdp
    choices = entries_of(mdp.table.first_choice, np.array([state]))[0][:MOST_ACTIONS]
    q_values = snapshot.q_values(choices)
    for action, q in zip(mdp.action[choices], q_values, strict=True):
        text = f"{mdp.actions[action]} {number(q)}"
        if best[action]:
            x = canvas.write(y, x, f"{text}*  ", GOOD, BOLD)
        else:
            x = canvas.write(y, x, f"{text}  ", MUTED)


def _draw_rows(canvas: Canvas, spec: DrawSpec, states: Indices, sorting: Sorting) -> list[Mark]:
    """Draw the states under a line of headings. Gives the marks that it used."""
    snapshot, width = spec.snapshot, canvas.width
    names = tuple(state_name(snapshot.env, state) for state in states.tolist())
    name_width = max(5, min(max(map(len, map(spread, names)), default=0), width // 3))
    names = shortened(names, name_width)
    value_at, bar_width = name_width + 4, min(width // 8, 24)
    actions_at = value_at + 12 + bar_width
    numbers_heading, actions_heading = _headings(spec)
    canvas.write(0, 2, "state", MUTED)
    canvas.write(0, value_at, numbers_heading.rjust(10), MUTED)
    if not spec.shows_time_left:
        canvas.write(0, actions_at, actions_heading, MUTED)
    if sorting == "by name":
        canvas.write(0, 2, "state ↑", ACCENT, BOLD)
    elif sorting != "in the model's order":
        arrow = "↓" if sorting == "highest first" else "↑"
        canvas.write(0, value_at, f"{numbers_heading.rjust(10)} {arrow}", ACCENT, BOLD)
    used: list[Mark] = []
    numbers, arrows, (low, high) = spec.numbers(states), snapshot.arrows(states), spec.scale
    tints, flagged, trail = (
        spec.tints(numbers),
        spec.flags(states, arrows.shown),
        np.isin(states, spec.trail),
    )
    for row, state in enumerate(states.tolist()):
        y, value = row + 1, float(numbers[row])
        is_selected = state == spec.selected_state
        if mark := _row_mark(spec, state, flagged[row], trail[row]):
            canvas.write(y, 0, mark.glyph, mark.ink)
            used.append(mark)
        canvas.write(y, 2, names[row], TEXT, REVERSE if is_selected else 0)
        moved = snapshot.values[state] != snapshot.previous[state] and not snapshot.solution
        text = "?" if np.isnan(value) else number(value, 10)
        if snapshot.values[state] == -np.inf:
            text = "trapped"
        canvas.write(y, value_at, text.rjust(10), TEXT, BOLD if moved else 0)
        if spec.shows_time_left:
            continue
        if high > low and np.isfinite(value):
            share = ((abs(value) if spec.quantity == "change" else value) - low) / (high - low)
            canvas.write(y, value_at + 11, bar(max(share, 0.02), bar_width), int(tints[row]))
        x, shown = actions_at, arrows.shown[row]
        if spec.quantity == "Q-values":
            _write_q_values(canvas, y, x, spec, state, shown)
        elif not shown.any() or (arrows.all_tie[row] and not arrows.taken[row].any()):
            canvas.write(y, x, "·" if shown.any() else "end", MUTED)
        elif snapshot.values[state] != -np.inf:
            _write_actions(canvas, y, x, spec, shown, arrows.taken[row], arrows.changed[row])
    if spec.shows_time_left:
        _draw_time_left(canvas, value_at + 13, spec, states)
    elif spec.quantity == "Q-values":
        used.append(Mark("*", GOOD, "the policy" if snapshot.follows_policy else "best"))
    elif (arrows.all_tie & ~arrows.taken.any(axis=1)).any():
        used.append(Mark("·", MUTED, "all actions tie"))
    return list(dict.fromkeys(used))


def _draw_time_left(canvas: Canvas, x: int, spec: DrawSpec, states: Indices) -> None:
    """Each state's actions along its row, from 1 step left at column `x`."""
    title = " steps left"
    picture = TimePicture(spec, canvas.width - x - len(title), thickest=8)
    ticks = picture.ticks(apart=len(str(picture.count)) + 1)
    write_across(canvas, 0, x, picture.length, ticks, MUTED)
    canvas.write(0, x + picture.length, title, MUTED)
    canvas.paste(1, x, picture.paint(picture.actions(states).T))


def _row_mark(spec: DrawSpec, state: int, flagged: bool, visited: bool) -> Mark | None:
    """The most important of the marks that the state has."""
    if state == spec.agent:
        return AGENT
    if flagged:
        return DIFFERS if spec.rival else wrong_mark(spec)
    if visited:
        return VISITED
    if state == spec.selected_state:
        return Mark("▸", ACCENT, "selected")
    return Mark("◦", MUTED, "read by the backup") if state in spec.successors else None


def _write_actions(
    canvas: Canvas, y: int, x: int, spec: DrawSpec, best: Mask, taken: Mask, changed: bool
) -> None:
    """The action that the policy takes comes first, and any that tie with it are muted."""
    names = spec.snapshot.env.mdp.actions
    actions = sorted(np.flatnonzero(best).tolist(), key=lambda action: not taken[action])
    for action in actions[:MOST_ACTIONS]:
        if taken.any() and not taken[action]:
            x = canvas.write(y, x, names[action], MUTED) + 2
        else:
            x = canvas.write(y, x, names[action], GOOD, BOLD | REVERSE if changed else BOLD) + 2
