"""The main screen's actions that ask a question, play episodes, or touch files."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from textual import events

from ..base.errors import InputError
from ..base.text import brief
from ..draw.picture import whole
from ..draw.words import odds_line, percent
from ..host.files import ExistsError
from ..host.settings import parse_number
from ..solvers.step import Method
from ..study.odds import Odds
from ..study.rollout import Episode, episodes_of, tally
from ..study.session import Session
from . import menus
from .playback import Playback
from .screen import BoardScreen
from .stage import Extras

EPISODES = 1000
WATCH_SECONDS = 0.3
KINDS = ("values", "policy")
# While editing, the board always shows the solved map, so there are no steps to take.
NOT_WHILE_EDITING = {
    "back",
    "backup",
    "evaluate",
    "play",
    "go_to",
    "scrub",
    "algorithm",
    "update",
    "compare",
}


class RunScreen(BoardScreen):
    seed = 0
    reward = 0.0

    def on_mount(self) -> None:
        self.set_interval(WATCH_SECONDS, self._watch_file)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (self.editing and action in NOT_WHILE_EDITING)

    def _watch_file(self) -> None:
        if (not self.jobs.busy or self.driver.playing) and self.bench.file_changed():
            self.driver.do(lambda _: self.bench.reload())

    def ask(self, kind: str, then: Callable[[Any], object], *arguments: Any) -> None:
        """Open a dialog, and go on only if it is answered."""
        from . import dialogs  # Its widgets take a while to import.

        def answered(answer: Any) -> None:
            try:
                _ = answer is None or answer is False or then(answer)
            except InputError as error:
                self.failed(error)

        self.driver.pause()
        self.app.push_screen(getattr(dialogs, kind)(*arguments), answered)

    def unless_unsaved(self, doing: str, action: Callable[[], object]) -> None:
        if self.bench.unsaved or (self.editing and self.jobs.busy):
            self.ask(
                "Confirm",
                lambda _: action(),
                "unsaved edits",
                f"The map has unsaved edits. {doing} and lose them?",
            )
        else:
            action()

    def action_rollout(self) -> None:
        look, self.seed = replace(self.look), self.seed + 1

        def play(session: Session, seed: int = self.seed) -> tuple[Episode, Odds]:
            plan, start = session.plan(), session.start_at(look.state(session.env))
            return next(episodes_of(plan, 1, seed, start, stop_loops=True)), Odds(plan, start)

        def begin(result: tuple[Episode, Odds]) -> None:
            self.leave_extras()
            self.extras.playback = playback = Playback(result[0])
            self.odds_jobs.submit(partial(odds_line, result[1]), partial(setattr, playback, "odds"))
            self.redraw()

        self.driver.do(play, begin)

    def action_episodes(self) -> None:
        self.seed += EPISODES

        def play(session: Session, seed: int = self.seed) -> Extras:
            plan = session.plan()
            returns, wins, visits = tally(plan, EPISODES, seed)
            spread = f"mean return {brief(sum(returns) / EPISODES)}, from {brief(min(returns))} to {brief(max(returns))}"
            words = [
                f"{EPISODES:,} episodes: {percent(wins / EPISODES)} won · {spread}",
                odds_line(Odds(plan)),
            ]
            return Extras(visits=visits, returns=returns, words=words)

        self.driver.do(play, self._lay_over)

    def _lay_over(self, extras: Extras) -> None:
        self.leave_extras()
        self.extras = extras
        self.redraw()

    def action_close(self) -> None:
        if self.jobs.busy:
            self.driver.cancel()
        elif self.extras.playback or self.extras.words:
            self._lay_over(Extras())
        elif self.editing:
            self.action_edit()
        elif len(self.moment.sides) > 1:
            self.driver.do(lambda session: session.compare(None, None))
        self.trouble = ""

    def action_go_to(self) -> None:
        def go(text: str) -> None:
            sweep = _whole(text)
            self.driver.instead(lambda session: session.go_to_sweep(sweep))

        self.ask("Ask", go, "go to a sweep", "Its number. The run goes on to it if need be.")

    def action_find(self) -> None:
        def found(state: int) -> None:
            self.look.select(self.env, state)
            self.action_move(0, 0)

        advice = "Its name or number, or ROW,COL."
        self.ask(
            "Ask",
            lambda text: self.driver.do(lambda session: session.find(text), found),
            "go to a state",
            advice,
        )

    def _choose(self, method: Method) -> None:
        self.driver.instead(lambda _: self.bench.choose(method))

    def action_algorithm(self) -> None:
        method = self.bench.session.method
        entries = menus.algorithms(method)

        def chosen(index: int) -> None:
            if (entry := entries[index]).method:
                return self._choose(entry.method)
            steps = str(method.horizon or self.env.step_limit or 20)
            return self.ask(
                "Ask",
                lambda text: self._choose(Method.of(horizon=_whole(text))),
                "horizon",
                "How many steps to plan for.",
                steps,
            )

        self.ask(
            "Choose",
            chosen,
            "algorithm",
            [entry[:2] for entry in entries],
            menus.position_of(method, entries),
        )

    def action_update(self) -> None:
        self.driver.instead(lambda session: self.bench.choose(menus.other_update(session.method)))

    def action_compare(self) -> None:
        method = self.bench.session.method
        entries = menus.rivals(method)

        def compare(gamma: float | None, rival: Method | None) -> None:
            self.driver.instead(lambda session: session.compare(gamma, rival))

        def chosen(index: int) -> None:
            if (entry := entries[index]).method:
                return compare(None, entry.method)
            return self.ask(
                "Ask", lambda text: compare(_number(text), method), "another gamma", "From 0 to 1."
            )

        if len(self.moment.sides) > 1:
            compare(None, None)
        else:
            self.ask("Choose", chosen, "compare with", [entry[:2] for entry in entries])

    def action_settings(self) -> None:
        def apply(answer: dict[str, Any]) -> None:
            settings = answer["settings"] if answer["changed"] else None
            change = partial(
                self.driver.instead, lambda _: self.bench.configure(settings, answer["gamma"])
            )
            self.unless_unsaved("Load it again with these settings", change) if answer[
                "changed"
            ] else change()

        from .form import Form

        self.ask(
            "Configure",
            apply,
            Form(self.bench.saved.form, self.bench.saved.settings, self.moment.frame.gamma),
        )

    def action_edit(self) -> None:
        if self.editing:
            self._end_editing("solution")
        else:
            self.editing = bool(self.env.editor and self.env.grid)
            self.driver.instead(lambda _: self.bench.begin_editing())

    def _end_editing(self, start: str) -> None:
        self.editing = False
        self.driver.instead(lambda _: self.bench.end_editing(start))

    def action_reset(self) -> None:
        self._end_editing("zero") if self.editing else super().action_reset()

    def action_warm(self) -> None:
        self._end_editing("values")

    def action_step(self) -> None:
        self._paint() if self.editing and not self.extras.playback else super().action_step()

    def action_finish(self) -> None:
        self._paint() if self.editing and not self.extras.playback else super().action_finish()

    def on_key(self, event: events.Key) -> None:
        brushes = self.env.editor.brushes if self.editing and self.env.editor else ()
        if event.key in map(str, range(1, len(brushes) + 1)):
            event.stop()
            self.brush = int(event.key) - 1
            if brushes[self.brush] == "reward":
                self.ask(
                    "Ask",
                    lambda text: self._paint(_number(text)),
                    "reward",
                    "Paid for this cell, in place of its tile's.",
                )
            else:
                self._paint()

    def pointed_at(self, cell: tuple[int, int], dragged: bool) -> None:
        fresh = not dragged or cell != self.look.cell
        super().pointed_at(cell, dragged)
        if self.editing and fresh:
            self._paint()

    def _paint(self, reward: float | None = None) -> None:
        if editor := self.env.editor:
            self.reward = self.reward if reward is None else reward
            stroke = (
                *self.look.cell,
                editor.brushes[self.brush % len(editor.brushes)],
                self.reward,
            )
            self.driver.do(lambda _: self.bench.paint(*stroke))

    def action_undo(self, by: int) -> None:
        self.driver.do(lambda _: self.bench.undo(by))

    def _write(
        self, write: Callable[[Path, bool], None], name: str, overwrite: bool = False
    ) -> None:
        def attempt(_: Session) -> bool:
            try:
                write(Path(name).expanduser(), overwrite)
            except ExistsError:
                return False
            return True

        def done(written: bool) -> None:
            if written:
                self._lay_over(Extras(words=[f"wrote {name}"]))
            else:
                self.ask(
                    "Confirm",
                    lambda _: self._write(write, name, True),
                    "replace the file?",
                    f"{name} already exists. Replace it?",
                )

        self.driver.do(attempt, done)

    def action_save(self) -> None:
        path = self.bench.saved.path
        name = (
            str(path) if path and path.suffix in (".txt", ".yaml", ".yml") else f"{self._stem}.yaml"
        )
        self.ask(
            "Ask",
            partial(self._write, self.bench.save),
            "save the map",
            "A .yaml file holds any map; a .txt file a plain one.",
            name,
        )

    @property
    def _stem(self) -> str:
        return (
            "".join(
                c
                for c in Path(self.bench.saved.name.split(" · ")[0]).stem
                if c.isalnum() or c in "-_"
            )
            or "result"
        )

    def action_export(self) -> None:
        def write(path: Path, overwrite: bool) -> None:
            from ..export.files import export

            export([self.bench.session.solution()], path, overwrite)

        advice = "The suffix picks the format: .json .npz .csv .md .tex .svg"
        self.ask(
            "Ask",
            partial(self._write, write),
            "export this step",
            advice,
            f"{self._stem}-values.csv",
        )

    def action_copy(self) -> None:
        scene, drawn = self.stage.scene, self.stage.boards[0].picture
        if scene and drawn:
            bare = replace(scene, cell=None, successors={}, shaded=True)
            self.app.copy_to_clipboard((whole(bare, 240) or drawn.canvas).text() + "\n")
            self.extras.words = ["copied the board, if this terminal allows it (OSC 52)"]

    def action_check(self) -> None:
        def judge(what: str, name: str, session: Session) -> Any:
            from ..study.check import check

            values, policy = (Path(name).absolute() if each == what else None for each in KINDS)
            return check(session.env, values, policy, session.problem.gamma)

        def tell(verdict: Any) -> None:
            self._lay_over(
                Extras(
                    wrong=verdict.wrong,
                    words=[verdict.lines[0], verdict.lines[-1] * (not verdict.right)],
                )
            )
            self.ask("Tell", print, "check", str(verdict))

        def which_file(index: int) -> None:
            what = KINDS[index]
            run = lambda name: self.driver.do(partial(judge, what, name), tell)  # noqa: E731
            self.ask("Ask", run, f"check your {what}", "The file: .npy, JSON, CSV, or text.")

        self.ask(
            "Choose",
            which_file,
            "check",
            [("values", "a number for each state"), ("policy", "an action for each state")],
        )

    def action_open(self) -> None:
        self.unless_unsaved(
            "Open another", partial(self.app.call_later, self.app.run_action, "pick")
        )

    def action_quit(self) -> None:
        self.unless_unsaved("Quit", self.app.exit)


def _whole(text: str) -> int:
    if not text.replace(",", "").isdecimal():
        raise InputError(f"{text!r} is not a whole number.")
    return int(text.replace(",", ""))


def _number(text: str) -> float:
    try:
        return parse_number(text)
    except ValueError:
        raise InputError(f"{text!r} is not a number.") from None
