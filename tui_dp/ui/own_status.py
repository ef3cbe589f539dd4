"""The status lines while the user's own function is stepped."""

from ..scene.findings import Findings
from ..scene.scene import Scene
from ..scene.titles import step_line
from ..scene.words import state_name
from ..views.own_code import WORDINGS, error_line, mistake_lines
from ..views.palette import BAD, GOOD, TEXT
from .bars import Status
from .keys import Hint

READ_ALL = Hint("check", "for the whole verdict")


def own_status(scene: Scene, findings: Findings, advice: tuple[Hint, ...]) -> Status:
    """The most pressing thing to say of the function at this step."""
    judgement, stop = findings.judgement, scene.step.stop
    printed = f"it printed: {findings.printed[-1]}" if findings.printed else ""
    if fault := findings.fault:
        reloads = scene.method.definition.file
        again = "Save the file to run it again." if reloads else ""
        detail = " · ".join(filter(None, (fault.text, printed, again)))
        return Status(step_line(scene), ink=BAD, detail=detail)
    if findings.cancelled:
        line = "cancelled before its next yield"
        return Status(line, detail=printed, advice=(Hint("step", "to call it again"),))
    if error := findings.error_here:
        ink, detail = WORDINGS[error.kind].ink, mistake_lines(error)[0]
        return Status(error_line(scene, error), ink=ink, detail=detail, advice=(READ_ALL,))
    if stop and judgement.right is not None and judgement.lines:
        line, ink = judgement.lines[0], GOOD if judgement.right else BAD
    else:
        line, ink = step_line(scene), BAD if stop and stop.failed else TEXT
    if judgement.error:
        advice = (Hint("check", "to go there"),)
    detail = " · ".join(filter(None, (scene.caveat, _standing(scene, findings), printed)))
    return Status(line, ink=ink, detail=detail, advice=advice)


def _standing(scene: Scene, findings: Findings) -> str:
    """How the run as a whole compares with the textbook's."""
    judgement = findings.judgement
    if error := judgement.error:
        state = state_name(scene.env, error.state)
        return f"✗ {WORDINGS[error.kind].title}: step {error.position:,}, state {state}"
    if judgement.right is None or not scene.step.stop:
        return judgement.lines[0] if judgement.lines else ""
    return judgement.lines[1] if len(judgement.lines) > 1 else ""
