"""The screen on which a file's owner says what its lines and symbols are, and sees the result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import Screen
from textual.widgets import DataTable, Static

from ..base.errors import AmbiguousError, InputError, Reading
from ..base.text import number, parse_number, printable
from ..host import files
from ..host.legend import ROLES, FileLine, Legend, Symbol
from ..host.registry import SYNONYMS, Registry
from ..host.settings import docstring
from ..model.environment import Environment
from ..scene.scene import Scene
from ..session.edits import YAML_SUFFIXES, free_yaml_name
from ..session.numbers import fallbacks
from ..session.session import Session
from ..solvers.method import Method
from ..views.canvas import Canvas
from .dialogs import text
from .driver import WRITING
from .jobs import Jobs, complaint
from .opening import Opened, Preview
from .questions import Questions, any_number
from .run import WATCH_SECONDS
from .undecided import Undecided, is_read
from .widgets import CanvasWidget, hints

Item = TypeVar("Item")
# Such a key acts before the next is sent anywhere, so what is typed ahead reaches its dialog.
at_once = partial(Binding, priority=True)

MOST_ROWS = 400  # A longer table would be slow to fill, so it holds those around the cursor.
MOST_COLUMNS = 120  # of a line
COMMAND_ROWS = 4
STALE_SECONDS = 0.3  # The old map stays so long after a change, or each key would make it blink.
MEANINGS = {
    "wall": "no move enters it",
    "floor": "the episode goes on",
    "start": "an episode begins here",
    "goal": "ends in success",
    "trap": "ends in failure",
    "cliff": "sends back to the start",
    "exit": "pays once, and ends",
}
SYMBOL_HINTS = [*((role[0], role) for role in ROLES), ("p", "pays"), ("tab", "lines")]
LINE_HINTS = [("space", "map or note"), ("[", "map begins"), ("]", "map ends"), ("tab", "symbols")]
ADVICE = "Say what each symbol and line is. When the map is right, press enter."
STEP_PAYS = "What a step pays: on this floor, into a wall, or onto a tile with no pay of its own."
NO_ROWS = "No line is part of the map yet."
CHOOSE_ROWS = "If the file draws a map, press [ on its first line, and ] on its last."


class Solved(NamedTuple):
    """A solved reading, and its symbols with what the reader has made each pay."""

    scene: Scene
    symbols: Sequence[Symbol]


class Rows(DataTable[Text], Generic[Item]):
    """A row for each item. Rows in doubt stand out."""

    BINDINGS: ClassVar[list[BindingType]] = [
        at_once("up", "cursor_up"),
        at_once("down", "cursor_down"),
    ]

    def __init__(self, title: str, *columns: str) -> None:
        super().__init__(cursor_type="row", cursor_foreground_priority="renderable")
        self.border_title, self.headings = text(title), columns
        self.show_header = any(columns)
        self.items: Sequence[Item] = ()
        self.first = 0  # the place of the item in the table's first row
        self.cells: Callable[[Item], Sequence[str]] = lambda _: ()

    @property
    def chosen(self) -> Item | None:
        """The item under the cursor."""
        return self.items[self.first + self.cursor_row] if self.items else None

    def show(self, items: Sequence[Item], cells: Callable[[Item], Sequence[str]]) -> None:
        """A row whose first cell is a question mark is in doubt. The cursor keeps its place."""
        self.items, self.cells = items, cells
        self.go_to(self.first + self.cursor_row)

    def go_to(self, place: int) -> None:
        """Fill the table with the items around this one, and put the cursor on it."""
        first = max(0, min(place - MOST_ROWS // 2, len(self.items) - MOST_ROWS))
        scrolled, self.first = self.scroll_y + self.first - first, first
        doubtful = "bold" if self.app.no_color else f"bold {self.app.current_theme.accent}"
        rows = [
            [*map(printable, self.cells(item))] for item in self.items[first : first + MOST_ROWS]
        ]
        self.clear(columns=True)
        # Textual measures columns when it is idle, and keeps what it has drawn before that.
        for column in zip(self.headings, *rows, strict=True):
            self.add_column(column[0], width=max(map(cell_len, column)))
        for row in rows:
            style = doubtful.replace("ansi_", "") if row[0] == "?" else ""
            self.add_row(*(Text(cell, style) for cell in row))
        self.scroll_y = scrolled
        self.move_cursor(row=place - first)

    def on_data_table_row_highlighted(self) -> None:
        place = self.first + self.cursor_row
        if self.cursor_row in (0, MOST_ROWS - 1) and 0 < place < len(self.items) - 1:
            self.go_to(place)

    def action_scroll_top(self) -> None:
        self.go_to(0)

    def action_scroll_bottom(self) -> None:
        self.go_to(len(self.items) - 1)


class Lines(Rows[FileLine]):
    """The file's lines."""

    BINDINGS: ClassVar[list[BindingType]] = [
        at_once("space", "screen.switch_line"),
        at_once("left_square_bracket", "screen.begin_map"),
        at_once("right_square_bracket", "screen.end_map"),
    ]


class Symbols(Rows[Symbol]):
    """The grid's symbols. Each role has its initial for a key."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *(at_once(role[0], f"screen.role({role!r})") for role in ROLES),
        at_once("right,space", "screen.next_role(1)"),
        at_once("left", "screen.next_role(-1)"),
        at_once("p", "screen.pays"),
    ]


class LegendScreen(Screen[Opened | None]):
    """Gives a session on the reading that is chosen. Of a file with no grid it shows less."""

    CSS_PATH = "legend.tcss"
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        at_once("enter", "open"),
        at_once("tab", "app.focus_next"),
        Binding("r", "readings"),
        at_once("equals_sign", "setting"),
        Binding("ctrl+s", "save"),
        Binding("y", "copy"),
        Binding("escape", "dismiss(None)"),
        Binding("q,ctrl+c", "app.leave"),
    ]

    def __init__(
        self,
        file: Undecided,
        registry: Registry,
        begin: Callable[[Environment, float | None], Opened],
    ) -> None:
        """`begin` starts a session, given the gamma."""
        super().__init__()
        self.file, self.registry, self.begin = file, registry, begin
        self.readings, self.first_guess = list(file.readings), file.legend
        self.stamp: object = files.stamp(files.expanded(file.name))
        self.rules: Mapping[str, Any] = {}  # what the last model paid where no symbol says
        self.numbers_paid: dict[str, float | None] = {}  # by symbols that are amounts
        self.rewarded: set[str] = set()  # the symbols whose reward the user has typed
        self.jobs, self.file_jobs = Jobs(self, self._warn), Jobs(self, self._warn)
        self.questions = Questions(self.app, lambda: None, self._perform, lambda _: None)
        self.question, self.command = Static(id="question"), Static(id="command")
        self.reading = Static(id="reading")  # in full, as the board's screen has one line for it
        self.reading.display = not file.error
        self.lines = Lines(Path(file.name).name, "", "", "")
        self.symbols = Symbols("symbols", "", "symbol", "cells", "is a", "pays")
        self.preview, self.problem, self.about = Preview(), Static(id="problem"), Static(id="about")
        self.row_keys, self.keys = CanvasWidget(id="row-keys"), CanvasWidget(id="keys")

    def compose(self) -> ComposeResult:
        yield self.question
        with Horizontal():
            yield Vertical(self.lines, self.symbols, id="tables")
            yield Vertical(self.preview, self.problem, self.about)
        yield from (self.reading, self.command, self.row_keys, self.keys)

    def on_mount(self) -> None:
        self._change(self.file)
        self.set_interval(WATCH_SECONDS, self._watch_file)
        if self.readings and not self.file.legend:
            self.action_readings()

    def on_unmount(self) -> None:
        self.jobs.cancel()

    def on_jobs_call(self, message: Jobs.Call) -> None:
        self._perform(message.action)

    def _perform(self, change: Callable[[], object]) -> None:
        try:
            change()
        except InputError as error:
            self._warn(error)

    def _warn(self, error: Exception) -> None:
        self.notify(printable(complaint(error)), severity="error", markup=False, timeout=10)

    # Following a change.

    def _change(self, file: Undecided) -> None:
        """Show this reading at once, and its model when that is solved."""
        self.file = file
        self._show_file()
        if file.lacks_rows:
            self.jobs.cancel()
            self._show_problem(self._first_question or NO_ROWS)
        elif file.stale:
            self._work("reading", partial(file.guessed, self.registry), self._change)
        else:
            self._work("solving", partial(self._solved, file), self._show_solved)

    def _watch_file(self) -> None:
        """Its owner may mend it in another program, and its lines then have other numbers."""

        def looked(stamp: object) -> None:
            if stamp not in (None, self.stamp):
                self.stamp = stamp
                self._change(self.file.with_new_lines())

        if not self.file_jobs.busy:
            self.file_jobs.submit(partial(files.stamp, files.expanded(self.file.name)), looked)

    def _work(self, doing: str, work: Callable[[], Any], then: Callable[[Any], object]) -> None:
        """Drop all earlier work. What comes of this is dropped too, if the reading has changed."""
        file = self.file

        def if_current(action: Callable[[Any], object], result: Any) -> None:
            if file is self.file:
                action(result)

        self.jobs.cancel()
        self.preview.show(Canvas if self.problem.display else self.preview.painter, f"{doing} …")
        self.problem.display, self.preview.display = False, True
        self.about.update(Content.assemble((f"{doing} …", "bold $accent")))
        self.jobs.submit(work, partial(if_current, then), partial(if_current, self._failed))
        self.set_timer(STALE_SECONDS, partial(if_current, self._hide_old_map, doing))

    def _hide_old_map(self, doing: str) -> None:
        if self.jobs.busy:
            self.preview.show(Canvas, f"{doing} …")

    def _loaded(self, file: Undecided) -> Environment:
        return self.registry.load(file.name, file.guessed(self.registry).settings)

    def _solved(self, file: Undecided) -> Solved:
        session = Session(self._loaded(file), file.gamma, Method.of("auto"))
        session.finish()
        read = self.registry.legend_of(file.name, file.settings) if file.legend else None
        return Solved(session.timeline().scene, read.symbols if read else ())

    def _failed(self, error: Exception) -> None:
        if not isinstance(error, AmbiguousError):
            self._show_problem(complaint(error))
            return
        further = replace(self.file, error=error).readings  # One answer may raise another question.
        self.readings += [each for each in further if each not in self.readings]
        self._show_keys()
        self._show_problem(f"{error.question} Press r to answer." if further else error.question)

    # Drawing.

    @property
    def _first_question(self) -> str:
        """Why the file did not open, until its owner changes the guess."""
        return self.file.question if self.file.legend is self.first_guess else ""

    def _show_file(self) -> None:
        file, legend = self.file, self.file.legend or Legend((), ())
        self.set_class(not legend.lines, "no-grid")
        words = CHOOSE_ROWS if file.lacks_rows else self._first_question or ADVICE
        self.question.update(
            text(f"{words} Press r for other readings." if self.readings else words)
        )
        self.question.display = bool(legend.lines or self.readings)
        had_symbols = bool(self.symbols.items)
        self.lines.show(legend.lines, _line_cells)
        self.symbols.show(legend.symbols, self._symbol_cells)
        self.symbols.display = bool(legend.symbols)
        guesses = sum(symbol.in_doubt for symbol in legend.symbols)
        self.symbols.border_title = (
            f"symbols · check {guesses:,} marked ?" if guesses else "symbols"
        )
        if legend.lines and not (self.focused and (had_symbols or self.focused is self.lines)):
            self._go_to_doubt()
        self._show_command()
        self._show_keys()

    def _go_to_doubt(self) -> None:
        """The cursor starts on the first symbol in doubt, or else on the first such line."""
        symbols = [row for row, symbol in enumerate(self.symbols.items) if symbol.in_doubt]
        lines = [row for row, line in enumerate(self.lines.items) if line.kind == "doubt"]
        self.symbols.go_to(min(symbols, default=0))
        self.lines.go_to(min(lines, default=0))
        has_symbols = bool(symbols or (self.symbols.items and not lines))
        self.set_focus(self.symbols if has_symbols else self.lines)

    def _symbol_cells(self, symbol: Symbol) -> list[str]:
        rules = (symbol.role, symbol.role.replace("trap", "hole"), "step")
        paid = (self.numbers_paid.get(symbol.text), *(self.rules.get(f"{r}_reward") for r in rules))
        if symbol.role == "wall":
            pays = ""
        elif symbol.reward is not None:
            pays = f"{symbol.reward:g}"
        else:
            pays = next((f"({amount:g})" for amount in paid if amount is not None), "")
        return ["?" * symbol.in_doubt, symbol.name, f"{symbol.cells:5,}", symbol.role, pays]

    def _show_command(self) -> None:
        command, room = printable(self.file.command), (COMMAND_ROWS - 1) * self.app.size.width
        if len(command) > room:
            command = f"{command[: room - 20]} … (y copies it all)"
        self.command.update(Content.assemble(("next time: ", "dim"), command))
        self.command.display = self.file.can_be_settled and not self.file.lacks_rows

    def _show_keys(self) -> None:
        offered = [("enter", "try again"), ("=", "setting")]
        if self.file.can_be_settled:
            offered = [("enter", "open"), ("r", "read as…"), ("=", "setting")]
        if self.file.legend:
            offered += [("ctrl+s", "save"), ("y", "copy")]
        leaving = ("escape", "other file" if self.file.error else "back")
        self.keys.show(hints([*offered, leaving, ("q", "quit")], always=2))
        self.row_keys.show(hints(LINE_HINTS if self.focused is self.lines else SYMBOL_HINTS))
        if symbol := self.symbols.chosen:
            self.symbols.border_subtitle = f"{symbol.role}: {MEANINGS[symbol.role]}"

    def on_descendant_focus(self) -> None:
        self._show_keys()

    def on_data_table_row_highlighted(self) -> None:
        self._show_keys()

    def on_resize(self) -> None:
        self._show_command()

    def _show_problem(self, words: str) -> None:
        self.problem.update(text(words))
        self.problem.display, self.preview.display = True, False
        self.about.update("")

    def _show_solved(self, solved: Solved) -> None:
        scene, env, stop = solved.scene, solved.scene.env, solved.scene.step.stop
        self.rules = fallbacks(env)
        self.numbers_paid = {symbol.text: symbol.reward for symbol in solved.symbols}
        self.symbols.show(self.symbols.items, self._symbol_cells)
        self.reading.update(text(" · ".join(env.notes)))
        if stop and stop.failed:
            self._show_problem(stop.reason)
            return
        self.preview.show_scene(scene)
        start = f"start value {number(env.at_start(scene.user_values))}"
        warnings = env.remarks[len(env.notes) :]
        unmarked = " or ".join(self.file.unmarked)
        hint = f" · no symbol is the {unmarked} (= sets it)" if unmarked else ""
        self.about.update(
            Content.assemble((start, "bold"), *((f" · {w}", "$error") for w in warnings), hint)
        )

    # Actions.

    def action_role(self, role: str) -> None:
        if not (symbol := self.symbols.chosen):
            return
        reward = symbol.reward
        if role != symbol.role and symbol.text not in self.rewarded:  # It went with the old role.
            reward = _number_in(symbol) if role == "exit" else None
        self._change(self.file.with_symbol(replace(symbol, role=role, reward=reward)))

    def action_next_role(self, by: int) -> None:
        if symbol := self.symbols.chosen:
            self.action_role(ROLES[(ROLES.index(symbol.role) + by) % len(ROLES)])

    async def action_pays(self) -> None:
        if not (symbol := self.symbols.chosen):
            return
        if symbol.role == "wall":
            self._warn(InputError("A wall pays nothing. Give the symbol another role first."))
            return

        # Were a step to keep its old pay, bumping into a wall could beat crossing the floor.
        floor = next((each for each in self.symbols.items if each.role == "floor"), None)
        is_step = symbol is floor and symbol.reward is None and "step_cost" not in self.rules
        is_step &= self.numbers_paid.get(symbol.text) is None

        def answered(answer: str) -> None:
            reward = None if answer.lower() == "usual" else any_number(answer)
            if is_step:
                synonyms = dict.fromkeys(w for w in SYNONYMS if SYNONYMS[w] == "step_reward")
                step = {**synonyms, "step_reward": None if reward is None else answer}
                self._change(self.file.with_symbol(symbol).with_settings(step))
            else:
                self.rewarded.add(symbol.text)
                self._change(self.file.with_symbol(replace(symbol, reward=reward)))

        paid = (
            STEP_PAYS
            if is_step
            else "The number that is paid on entering it, in place of a step's."
        )
        advice = f"{paid} Or type: usual"
        value = "" if symbol.reward is None else repr(symbol.reward).removesuffix(".0")
        await self.questions.text(f"what {symbol.name} pays", advice, value=value, then=answered)

    def action_switch_line(self) -> None:
        if line := self.lines.chosen:
            read, skipped = ((), [line.number]) if is_read(line) else ([line.number], ())
            self._change(self.file.with_lines(read, skipped))

    def action_begin_map(self) -> None:
        """Skip all above the cursor, and read from it down to the next line that is read."""
        if line := self.lines.chosen:
            end = self.lines.items[-1].number + 1
            below = (each for each in self._lines_read() if each >= line.number)
            read = range(line.number, min(below, default=end))
            self._change(self.file.with_lines(read, skipped=range(line.number)))

    def action_end_map(self) -> None:
        """Skip all below the cursor, and read from it up to the last line that is read."""
        if line := self.lines.chosen:
            end = self.lines.items[-1].number + 1
            above = (each for each in self._lines_read() if each <= line.number)
            read = range(max(above, default=0), line.number + 1)
            self._change(self.file.with_lines(read, skipped=range(line.number + 1, end)))

    def _lines_read(self) -> list[int]:
        lines = self.file.legend.lines if self.file.legend else ()
        return [line.number for line in lines if is_read(line)]

    def action_readings(self) -> None:
        readings = list(self.readings)
        if self.file.legend:
            asked = [each.settings for each in readings]
            readings += [
                each for each in _grid_formats(self.registry) if each.settings not in asked
            ]
        if not readings:
            return
        choices = [(_label(each), each.words) for each in readings]
        unset = dict.fromkeys(key for each in readings for key in each.settings)
        answers = [{**unset, **each.settings} for each in readings]
        results = [self.file.with_settings(answer) for answer in answers]
        if self.file.legend:
            choices.append(("guess", "As it was first read, without your changes to the legend."))
            results.append(replace(self.file.with_settings(unset).with_new_lines(), said={}))
        self.questions.choose(
            "which is meant?",
            choices,
            advice=self.file.question if self.readings else "",
            then=lambda index: self._change(results[index]),
        )

    async def action_setting(self) -> None:
        def answered(answer: str) -> None:
            name, is_pair, value = map(str.strip, answer.partition("="))
            if not is_pair:
                raise InputError(f"{answer!r} must be NAME=VALUE.")
            if name == "gamma":
                self._change(replace(self.file, gamma=any_number(value) if value else None))
            else:
                self._change(self.file.with_settings({name: value or None}))

        advice = "Such as goal=3,4 or slip=0.2 or gamma=0.9. With no value, it is unset."
        await self.questions.text("a setting", advice, then=answered)

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self.file.command)
        self.notify("copied the command, if this terminal allows it (OSC 52)")

    def action_save(self) -> None:
        if self.file.legend and not self.file.lacks_rows:
            ask = partial(
                self.questions.text,
                "save the map",
                "A YAML map needs no settings.",
                then=self._save,
            )
            free_name = partial(free_yaml_name, Path(self.file.name))
            self.file_jobs.submit(free_name, lambda path: ask(value=str(path)))

    def _save(self, name: str, overwrite: bool = False) -> None:
        file = self.file
        if Path(name).suffix.lower() not in YAML_SUFFIXES:
            raise InputError(f"{name} was not written: the name must end in .yaml.")

        def write() -> None:
            env = self._loaded(file)
            if not env.editor:
                raise InputError("only mazes and lakes can be saved as a map.")
            # Given the suffix of its own file, an editor would give that file's text.
            suffix = next(each for each in YAML_SUFFIXES if each != Path(file.name).suffix.lower())
            contents = env.editor.text(suffix, env.gamma if file.gamma is None else file.gamma)
            with WRITING:
                files.write_text(Path(name), contents, overwrite)

        def failed(error: Exception) -> None:
            if isinstance(error, files.ExistsError):
                question = f"{name} already exists. Replace it? All that it holds now will be gone."
                again = partial(self._save, name, overwrite=True)
                self.questions.confirm("replace the file?", question, then=again)
            else:
                self._warn(error)

        wrote = printable(f"wrote {name}")
        self.file_jobs.submit(write, lambda _: self.notify(wrote, markup=False), failed)

    def action_open(self) -> None:
        file = self.file
        if not file.lacks_rows:
            self._work("opening", lambda: self.begin(self._loaded(file), file.gamma), self._leave)

    def _leave(self, opened: Opened) -> None:
        if self.is_active:
            self.dismiss(opened)
        else:  # The user has gone on to a dialog meanwhile.
            self._change(self.file)


def _grid_formats(registry: Registry) -> list[Reading]:
    return [
        Reading({"format": name}, docstring(format.read).partition("\n")[0])
        for plugin in registry.plugins
        for name, format in plugin.formats.items()
        if format.legend and not format.hidden
    ]


def _label(reading: Reading) -> str:
    return printable(reading.options.replace("--set ", "").removeprefix("format="))


def _number_in(symbol: Symbol) -> float | None:
    try:
        return parse_number(symbol.text)
    except ValueError:
        return None


def _line_cells(line: FileLine) -> list[str]:
    is_blank = line.kind == "note" and not line.text.strip()
    kind = "map" if line.kind == "row" else "" if is_blank else line.kind
    shown = line.text[:MOST_COLUMNS].expandtabs(4)
    return ["?" * (line.kind == "doubt"), f"{line.number:2} {kind}", shown]
