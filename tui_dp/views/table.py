"""The table: a row for each state. It finds the rows in sight without sorting all the others."""

import re
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np

from ..base.arrays import Floats, Indices, Mask, entries_of
from ..base.text import number
from ..model.environment import Environment
from ..scene.display import AGENT, ALL_TIE, READ, SELECTED, VISITED, Badge, Selection
from ..scene.scene import Quantity, Scene
from ..scene.words import nouns, state_name
from .axes import write_across
from .canvas import Canvas, bar, shortened, spread
from .grid import scrolled
from .legend import LegendEntry, draw_key, draw_legend, entry
from .palette import ACCENT, BAD, BOLD, GOOD, MARK, MUTED, REVERSE, TEXT
from .time_picture import TimePicture, time_signs
from .view import MAX_WHOLE_ROWS, Drawing, DrawSpec, View

# A minus is a sign only where it does not join two words, as it does in "room-2".
NUMERAL = re.compile(r"((?:(?<!\w)-)?\d+(?:\.\d+)?)")
SPARE_ROWS = 2000  # sorted on each side of those asked for, so that scrolling seldom sorts again
MOST_ACTIONS = 20  # in one row
MOST_NAMES = 50_000  # Names are sorted in Python, so more would hold up the screen.
Sorting = Literal["in the model's order", "highest first", "lowest first", "by name"]
SORTINGS: tuple[Sorting, ...] = ("in the model's order", "highest first", "lowest first", "by name")


class Order:
    """The states from the least key to the greatest. Those that tie keep the model's order."""

    def __init__(self, count: int, keys: Floats | None = None) -> None:
        """With no `keys`, all the states stay in the model's order."""
        self.count, self.keys = count, keys
        self._rows = range(0)  # those that were last sorted
        self._states: Indices = np.arange(0)  # the state in each of them

    def row_of(self, state: int) -> int:
        """How many states come before this one."""
        if self.keys is None:
            return state
        key = self.keys[state]
        return int(np.count_nonzero(self.keys < key) + np.count_nonzero(self.keys[:state] == key))

    def states_at(self, top: int, rows: int) -> Indices:
        """The states in so many rows from `top` on, as far as there are any."""
        end = min(top + rows, self.count)
        if self.keys is None or end <= top:
            return np.arange(top, end)
        if top < self._rows.start or end > self._rows.stop:
            self._rows = range(max(top - SPARE_ROWS, 0), min(end + SPARE_ROWS, self.count))
            self._states = _states_in(self._rows, self.keys)
        return self._states[top - self._rows.start : end - self._rows.start]


def _states_in(rows: range, keys: Floats) -> Indices:
    least, greatest = np.partition(keys, [rows[0], rows[-1]])[[rows[0], rows[-1]]]
    near = np.flatnonzero((keys >= least) & (keys <= greatest))
    skipped = rows.start - np.count_nonzero(keys < least)
    return near[np.argsort(keys[near], kind="stable")[skipped : skipped + len(rows)]]


def by_number(numbers: Floats, highest_first: bool) -> Order:
    """The order of these numbers, with those that are not known last."""
    keys = -numbers if highest_first else numbers
    return Order(len(keys), np.where(np.isnan(keys), np.inf, keys))


def by_name(env: Environment) -> Order:
    """The order of the names, in which numerals count as numbers: "room 9" before "room 10"."""

    def key(state: int) -> list[str | float]:
        pieces = NUMERAL.split(state_name(env, state).casefold())
        return [float(piece) if index % 2 else piece for index, piece in enumerate(pieces)]

    count = env.mdp.n_states
    rows = np.empty(count)
    rows[sorted(range(count), key=key)] = np.arange(count)
    return Order(count, rows)


class TableViewport(NamedTuple):
    """The rows that are in sight."""

    order: Order
    top: int
    states: Indices


class TableView(View[TableViewport]):
    """For any environment."""

    extras = ("departures", "long run", "time left")
    wheel_step = 3

    def __init__(self, env: Environment, sorting: Sorting = SORTINGS[0]) -> None:
        super().__init__(env)
        self._sortings = SORTINGS if env.mdp.n_states <= MOST_NAMES else SORTINGS[:-1]
        self.sorting = sorting if sorting in self._sortings else SORTINGS[0]

    def draw(
        self,
        spec: DrawSpec,
        width: int,
        height: int,
        zoom: int | None = None,
        previous: TableViewport | None = None,
    ) -> Drawing[TableViewport]:
        order, shown = self._order(spec), max(height - 2, 1)  # less the headings and the legend
        focus = 0 if spec.focus is None else order.row_of(spec.focus)
        top = scrolled(previous.top if previous else 0, shown, total=order.count, focus=focus)
        states = order.states_at(top, shown)
        canvas = Canvas(width, height)
        marks = _draw_rows(canvas, spec, states, self.sorting)
        if spec.shows_time_left:
            key = draw_key(spec, time_signs(spec.scene), marks, width, rows=1)
        else:
            key = draw_legend(spec, width, marks=marks, needs_ramp=False)
        canvas.paste(shown + 1, 0, key)
        return Drawing(canvas, TableViewport(order, top, states))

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
        return _order_of_run(spec.scene, spec.quantity, highest_first)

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
        self, selection: Selection, down: int, right: int, drawing: Drawing[TableViewport] | None
    ) -> Selection:
        if not drawing or drawing.viewport.order.count != self.env.mdp.n_states:
            return super().move(selection, down, right, drawing)
        order = drawing.viewport.order
        row = max(0, min(order.row_of(selection.state or 0) + down + right, order.count - 1))
        return Selection(state=int(order.states_at(row, 1)[0]))

    def page(
        self, selection: Selection, down: int, right: int, drawing: Drawing[TableViewport]
    ) -> Selection:
        return super().page(selection, down * max(drawing.canvas.height - 3, 1), right, drawing)

    def hit(self, drawing: Drawing[TableViewport], x: int, y: int) -> Selection | None:
        states = drawing.viewport.states
        return Selection(state=int(states[y - 1])) if 1 <= y <= len(states) else None


@lru_cache(maxsize=2)  # The order stays the same for as long as the values do.
def _order_of_run(scene: Scene, quantity: Quantity, highest_first: bool) -> Order:
    return by_number(scene.numbers(quantity, slice(None)), highest_first)


def _headings(spec: DrawSpec) -> tuple[str, str]:
    """The heading of the numbers, and that of the actions."""
    value = nouns(spec.env).value
    numbers = value if spec.quantity in ("values", "Q-values", "time left") else spec.quantity
    actions = "policy" if spec.scene.follows_policy else "best actions"
    return (
        "visits" if spec.visits is not None else numbers,
        "Q-values" if spec.quantity == "Q-values" else actions,
    )


def _write_q_values(canvas: Canvas, y: int, x: int, spec: DrawSpec, state: int, best: Mask) -> None:
    scene, mdp = spec.scene, spec.env.mdp
    choices = entries_of(mdp.table.first_choice, np.array([state]))[0][:MOST_ACTIONS]
    q_values = scene.q_values(choices)
    for action, q in zip(mdp.action[choices], q_values, strict=True):
        text = f"{mdp.actions[action]} {number(q)}"
        if best[action]:
            x = canvas.write(y, x, f"{text}*  ", GOOD, BOLD)
        else:
            x = canvas.write(y, x, f"{text}  ", MUTED)


def _draw_rows(
    canvas: Canvas, spec: DrawSpec, states: Indices, sorting: Sorting
) -> list[LegendEntry]:
    """Draw the states under a line of headings. Gives the marks that it used."""
    scene, width = spec.scene, canvas.width
    names = tuple(state_name(scene.env, state) for state in states.tolist())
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
    used: list[LegendEntry] = []
    numbers, arrows, (low, high) = spec.numbers(states), scene.arrows(states), spec.scale
    undecided = arrows.undecided
    tints, badges, trail = spec.tints(numbers), spec.badges(states), np.isin(states, spec.trail)
    for row, state in enumerate(states.tolist()):
        y, value = row + 1, float(numbers[row])
        is_selected = state == spec.selected_state
        if mark := _row_mark(spec, state, badges, trail[row]):
            canvas.write(y, 0, mark.glyph, mark.ink)
            used.append(mark)
        canvas.write(y, 2, names[row], TEXT, REVERSE if is_selected else 0)
        moved = scene.values[state] != scene.previous[state] and not scene.solution
        text = "?" if np.isnan(value) else number(value, 10)
        if scene.is_trapped(state):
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
        elif not shown.any() or undecided[row]:
            canvas.write(y, x, "·" if shown.any() else "end", MUTED)
        elif not scene.is_trapped(state):
            _write_actions(canvas, y, x, spec, shown, arrows.taken[row], arrows.changed[row])
    if spec.shows_time_left:
        _draw_time_left(canvas, value_at + 13, spec, states)
    elif spec.quantity == "Q-values":
        used.append(LegendEntry("*", GOOD, "the policy" if scene.follows_policy else "best"))
    elif undecided.any():
        used.append(entry(ALL_TIE, MUTED))
    return list(dict.fromkeys(used))


def _draw_time_left(canvas: Canvas, x: int, spec: DrawSpec, states: Indices) -> None:
    """Each state's actions along its row, from 1 step left at column `x`."""
    title = " steps left"
    picture = TimePicture(spec, canvas.width - x - len(title), thickest=8)
    ticks = picture.ticks(apart=len(str(picture.count)) + 1)
    write_across(canvas, 0, x, picture.length, ticks, MUTED)
    canvas.write(0, x + picture.length, title, MUTED)
    canvas.paste(1, x, picture.paint(picture.actions(states).T))


def _row_mark(spec: DrawSpec, state: int, badges: list[Badge], visited: bool) -> LegendEntry | None:
    """The most important of the marks that the state has."""
    if state == spec.agent:
        return entry(AGENT, MARK)
    for mark, marked in reversed(badges):
        if marked[state]:
            return entry(mark, BAD)
    if visited:
        return entry(VISITED, MARK)
    if state == spec.selected_state:
        return entry(SELECTED, ACCENT, "▸")
    return entry(READ, MUTED) if state in spec.successors else None


def _write_actions(
    canvas: Canvas, y: int, x: int, spec: DrawSpec, best: Mask, taken: Mask, changed: bool
) -> None:
    """The action that the policy takes comes first, and any that tie with it are muted."""
    names = spec.env.mdp.actions
    actions = sorted(np.flatnonzero(best).tolist(), key=lambda action: not taken[action])
    for action in actions[:MOST_ACTIONS]:
        if taken.any() and not taken[action]:
            x = canvas.write(y, x, names[action], MUTED) + 2
        else:
            x = canvas.write(y, x, names[action], GOOD, BOLD | REVERSE if changed else BOLD) + 2
