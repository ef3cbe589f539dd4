"""The changes that put edits into a drawn map of any format but YAML."""

from collections.abc import Collection, Iterator

from ...worlds.painting import changed_cells
from ...worlds.world import World
from ..ends import cells_of
from ..maze import MapDrawing
from ..options import Cell
from .cells import cell_changes
from .changes import Replacement
from .rooms import hex_changes, thin_wall_changes
from .spelling import Speller
from .statements import new_statements, restated

ENDS = ("start", "goal")
WITHOUT_MARKS = ("movingai", "hex_walls")  # They have no symbol for a start or a goal.


def attempts(
    reader: str, drawing: MapDrawing, before: World, after: World
) -> Iterator[list[Replacement]]:
    """First the edits alone. Then also marks, or else lines, for ends that had neither."""
    sheet, stated = drawing.sheet, drawing.written.ends
    marked = {drawing.roles[symbol] for symbol in sheet.counts}
    can_mark = reader not in WITHOUT_MARKS
    in_margins = [role for role in ENDS if role not in marked and (role in stated or not can_mark)]
    unsaid = [role for role in ENDS if role not in marked and role not in stated]
    statements = restated(drawing, before, after)

    def attempt(to_mark: Collection[str], to_state: Collection[str]) -> list[Replacement]:
        roles = _roles_to_draw(before, after, to_mark, hidden=[*in_margins, *to_state])
        drawn = _drawn(reader, drawing, roles, before, after)
        return drawn + statements + new_statements(sheet.file, after, to_state)

    yield attempt(to_mark=[], to_state=[])
    choices = [[role] for role in unsaid] + [unsaid]
    if can_mark:
        for roles in choices:
            yield attempt(to_mark=roles, to_state=[])
    for roles in choices:
        yield attempt(to_mark=[], to_state=roles)


def _roles_to_draw(
    before: World, after: World, to_mark: Collection[str], hidden: Collection[str]
) -> dict[Cell, str]:
    """Of the edited cells, and those of the ends `to_mark`. `hidden` ends are drawn as floor."""
    cells = changed_cells(before, after)
    for role in to_mark:
        cells += cells_of(after.cells(role))
    roles = {cell: after.legend[after.tiles[cell]].name for cell in cells}
    return {cell: "floor" if role in hidden else role for cell, role in roles.items()}


def _drawn(
    reader: str, drawing: MapDrawing, roles: dict[Cell, str], before: World, after: World
) -> list[Replacement]:
    sheet = drawing.sheet
    if reader == "hex_walls":
        return hex_changes(sheet.file, before, after)
    symbols = Speller(reader, drawing, after).new_symbols(roles)
    if reader == "thin_walls":
        return thin_wall_changes(sheet.file, symbols, before, after)
    return cell_changes(sheet, symbols)
