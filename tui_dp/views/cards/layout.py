"""Where the cards go, how large they are, and how they share a pane with the backup diagram."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from ...base.text import counted
from ...model.environment import Environment
from .diagram import LONGEST_BRANCH, Names, diagram_size
from .faces import BAND_ROWS

GAP = 2  # the columns between two cards
NARROWEST = 8  # In a pane that is narrower still, a card is cut off.
CARD_HEIGHTS = (1, *BAND_ROWS)  # The zoom levels. A card of one row has no border.
NARROW_CARDS = (18, 14)  # the widths to try if the names do not fit in full
NARROWEST_LINE = 24
LEAST_DIAGRAM = 68, 6  # the width and the height to which a larger diagram may be cut


class CardColumn(NamedTuple):
    """Cards that stand one above another, under a heading."""

    heading: str
    states: tuple[int, ...]


class CardLayout(NamedTuple):
    """Cards of one size, and where they are. A place is a row and a column of characters."""

    card_width: int
    card_height: int
    places: dict[int, tuple[int, int]]  # of each state's card
    headings: list[tuple[int, int, str]]
    width: int
    height: int
    is_plain: bool  # Each distance has one column, and they all stand side by side.

    def state_at(self, y: int, x: int) -> int | None:
        """The state whose card covers this place, if there is one."""
        for state, (top, left) in self.places.items():
            if 0 <= y - top < self.card_height and 0 <= x - left < self.card_width:
                return state
        return None

    def beside(self, state: int, right: int) -> int:
        """The nearest card in the next column (1) or the previous (-1), in reading order."""
        y, x = self.places[state]
        own = max(i for i, (top, left, _) in enumerate(self.headings) if left == x and top < y)
        if not 0 <= own + right < len(self.headings):
            return state
        top, left, _ = self.headings[own + right]
        rows_down = y - self.headings[own][0]
        ys = range(top + 1, top + rows_down + 1, self.card_height)
        column = []
        for other in (self.state_at(y, left) for y in ys):
            if other is None:
                break
            column.append(other)
        return column[-1]

    def beneath(self, state: int, down: int) -> int:
        """The nearest card below (1) or above (-1), in the same column if there is one."""
        y, x = self.places[state]
        distances = {
            other: (abs(left - x), abs(top - y))
            for other, (top, left) in self.places.items()
            if (top - y) * down > 0
        }
        return min(distances, key=distances.__getitem__, default=state)


def by_distance(env: Environment) -> list[CardColumn]:
    """The states, grouped by the fewest steps in which an episode can get to them."""
    mdp, table = env.mdp, env.mdp.table
    source = mdp.owner[mdp.choice_of(np.arange(mdp.n_outcomes))]
    goes_on = table.successor < mdp.n_states
    distance = np.where(env.start_chances > 0, 0, -1)
    # A state that is only ever arrived at as the episode ends comes after the others are placed.
    for followed in (goes_on | mdp.absorbing[mdp.target], np.ones_like(goes_on)):
        for steps in range(mdp.n_states):
            targets = mdp.target[followed & (distance[source] == steps)]
            distance[targets[distance[targets] < 0]] = steps + 1
    headings = {steps: f"{counted(steps, 'step')} away" for steps in range(mdp.n_states)}
    headings |= {0: "start", -1: "out of reach"}
    return [
        CardColumn(heading, tuple(np.flatnonzero(distance == steps).tolist()))
        for steps, heading in headings.items()
        if steps in distance
    ]


def lay_out(
    groups: list[CardColumn],
    card_width: int,
    card_height: int,
    width: int,
    height: int,
    widest: int,
) -> CardLayout:
    """Place the cards within `width`, and within `height` if that can be done.

    A group is split into several columns only if it must be, and columns that do not fit across
    go on beneath. Spare room widens the cards, up to `widest`.
    """
    across = max((width + GAP) // (card_width + GAP), 1)
    longest = max(len(group.states) for group in groups)
    options = [_bands(groups, depth, across) for depth in range(longest, 0, -1)]
    bands = min(options, key=lambda bands: max(_height(bands, card_height), height))
    count = len(bands[0])
    card_width = min((width + GAP) // count - GAP, max(widest, card_width))
    card_width = max(card_width, NARROWEST)
    places, headings, y = {}, [], 0
    for band in bands:
        for index, column in enumerate(band):
            x = index * (card_width + GAP)
            headings.append((y, x, column.heading))
            for row, state in enumerate(column.states):
                places[state] = y + 1 + row * card_height, x
        y += _height([band], card_height)
    return CardLayout(
        card_width=card_width,
        card_height=card_height,
        places=places,
        headings=headings,
        width=count * (card_width + GAP) - GAP,
        height=y,
        is_plain=bands == [groups],
    )


def _bands(groups: list[CardColumn], depth: int, across: int) -> list[list[CardColumn]]:
    """Rows of at most `across` columns, each of at most `depth` cards."""
    columns = [
        CardColumn(group.heading, group.states[first : first + depth])
        for group in groups
        for first in range(0, len(group.states), depth)
    ]
    return [columns[first : first + across] for first in range(0, len(columns), across)]


def _height(bands: list[list[CardColumn]], card_height: int) -> int:
    return sum(1 + card_height * max(len(column.states) for column in band) for band in bands)


class Area(NamedTuple):
    """A rectangle of the pane."""

    y: int
    x: int
    width: int
    height: int


Share = tuple[Area, Area | None]  # for the cards, and for the diagram


class PanePlan(NamedTuple):
    """The cards, the area that shows them, and that of the diagram if there is room for one."""

    layout: CardLayout
    cards: Area
    diagram: Area | None

    @property
    def fits(self) -> bool:
        """Whether all the cards are in sight at once."""
        return self.layout.height <= self.cards.height


class Planner:
    """Makes the plans for one environment."""

    def __init__(self, env: Environment, names: Names) -> None:
        self._groups = by_distance(env)
        self._diagram_size = diagram_size(env, names)
        action, state = min(names.action_width, 18), min(names.state_width, 24)
        chance = len(" 33.3%") if env.mdp.width > 1 else 0
        self._full_width = max(action + len(" → ") + state + chance + 6, NARROW_CARDS[-1])
        # Narrower, a card names its action on one row and where that leads on the next.
        self._folded_width = max(action + 8, state + chance + 6, NARROW_CARDS[-1])
        self._line_width = min(state, 14) + min(action, 10) + 18

    def fitting(self, width: int, height: int) -> PanePlan:
        """The largest cards that are all in sight, with the diagram if it leaves them room."""
        for plan in self._candidates(width, height):
            if plan.fits:
                break
        return self._centred(plan)

    def _candidates(self, width: int, height: int) -> Iterator[PanePlan]:
        """Plans that may not fit, from the best to the most cramped."""
        with_diagram = self._shares(width, height)
        whole = Area(0, 0, width, height)
        folded = [(max(self._folded_width, 2 * rows), rows) for rows in reversed(BAND_ROWS)]
        # Columns that are neither split nor wrapped show the distances best.
        yield from (plan for plan in self._plans(with_diagram, folded) if plan.layout.is_plain)
        boxes = folded + [(across, rows) for across in NARROW_CARDS for rows in (5, 4)]
        for sizes in (boxes, [(self._line_width, 1)]):
            yield from self._plans(with_diagram, sizes)
            yield from self._plans([(whole, None)], sizes)
        # At last the headings of the distances give up their rows, and the names some columns.
        states = tuple(state for group in self._groups for state in group.states)
        listed = [CardColumn("nearest first", states)]
        for across in range(self._line_width, min(NARROWEST_LINE, self._line_width) - 1, -1):
            yield PanePlan(lay_out(listed, across, 1, width, height, self._line_width), whole, None)

    def zoomed(self, level: int, width: int, height: int) -> PanePlan:
        """Cards of the height that this zoom level has, even if they must scroll."""
        cards, diagram = [*self._shares(width, height), (Area(0, 0, width, height), None)][0]
        if cards.height <= CARD_HEIGHTS[level]:
            cards, diagram = Area(0, 0, width, height), None
        rows = CARD_HEIGHTS[level]
        return self._centred(self._plan(max(self._full_width, 2 * rows), rows, cards, diagram))

    def printed(self, width: int, card_height: int) -> CardLayout:
        """All the cards in as few rows as `width` allows."""
        return lay_out(self._groups, self._full_width, card_height, width, height=0, widest=0)

    def _plans(self, shares: Sequence[Share], sizes: list[tuple[int, int]]) -> Iterator[PanePlan]:
        """A plan for each size and share. The last share is tried only after all the others."""
        whole, cut = shares[:-1], shares[-1:]
        for size, share in (*product(sizes, whole), *product(sizes, cut)):
            yield self._plan(*size, *share)

    def _plan(
        self, card_width: int, card_height: int, cards: Area, diagram: Area | None
    ) -> PanePlan:
        widest = max(self._full_width, 7 * card_height // 2)
        layout = lay_out(self._groups, card_width, card_height, cards.width, cards.height, widest)
        return PanePlan(layout, cards, diagram)

    def _shares(self, width: int, height: int) -> list[Share]:
        """Ways to divide the pane: the diagram beside the cards, beneath, and beneath but cut."""
        across, down = self._diagram_size
        least_across, least_down = LEAST_DIAGRAM
        shares: list[Share] = []
        if width < min(across, least_across) or height < 2 * least_down:
            return shares
        if width >= 2 * across:
            left = width - across - GAP
            diagram = Area(0, left + GAP, across, min(down, height))
            shares.append((Area(0, 0, left, height), diagram))
        for rows in (min(down, height // 2), min(down, least_down)):
            diagram = Area(height - rows, 0, min(across, width), rows)
            shares.append((Area(0, 0, width, height - rows), diagram))
        return shares

    def _centred(self, plan: PanePlan) -> PanePlan:
        """The plan with its spare room shared evenly round the cards and the diagram."""
        layout, cards, diagram = plan
        width, height = layout.width, min(layout.height, cards.height)
        spare_across, spare_down = cards.width - width, cards.height - height
        if diagram is None:
            return PanePlan(layout, Area(spare_down // 2, spare_across // 2, width, height), None)
        if diagram.x:  # It is beside the cards.
            x, y = spare_across // 3, spare_down // 2
            diagram = diagram._replace(x=diagram.x - x, y=(cards.height - diagram.height) // 2)
        else:
            # A diagram that was cut takes back what the cards did not need.
            more = min(self._diagram_size[1] - diagram.height, spare_down)
            diagram = diagram._replace(y=diagram.y - more, height=diagram.height + more)
            x, y = spare_across // 2, (spare_down - more) // 3
            wide = max(diagram.width, min(width, self._diagram_size[0] + LONGEST_BRANCH))
            diagram = diagram._replace(x=(cards.width - wide) // 2, y=diagram.y - y, width=wide)
        return PanePlan(layout, Area(y, x, width, height), diagram)
