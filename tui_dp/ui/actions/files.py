"""The actions that read and write files. The disk is touched only on other threads."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...host.files import ExistsError, expanded
from ...results.running import run_of
from ...scene.findings import Findings
from ...session.edits import CannotHoldError, ChangedError, free_yaml_name, original_of
from ...session.workbench import Workbench
from ...solvers.run import Run
from ...views.own_code import whole_account
from ..bars import Status
from ..driver import Driver
from ..keys import Handlers
from ..questions import Questions
from ..state import Overlay, ScreenState

if TYPE_CHECKING:
    from ...checking.answers.answer import Kind
    from ...checking.verdict import Verdict

ANSWERS: dict[Kind, tuple[str, str]] = {
    "values": ("values", "a number for each state"),
    "policy": ("policy", "an action for each state"),
    "q_values": ("Q-table", "a number for each state and action"),
}
FIGURES = [
    ("board", "the values and the policy at this step"),
    ("convergence", "the error at each step, to the end of the run"),
]

Writer = Callable[[Workbench, Path, bool], None]  # The flag says whether a file may be replaced.


class Obstacle(NamedTuple):
    """Why a file was not written, as a question for the user."""

    question: str
    other_name: str = ""  # a name to offer; with none, the question is whether to replace the file


class FileActions:
    """Saving, exporting, checking an answer, and reloading."""

    def __init__(self, state: ScreenState, driver: Driver, questions: Questions) -> None:
        self.state, self.driver, self.questions = state, driver, questions
        self._stamp_reloaded: object = None

    def handlers(self) -> Handlers:
        """What to call for each of these actions."""
        return {"save": self._save, "export": self._export, "check": self._ask_what_to_check}

    def reload_if_changed(self) -> None:
        """Look at the files of the environment and of the user's function, and reload them."""
        driver = self.driver
        if driver.file_jobs.busy:
            return
        if driver.status.own:
            driver.file_jobs.submit(driver.status.code_stamp_now, then=self._reload_code)

        def looked(changed: bool) -> None:
            if changed:
                driver.do(_reload)

        at_work = driver.jobs.busy and not driver.playing
        if driver.status.saved.path and not at_work:
            driver.file_jobs.submit(driver.status.file_changed, then=looked)

    def _reload_code(self, stamp: object) -> None:
        """The old code may be in an endless loop, so a save breaks it off. Other work goes on."""
        driver = self.driver
        # The status learns of a save only once its reload is over, which may take a while.
        is_known = stamp in (None, driver.status.code_stamp, self._stamp_reloaded)
        if is_known or (driver.jobs.busy and not driver.runs_own_code):
            return

        self._stamp_reloaded = stamp
        driver.stop()
        driver.jobs.cancel()
        self.state.clear()
        driver.do(Workbench.reload_code)

    @property
    def _stem(self) -> str:
        """A file name, less its suffix, made from the environment's name."""
        saved = self.driver.status.saved
        # A registered environment's name may describe its variant too, and its source does not.
        stem = Path(saved.name if saved.path else saved.source or saved.name).stem
        return "".join(char for char in stem if char.isalnum() or char in "-_") or "result"

    def _save(self) -> None:
        saved = self.driver.status.saved
        name, advice = f"{self._stem}.yaml", "A .yaml file holds any map; a .txt file a plain one."
        if saved.path and saved.path.suffix.lower() != ".py":  # A plugin's file is no map.
            name = str(saved.path)
            if original_of(saved.editor):
                advice = "With this suffix, only what you edited changes."
        write = partial(self._write, Workbench.save)
        self.questions.text("save the map", advice, value=name, then=write)

    def _export(self) -> None:
        self.questions.text(
            "export this step",
            "The suffix picks the format: .json .npz .csv .md .tex for numbers, "
            ".png .pdf .svg for a figure, or .gif .html for the whole run and a rollout.",
            value=f"{self._stem}-values.csv",
            then=self._export_as,
        )

    def _export_as(self, name: str) -> None:
        from ...export.files import PICTURES, RUN_FORMATS

        # Without a grid, the layers on the screen need not be those of the figure.
        layer = self.state.options.selection.layer if self.state.env.grid else None
        step: Writer = partial(_export_step, layer)
        suffix = Path(name).suffix.lower()
        if suffix in PICTURES:
            writers = [step, _export_convergence]
            self.questions.choose(
                "which figure?", FIGURES, then=lambda index: self._write(writers[index], name)
            )
        else:
            self._write(_export_run if suffix in RUN_FORMATS else step, name)

    def _write(self, writer: Writer, name: str, overwrite: bool = False) -> None:
        def attempted(obstacle: Obstacle | None) -> None:
            if obstacle is None:
                self.state.announce(Status(f"wrote {name}"))
            elif obstacle.other_name:
                self.questions.text(
                    "save as YAML?",
                    obstacle.question,
                    value=obstacle.other_name,
                    then=partial(self._write, writer),
                )
            else:
                again = partial(self._write, writer, name, overwrite=True)
                self.questions.confirm("replace the file?", obstacle.question, then=again)

        self.driver.write(partial(_attempt, writer, name, overwrite), then=attempted)

    def _ask_what_to_check(self) -> None:
        if self.state.timeline.scene.findings:
            self.driver.stop()
            self.driver.do(_go_to_error, then=self._tell_of_function)
            return

        def ask_for_file(index: int) -> None:
            kind, (noun, _) = list(ANSWERS.items())[index]
            self.questions.text(
                f"check your {noun}",
                "The file: .npy, JSON, CSV, or text.",
                then=lambda name: self.driver.do(partial(_check, kind, name), then=self._tell),
            )

        self.questions.choose("check", list(ANSWERS.values()), then=ask_for_file)

    def _tell_of_function(self, findings: Findings | None) -> None:
        if findings:
            self.questions.tell("your function", whole_account(findings))

    def _tell(self, verdict: Verdict) -> None:
        notice = Status(verdict.lines[0], detail="" if verdict.right else verdict.lines[-1])
        self.state.announce(notice, Overlay(wrong=verdict.wrong))
        self.questions.tell("check", str(verdict))


# These run on the session's thread.


def _reload(workbench: Workbench) -> None:
    if workbench.status().file_changed():  # The change may have been the app's own save.
        workbench.reload()


def _go_to_error(workbench: Workbench) -> Findings | None:
    """Go to the first error of the user's function, or else to its end, where it is judged."""
    session = workbench.session
    while session.wrong_at is None and session.forward():
        pass
    if session.wrong_at is not None:
        session.go(session.wrong_at)
    return session.timeline().scene.findings


def _attempt(writer: Writer, name: str, overwrite: bool, workbench: Workbench) -> Obstacle | None:
    try:
        writer(workbench, expanded(name), overwrite)
    except CannotHoldError as error:
        question = f"{error} A new YAML file can, and no other file is touched. Its name:"
        return Obstacle(question, other_name=str(free_yaml_name(Path(name))))
    except ChangedError as error:
        return Obstacle(f"{error} Replace it? Those changes will be gone.")
    except ExistsError:
        return Obstacle(f"{name} already exists. Replace it? All that it holds now will be gone.")
    return None


def _export_step(layer: int | None, workbench: Workbench, path: Path, overwrite: bool) -> None:
    from ...export.files import export

    export([workbench.session.solution()], path, overwrite, layer=layer)


def _export_convergence(workbench: Workbench, path: Path, overwrite: bool) -> None:
    from ...export.figures import convergence_of, export_figure

    export_figure(partial(convergence_of, workbench.session.env, _runs(workbench)), path, overwrite)


def _export_run(workbench: Workbench, path: Path, overwrite: bool) -> None:
    from ...export.files import export_run

    export_run(workbench.session.env, _runs(workbench)[0], path, overwrite)


def _runs(workbench: Workbench) -> list[Run]:
    """The runs on the screen. After a jump to the answer, the one that the user chose."""
    session = workbench.session
    if session.histories[0].method is not session.method:
        return [run_of(session.env, session.problem, session.method)]
    return [history.run for history in session.histories]


def _check(kind: Kind, name: str, workbench: Workbench) -> Verdict:
    from ...checking.on_screen import check_on_screen

    return check_on_screen(workbench.session, kind, expanded(name).absolute())
