"""The formats of grids: what symbols mean in each, what speaks against that, and which one fits."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

import tui_dp
from tui_dp import FileLine, Legend, Line, Reading

from ..reading.words import is_comment, is_prose
from ..worlds.lakes import lake_world
from ..worlds.world import EXIT, WALL, World
from . import hex_walls, thin_walls
from .ends import ENDS, cells_of, on_the_map
from .maze import (
    Drawing,
    GridFormat,
    Objection,
    Roles,
    is_a_line,
    is_named,
    marks,
    maze,
    maze_legend,
    named_roles,
)
from .options import Cell, MapOptions
from .sheet import Sheet, drawn_in, halved, lines_of, rectangle, sheet_of
from .spacing import BLANK, BLOCKS, FLOORS, WALLS, Drawn

# Mazes of tiles


def _tile_sheet(file: tui_dp.File, options: MapOptions) -> Sheet:
    sheet = sheet_of(file, options)
    return sheet if file.settings.get("format") == "tiles" else halved(sheet)


def _tiles(sheet: Sheet, named: Roles) -> Roles:
    counts = {symbol: count for symbol, count in sheet.counts.items() if symbol not in named}
    walls = ["#"] if "#" in counts else [symbol for symbol in counts if symbol in WALLS][:1]
    if not walls and "wall" not in named.values():
        walls = [letter for letter in "Ww" if counts.get(letter, 0) > 2][:1]
    floors = [symbol for symbol in counts if symbol in FLOORS][:1]
    roles = dict.fromkeys(walls, "wall") | dict.fromkeys([*floors, BLANK], "floor")
    return roles | marks(sheet, roles | named)


def _two_floors(drawing: Drawing) -> Iterator[Objection]:
    """Beside blank floor, a floor's symbol may be an obstacle or a mark."""
    sheet, roles = drawing.sheet, drawing.roles
    if roles.get(BLANK) != "floor" or sheet.uneven:
        return
    blanks = sheet.mask([BLANK])
    if (blanks == blanks[0]).all():  # An indent is the same in every row.
        return
    for symbol in [s for s in FLOORS if roles.get(s) == "floor" and s not in drawing.named]:
        is_dot = symbol in ".·" and drawing.has("wall")
        likelier: dict[str, str | None] = {symbol: "floor" if is_dot else None}
        if symbol == sheet.frame:  # Then it is the wall, and what was taken for that is not.
            likelier[symbol] = "wall"
            likelier |= {s: "trap" for s in roles if roles[s] == "wall"}
        yield Objection(f"both {symbol!r} and a space look like floor.", likelier)


def _cliff_edge(drawing: Drawing) -> Iterator[Objection]:
    """Walls that only line one side of an open field wall nothing off."""
    sheet = drawing.sheet
    walls = [symbol for symbol, role in drawing.roles.items() if role == "wall"]
    if len(walls) != 1 or walls[0] in f"#{BLOCKS}" or min(sheet.codes.shape) < 3:
        return
    cells = sheet.mask(walls)
    on_one_edge = max(edge.sum() for edge in (cells[0], cells[-1], cells[:, 0], cells[:, -1]))
    if on_one_edge == sheet.count(walls) > 2:
        complaint = f"every {walls[0]!r} lies along one edge, as a cliff does."
        yield Objection(complaint, {walls[0]: "cliff"})


def _lone_symbols(drawing: Drawing) -> Iterator[Objection]:
    """Where a start or a goal is missing, a symbol that stands alone may be its mark."""
    roles = drawing.roles
    for missing in [role for role in ENDS[::-1] if not drawing.has(role)][:1]:
        for symbol, role in roles.items():
            is_spare = role == "wall" or (role == "floor" and [*roles.values()].count(role) > 1)
            if is_spare and drawing.sheet.counts[symbol] == 1 and symbol not in f"# {BLOCKS}":
                yield Objection(
                    f"no {missing} is marked, and {symbol!r} stands alone.", {symbol: missing}
                )


def _track_lines(drawing: Drawing) -> list[str]:
    """The symbols of the starting line and the finish line, if the map has both."""
    lines = [s for s, role in drawing.roles.items() if is_a_line(drawing.sheet, s, role)]
    return lines if {drawing.roles[symbol] for symbol in lines} == set(ENDS) else []


def _racetrack(drawing: Drawing) -> str:
    track = Reading({"track": str(drawing.sheet.file.path or "FILE")})
    return f"if it is a racetrack, run `tui-dp racetrack {track.options}`"


def _against_tiles(drawing: Drawing) -> Iterator[Objection]:
    yield from _two_floors(drawing)
    yield from _lone_symbols(drawing)
    yield from _cliff_edge(drawing)
    sheet, lines = drawing.sheet, _track_lines(drawing)
    commonest = next((s for s in sheet.counts if drawing.roles.get(s) != "wall"), "")
    if drawing.roles.get(commonest) in ("trap", "cliff") and not drawing.has("floor"):
        yield Objection(f"this map has no floor, unless {commonest!r} is.", {commonest: "floor"})
    is_wide = lines and min(sheet.counts[symbol] for symbol in lines) > 2
    if is_wide and sheet.margins.bare and not sheet.file.settings:
        complaint = f"this has a starting line and a finish line; {_racetrack(drawing)}."
        yield Objection(complaint, {symbol: drawing.roles[symbol] for symbol in lines})


def _tile_remark(drawing: Drawing) -> str:
    doubled = "; two characters make a tile (--set format=tiles reads each)"
    track = f"; {_racetrack(drawing)}" if _track_lines(drawing) else ""
    return (doubled if drawing.sheet.doubled else "") + track


def _pacman(sheet: Sheet, named: Roles) -> Roles:
    return {"%": "wall", "#": "wall", BLANK: "floor", "o": "floor", "P": "start", ".": "goal"}


def _against_pacman(drawing: Drawing) -> Iterator[Objection]:
    if "G" in drawing.sheet.counts:
        yield Objection("this Pacman layout has a ghost, and no map can move one.", {"G": "trap"})
    if (dots := drawing.sheet.count(".")) > 1 and not drawing.options.names("goal"):
        complaint = f"this Pacman layout has {dots} food dots, and a map ends at the first."
        yield Objection(complaint, {".": "goal"})


# Mazes of digits

DIGITS: dict[float, str] = {0: "floor", 1: "wall", 2: "start", 3: "goal"}


def _digits(sheet: Sheet, named: Roles) -> Roles:
    said = {(sheet.numbers.get(symbol), role) for symbol, role in named.items()}
    meanings = DIGITS | ({0: "wall", 1: "floor"} if said & {(0, "wall"), (1, "floor")} else {})
    roles = {symbol: meanings[n] for symbol, n in sheet.numbers.items() if n in meanings}
    if "floor" not in roles.values():
        roles[BLANK] = "floor"
    return roles | marks(sheet, roles | named)


def _against_digits(drawing: Drawing) -> Iterator[Objection]:
    sheet, roles = drawing.sheet, drawing.roles
    zeros, ones = ([s for s, n in sheet.numbers.items() if n == digit] for digit in (0, 1))
    is_unsaid = ones and zeros and drawing.named.keys().isdisjoint(ones + zeros)
    if is_unsaid and _ones_look_open(drawing, sheet.mask(ones), sheet.mask(zeros)):
        swapped = dict.fromkeys(zeros, "wall") | dict.fromkeys(ones, "floor")
        yield Objection("the 1s look like the paths, and the 0s like their walls.", swapped)
    if is_named(sheet.file):
        return
    yield from _lone_symbols(drawing)
    yield from _cliff_edge(drawing)
    for symbol in sheet.numbers:
        if roles.get(symbol) in ENDS and (count := sheet.counts[symbol]) > 1:
            guess = roles[symbol] if all(map(drawing.has, ENDS)) else "trap"
            yield Objection(
                f"{symbol} is the {roles[symbol]}, but {count} cells hold it.", {symbol: guess}
            )
    starts = [symbol for symbol in roles if roles[symbol] == "start"]
    if starts and not drawing.has("goal") and len(roles) == len(sheet.counts):
        # A 2 is as often the goal, and beside an S the 1s may be prizes.
        likelier = {s: "goal" for s in starts if s in sheet.numbers} or dict.fromkeys(ones, "wall")
        yield Objection("this maze has a start, but no goal.", likelier)


def _ones_look_open(drawing: Drawing, ones: NDArray[np.bool_], zeros: NDArray[np.bool_]) -> bool:
    """Whether the ends stand on 1s; or 1s join them, and are the commoner or the only way."""
    sheet, (rows, columns) = drawing.sheet, ones.shape
    _, written = next(on_the_map(sheet, drawing.written), (None, {}))
    if given := [cell for cells in (written | drawing.options.cells).values() for cell in cells]:
        return all(0 <= r < rows and 0 <= c < columns and ones[r, c] for r, c in given)
    inside = ones[1:-1, 1:-1]
    is_walled = ones.sum() - inside.sum() > 0.7 * (ones.size - inside.size)
    if is_walled and not (inside.size >= 25 and inside.mean() > 0.7):
        return False
    marked = sheet.mask(symbol for symbol, role in drawing.roles.items() if role in ENDS)
    ends, framed = cells_of(marked), sheet.numbers.get(sheet.frame or "") == 0
    if len(ends) < 2:  # Then the way leads from corner to corner, inside any frame.
        ends += [(int(framed), int(framed)), (rows - 1 - framed, columns - 1 - framed)]
    if ones.sum() < 3 or not _joins(ones | marked, ends):
        return False
    is_commoner = inside.mean() > 1 / 2 if framed else ones.sum() > zeros.sum()
    return bool(is_commoner) or not _joins(zeros | marked, ends)


def _joins(is_open: NDArray[np.bool_], cells: list[Cell]) -> bool:
    """Whether one can walk from the first of the cells to all the others."""
    width = is_open.shape[1] + 2
    unseen = bytearray(np.pad(is_open, 1).tobytes())
    places = [(row + 1) * width + column + 1 for row, column in cells]
    frontier = places[:1] if all(unseen[place] for place in places) else []
    while frontier:
        if unseen[place := frontier.pop()]:
            unseen[place] = False
            frontier += [place - 1, place + 1, place - width, place + width]
    return all(is_open[cell] for cell in cells) and not any(unseen[place] for place in places)


# Grids of amounts


def _walls(sheet: Sheet) -> list[str]:
    return [
        symbol for symbol in sheet.counts if symbol in WALLS or symbol.lower() in ("none", "null")
    ]


def _free_floors(sheet: Sheet, named: Roles) -> list[str]:
    """The symbols of a floor that pays nothing. Beside any other, a blank is no floor."""
    zeros = [symbol for symbol, number in sheet.numbers.items() if not number]
    signs = [symbol for symbol in sheet.counts if symbol in ("_", ".", "·")]
    for floors in (signs, zeros):
        if floors := [symbol for symbol in floors if named.get(symbol, "floor") == "floor"]:
            return floors
    return [BLANK] if BLANK in sheet.counts else []


def _exits(sheet: Sheet, named: Roles) -> Roles:
    roles = dict.fromkeys(sheet.numbers, "exit") | dict.fromkeys(_walls(sheet), "wall")
    roles |= dict.fromkeys(_free_floors(sheet, named), "floor")
    return roles | marks(sheet, roles | named)


def _against_exits(drawing: Drawing) -> Iterator[Objection]:
    sheet = drawing.sheet
    for symbol, role in drawing.roles.items():
        if role == "goal" and symbol not in sheet.numbers and not drawing.is_set("goal_reward"):
            complaint = "the numbers are exits, but nothing says what the goal pays."
            yield Objection(complaint, {symbol: role})
    if sheet.spacing.separator and sheet.mask(BLANK)[:, -1].all():
        complaint = "every row ends in a separator, which may or may not be a column of floor."
        yield Objection(complaint, {BLANK: "floor"})


def _exit_world(drawing: Drawing, slip: float = 0.0) -> World:
    # With nothing paid on the way, only a discount makes the nearer exit the better one.
    world = maze(drawing, gamma=0.9, step_reward=0.0, slip=slip)
    return replace(world, legend=(*world.legend, EXIT))


def _exit_remark(drawing: Drawing) -> str:
    return "; if it is Berkeley's, which slips and pays on leaving, add --set format=berkeley"


def _rewards(sheet: Sheet, named: Roles) -> Roles:
    roles = dict.fromkeys(sheet.numbers, "floor") | dict.fromkeys([*_walls(sheet), BLANK], "wall")
    roles |= marks(sheet, roles | named)
    amounts = list(sheet.numbers.values()) or [0]
    if "goal" not in (roles | named).values() and max(amounts) > amounts[0]:
        roles |= {symbol: "goal" for symbol, n in sheet.numbers.items() if n == max(amounts)}
    return roles


def _against_rewards(drawing: Drawing) -> Iterator[Objection]:
    sheet, numbers = drawing.sheet, drawing.sheet.numbers
    if is_named(sheet.file):
        return
    zeros, commonest = [s for s in numbers if not numbers[s]], next(iter(numbers))
    is_harsh_frame = sheet.frame == commonest and any(
        numbers[commonest] < number < 0 for number in numbers.values()
    )
    if is_harsh_frame or sheet.count(zeros) > max(2, sheet.codes.size / 6):
        likelier = {commonest: "wall"} | dict.fromkeys(zeros, "floor")
        yield Objection(f"{commonest} may be a reward, or a code for a wall.", likelier)


def _reward_world(drawing: Drawing) -> World:
    paid = [a for s, a in drawing.amounts.items() if drawing.roles[s] in ("floor", "start")]
    # At gamma 1, a reward that can be collected again and again would be worth infinity.
    gamma = 0.9 if max(paid, default=0) > 0 else 1.0
    return maze(drawing, gamma=gamma, step_reward=next(iter(paid), -1.0))


def _costs(sheet: Sheet, named: Roles) -> Roles:
    # A negative number is as likely a code for a wall, so it is left to be asked about.
    floors = [symbol for symbol, number in sheet.numbers.items() if number >= 0]
    infinite = [symbol for symbol in sheet.counts if symbol.lower() in ("inf", "infinity", "∞")]
    roles = dict.fromkeys([*floors, "."], "floor")
    roles |= dict.fromkeys([*_walls(sheet), BLANK, *infinite], "wall")
    return roles | marks(sheet, roles | named)


def _against_costs(drawing: Drawing) -> Iterator[Objection]:
    if not is_named(drawing.sheet.file):
        numbers = {s: "floor" for s, number in drawing.sheet.numbers.items() if number > 0}
        yield Objection("these numbers may be costs, rewards or codes.", numbers)


def _cost_world(drawing: Drawing) -> World:
    costs = {"step_cost": 1.0, "goal_cost": 0.0, "trap_cost": 100.0}
    rules = drawing.rules({"gamma": 1.0, "slip": 0.0, "step_limit": None, **costs})
    step, goal, trap = map(rules.pop, costs)
    return World(np.zeros((1, 1), int), maze_legend(goal, trap), step, costs=True, **rules)


def _cost_remark(drawing: Drawing) -> str:
    roles, amounts, words = drawing.roles, drawing.amounts, ""
    if any(roles[symbol] == "goal" and symbol not in amounts for symbol in roles):
        words += (
            f"; entering the goal costs {drawing.options.rules.get('goal_cost') or 0:g} (goal_cost)"
        )
    if any(roles[symbol] == "floor" and not amount for symbol, amount in amounts.items()):
        words += (
            "; a 0 is free, so going to and fro on 0s for ever can beat every route to the goal "
            "(--set wall=0 makes them walls)"
        )
    return words


# Berkeley's grid world

BERKELEY_SIGNS = re.compile(r'''(?m)^grid\s*:\s*"""|^\s*["']?livingReward["']?\s*[:=]''')
# What the course's grader and its learning agents read. None of it is a part of the model.
GRADER_KEYS = re.compile(
    r"class|gridname|modulename|parameterfn|question\w*|policy|path\w+|epsilon|temperature"
    r"|learningrate|alpha|num\w+|\w*iterations|theta|extractor"
)


def _berkeley_sheet(file: tui_dp.File, options: MapOptions) -> Sheet:
    """The grid, with the file's comments and the grader's entries blanked out."""
    if options.lines or not re.search(r'(?m)^grid\s*:\s*"""', file.text):
        return sheet_of(file, options)
    lines, in_block, wanted = [], False, True
    for number, text in lines_of(file):
        if not in_block and (key := re.match(r"(\w+)\s*:", text)):
            wanted = not GRADER_KEYS.fullmatch(key[1].lower().replace("_", ""))
        is_remark = not in_block and text.lstrip().startswith("#")
        lines.append(Line(number, text if wanted and not is_remark else ""))
        if text.count('"""') % 2 and not is_remark:
            in_block = not in_block
        wanted = wanted or not in_block
    return drawn_in(file, lines, options)


def _berkeley_world(drawing: Drawing) -> World:
    return replace(_exit_world(drawing, slip=0.2), pay="leaving", exit_action=True)


def _berkeley_remark(drawing: Drawing) -> str:
    unset = [rule for rule in ("gamma", "slip") if not drawing.is_set(rule)]
    return "".join(
        f"; {r} {getattr(drawing.blank, r):g}, which is the course's default" for r in unset
    )


# Lakes

LAKE_ROLES = {"F": "floor", "H": "trap", "S": "start", "G": "goal"}


def _lake(sheet: Sheet, named: Roles) -> Roles:
    return {
        symbol: LAKE_ROLES[symbol.upper()]
        for symbol in sheet.counts
        if symbol.upper() in LAKE_ROLES
    }


def _lake_world(drawing: Drawing) -> World:
    names = ("goal_reward", "hole_reward", "step_reward")
    slipping = {"is_slippery": True, "success_rate": 1 / 3, "reward_schedule": (1.0, 0.0, 0.0)}
    rules = drawing.rules({"gamma": 0.99, "step_limit": None, **slipping, **dict.fromkeys(names)})
    is_slippery, success_rate, schedule = map(rules.pop, slipping)
    rewards = [
        scheduled if (own := rules.pop(name)) is None else own
        for name, scheduled in zip(names, schedule, strict=True)
    ]
    world = lake_world(["S"], success_rate if is_slippery else 1, rewards, **rules)
    return replace(world, legend=(*world.legend, WALL))


def _lake_remark(drawing: Drawing) -> str:
    return "; it is slippery" if drawing.blank.slip else ""


# MovingAI's benchmarks

MOVINGAI_ROLES = dict.fromkeys(".GS", "floor") | dict.fromkeys("@OTW", "wall")
MOVINGAI_HEADER = re.compile(r"type \w+ (height|width) (\d{1,9}) (height|width) (\d{1,9}) map")


def _movingai_sheet(file: tui_dp.File, options: MapOptions) -> Sheet:
    lines = [line for line in lines_of(file) if not (line.blank or is_comment(line.text))]
    top = next((n for n, line in enumerate(lines) if line.text.split()[:1] == ["type"]), 0)
    header = MOVINGAI_HEADER.fullmatch(
        " ".join(w for _, t in lines[top : top + 4] for w in t.split())
    )
    if not header or header[1] == header[3]:
        raise file.error("a MovingAI map begins with the lines type, height, width and map.", 1)
    sides = {header[1]: int(header[2]), header[3]: int(header[4])}
    rows = [
        Drawn(number, text.strip(), len(text) - len(text.lstrip()))
        for place, (number, text) in enumerate(lines[top + 4 :])
        if place < sides["height"] or not is_prose(text, MOVINGAI_ROLES.keys())
    ]
    if not rows:
        raise file.error("the map is missing below its header.")
    drawing = {line.number for line in lines[top : top + 4]} | {row.number for row in rows}
    others = [line for line in lines_of(file) if line.number not in drawing]
    sheet = rectangle(file, rows, [row.text for row in rows], others)
    if sheet.size != (size := f"{sides['width']}x{sides['height']}"):
        raise file.error(f"the header says {size}, but the map is {sheet.size}.")
    return replace(sheet, drawing=drawing)


def _movingai(sheet: Sheet, named: Roles) -> Roles:
    return MOVINGAI_ROLES


TILES = GridFormat(
    "tiles", "a maze of {}", _tiles, _against_tiles, _tile_sheet, remark=_tile_remark, is_maze=True
)
EXITS = GridFormat(
    "exits",
    "a grid world of {}, paid on entering",
    _exits,
    _against_exits,
    world=_exit_world,
    remark=_exit_remark,
    paying=("exit", "goal", "trap", "cliff"),
    spelling={"floor": "0_"},
)
FORMATS = {
    format.name: format
    for format in (
        TILES,
        EXITS,
        hex_walls.HEX_WALLS,
        thin_walls.THIN_WALLS,
        GridFormat(
            "pacman",
            "a Pacman layout of {}",
            _pacman,
            _against_pacman,
            is_maze=True,
            spelling={"wall": "%", "floor": BLANK},
        ),
        GridFormat(
            "digits",
            "a digit maze of {}",
            _digits,
            _against_digits,
            is_maze=True,
            spelling={"wall": "10", "floor": "01", "start": "2", "goal": "3"},
        ),
        GridFormat(
            "rewards",
            "a reward grid of {}, paid on entering, where only goals and traps end",
            _rewards,
            _against_rewards,
            world=_reward_world,
            paying=("floor", "start", "goal", "trap", "cliff"),
        ),
        GridFormat(
            "costs",
            "a cost grid of {}, charged on entering",
            _costs,
            _against_costs,
            world=_cost_world,
            remark=_cost_remark,
            paying=("floor", "start", "goal"),
        ),
        replace(
            EXITS,
            name="berkeley",
            kind="a Berkeley grid world of {}, paid on leaving",
            sheet=_berkeley_sheet,
            world=_berkeley_world,
            remark=_berkeley_remark,
            spelling={"floor": "_"},
        ),
        GridFormat(
            "lake",
            "a lake of {}",
            _lake,
            world=_lake_world,
            remark=_lake_remark,
            spelling={"floor": "F", "trap": "H"},
        ),
        GridFormat(
            "movingai",
            "a MovingAI map of {}, with four moves",
            _movingai,
            sheet=_movingai_sheet,
            has_marks=False,
            spelling={"wall": "@"},
        ),
    )
}


def is_in(name: str, file: tui_dp.File) -> bool:
    """Whether this is the format that fits the file best. Raises InputError if it has no grid."""
    if "grid format" not in file.cache:  # Each format asks, and so a refusal is kept too.
        try:
            file.cache["grid format"] = _best_format(file, MapOptions.of(file.settings))
        except tui_dp.InputError as refusal:
            file.cache["grid format"] = refusal
    if isinstance(found := file.cache["grid format"], tui_dp.InputError):
        raise found
    return bool(found == name)


def _best_format(file: tui_dp.File, options: MapOptions) -> str:
    """By the format's own signs, or else by the symbols that nobody has named."""
    text = "\n".join(line.text for line in lines_of(file)) if options.lines else file.text
    if ("grid" in text or "livingReward" in text) and BERKELEY_SIGNS.search(text):
        return "berkeley"
    if all(re.search(sign, text[:5000], re.M) for sign in (r"^\s*type \w+", r"^\s*height +\d")):
        return "movingai"
    if options.legend.keys() <= {hex_walls.ROOM} and hex_walls.recognise(file):
        return "hex-walls"
    if not {"|", "-", "+"} & {*options.legend} and thin_walls.recognise(file):
        return "thin-walls"
    sheet = sheet_of(file, options)
    named, counts = named_roles(sheet, options), sheet.counts
    frozen, is_lake = sheet.count("FHfh"), all(s.upper() in LAKE_ROLES for s in counts)
    if frozen and (is_lake or 2 * frozen > sheet.codes.size) and not options.legend:
        return "lake"
    if {"P", "."} <= counts.keys() and ("%" in counts or (counts["."] == 1 and "G" not in counts)):
        return "pacman"
    amounts = {s: number for s, number in sheet.numbers.items() if number and s not in named}
    is_numeric = 2 * sheet.count(sheet.numbers) > sheet.codes.size - sheet.count(BLANK)
    maze_format = "digits" if is_numeric and any(sheet.numbers.values()) else "tiles"
    if not amounts or options.legend:
        return maze_format
    return _format_of_amounts(sheet, named, amounts) or maze_format


def _format_of_amounts(sheet: Sheet, named: Roles, amounts: dict[str, float]) -> str | None:
    """None if the numbers look like codes."""
    floors, walls = _free_floors(sheet, named), _walls(sheet)
    lettered = set((named | marks(sheet, named)).values())
    drawn_floor = any(symbol not in sheet.numbers for symbol in floors)
    mostly_floor = sheet.count(floors) >= sheet.count(amounts)
    mostly_floor |= "_" in floors or (floors == [BLANK] and bool(walls))
    numeric = sheet.count(sheet.numbers)
    mostly_numbers = 2 * numeric >= sheet.codes.size - sheet.count([*walls, BLANK])
    negative = sheet.count(symbol for symbol, number in amounts.items() if number < 0)
    if mostly_numbers and not mostly_floor and 2 * negative > numeric:
        return "rewards"
    are_digits = set(amounts.values()) <= DIGITS.keys()
    if are_digits and not (walls or drawn_floor) and (floors or named or len(amounts) < 3):
        return None
    if floors and sheet.frame in amounts:
        return None
    goal_pays = sheet.file.settings.get("goal_reward") is not None or sheet.margins.stated(
        "goal_reward"
    )
    is_varied = not mostly_floor and (len(amounts) > 4 or not floors)
    if not negative and (is_varied or ("goal" in lettered and not goal_pays)):
        return "costs" if mostly_numbers else None
    if not (sheet.separated and mostly_floor):
        return None
    # On a floor of 0s, single digits with no S are codes, and so is a number as common as walls.
    codes = [symbol for symbol, number in amounts.items() if number in range(10)]
    codes = [symbol for symbol in codes if not symbol.startswith("+")]
    are_unmarked = "start" not in lettered and (sheet.count(codes) > 1 or codes == list(amounts))
    is_crowded = any(n > -10 and sheet.counts[s] > (2 if n > 0 else 3) for s, n in amounts.items())
    return None if (are_unmarked or is_crowded) and not drawn_floor else "exits"


def legend_of(file: tui_dp.File) -> Legend:
    """The best guess at the file's grid, whether or not it opens."""
    # The other settings are as typed, and are checked only when the file is opened.
    options = replace(MapOptions.of(file.settings), rules={})
    named = file.settings["format"] if is_named(file) else None
    with suppress(tui_dp.InputError):
        name = named or _best_format(file, options)
        return Drawing(FORMATS.get(name, TILES), file, options).legend()
    with suppress(tui_dp.InputError):  # Whatever a stricter format refuses may still be tiles.
        plain = replace(file, settings={**file.settings, "format": "tiles"})
        legend = Drawing(TILES, plain, replace(options, symbols={})).legend()
        return replace(legend, format=named or "tiles")  # The user's choice stands, and says why.
    lines = tui_dp.split_lines(file)
    return Legend(tuple(FileLine(*line, "note" if line.blank else "doubt") for line in lines), ())
