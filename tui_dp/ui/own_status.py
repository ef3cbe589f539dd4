"""The status lines while the user's own function is stepped."""

from ..session.findings import Findings
from ..session.snapshot import Snapshot
from ..views.narration import step_line
from ..views.own_code import WORDINGS, error_line, mistake_lines
from ..views.palette import BAD, GOOD, TEXT
from ..views.words import state_name
from .bars import Status
from .keys import Hint

READ_ALL = Hint("check", "for the whole verdict")


def own_status(snapshot: Snapshot, findings: Findings, advice: tuple[Hint, ...]) -> Status:
    """The most pressing thing to say of the function at this step."""
    judgement, stop = findings.judgement, snapshot.step.stop
    printed = f"it printed: {findings.printed[-1]}" if findings.printed else ""
    if fault := findings.fault:
        reloads = snapshot.method.program and snapshot.method.program.path
        again = "Save the file to run it again." if reloads else ""
        detail = " · ".join(filter(None, (fault.text, printed, again)))
        return Status(step_line(snapshot), ink=BAD, detail=detail)
    if findings.cancelled:
        line = "cancelled before its next yield"
        return Status(line, detail=printed, advice=(Hint("step", "to call it again"),))
    if error := findings.error_here:
        ink, detail = WORDINGS[error.kind].ink, mistake_lines(error)[0]
        return Status(error_line(snapshot, error), ink=ink, detail=detail, advice=(READ_ALL,))
    if stop and judgement.right is not None and judgement.lines:
        line, ink = judgement.lines[0], GOOD if judgement.right else BAD
    else:
        line, ink = step_line(snapshot), BAD if stop and stop.failed else TEXT
    if judgement.error:
        advice = (Hint("check", "to go there"),)
    detail = " · ".join(filter(None, (snapshot.caveat, _standing(snapshot, findings), printed)))
    return Status(line, ink=ink, detail=detail, advice=advice)


def _standing(snapshot: Snapshot, findings: Findings) -> str:
    """How the run as a whole compares with the textbook's."""
    judgement = findings.judgement
    if error := judgement.error:
        state = state_name(snapshot.env, error.state)
        return f"✗ {WORDINGS[error.kind].title}: step {error.position:,}, state {state}"
    if judgement.right is None or not snapshot.step.stop:
        return judgement.lines[0] if judgement.lines else ""
    return judgement.lines[1] if len(judgement.lines) > 1 else ""
