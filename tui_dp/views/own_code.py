"""The user's own function on the screen: its first error, its fault and its output."""

import textwrap

from ..session.findings import Findings, FirstError
from ..session.snapshot import Snapshot
from .canvas import Canvas
from .palette import BAD, BOLD, GOOD, MUTED, TEXT
from .words import state_name

Line = tuple[str, int, int]  # text, ink and attributes
TITLES = {
    "backup": "first wrong backup",
    "action": "first wrong action",
    "stop": "stopped too soon",
}
# What the function's number and the right one are, for each kind of error
LABELS = {
    "backup": ("yours", "textbook"),
    "action": ("Q of your action", "Q of the best"),
    "stop": ("yours", "one more sweep"),
}
NO_VERDICT = (
    "It is not held against the textbook's sweeps. "
    "The plot shows how far it is from the true values, if the model has any."
)
NO_MISTAKE = "None of the usual mistakes reproduces your numbers."


def error_line(snapshot: Snapshot, error: FirstError) -> str:
    """The error in a line that fits a narrow screen."""
    own, right = LABELS[error.kind]
    state = state_name(snapshot.env, error.state)
    return f"✗ {TITLES[error.kind]}, state {state}: {own} {error.got}, {right} {error.expected}"


def mistake_lines(error: FirstError) -> list[str]:
    if not error.mistakes:
        return [NO_MISTAKE]
    likeliest, *others = error.mistakes
    return [f"Likely cause: {likeliest}.", *(f"It would be the same if {x}." for x in others)]


def whole_account(findings: Findings) -> str:
    """All that is known of the function, as a text to be read at leisure."""
    judgement, error = findings.judgement, findings.judgement.error
    parts = [str(findings.fault)] if findings.fault else []
    if judgement.lines:
        parts.append("\n".join(judgement.lines))
    elif error:
        parts.append("\n".join([error.headline, f"  {error.arithmetic}", *mistake_lines(error)]))
    elif not findings.fault:
        parts.append(NO_VERDICT)
    if findings.printed:
        parts.append("\n".join(["It last printed:", *findings.printed]))
    return "\n\n".join(parts)


def draw_error(error: FirstError, width: int, height: int) -> Canvas:
    """Their number above the right one, and then the right sum, a term to a row."""
    canvas, (own, right) = Canvas(width, height), LABELS[error.kind]
    indent = max(len(own), len(right)) + 2
    canvas.line(0, 0, [(f"✗ {own}".ljust(indent + 2), BAD), (error.got, BAD, BOLD)])
    canvas.line(1, 0, [(f"  {right}".ljust(indent + 2), GOOD), (error.expected, GOOD, BOLD)])
    whose, _, terms = error.arithmetic.rpartition(": ")
    rows = f"= {terms.partition(' = ')[0]}".replace(" * ", " × ").replace(") + ", ")\n+ ")
    lines = [(f"the right sum, for {whose}", MUTED, 0)]
    lines += [(_fitted(row, width), TEXT, 0) for row in rows.split("\n")]
    lines = _wrapped(lines, width)
    if len(lines) + 2 < height:
        lines.insert(0, ("", TEXT, 0))
    where = _wrapped([("", TEXT, 0), (error.headline, MUTED, 0)], width)
    if len(lines) + len(where) + 2 <= height:
        lines += where
    canvas.paste(2, 0, _draw_lines(lines, width, height - 2))
    return canvas


def _fitted(term: str, width: int) -> str:
    return term if len(term) <= width else term.replace(" × ", "×")


def needs_attention(findings: Findings) -> bool:
    """Whether the notes matter more than the plot does."""
    return bool(findings.fault or findings.error_here or findings.cancelled)


def notes(findings: Findings, width: int, height: int) -> list[Line]:
    """The fault and the mistake, and then as many of the last printed lines as fit the height."""
    lines: list[Line] = []
    if fault := findings.fault:
        lines.append((fault.file + (f", line {fault.line}" if fault.line else ""), BAD, BOLD))
        if fault.text:
            lines.append((fault.text, TEXT, BOLD))
        lines.append((fault.problem, BAD, 0))
    if error := findings.error_here:
        lines += [(line, TEXT, 0) for line in mistake_lines(error)]
    lines = _wrapped(lines, width)
    room = height - len(lines) - 1
    if findings.printed and room > 0:
        lines.append(("it last printed:", MUTED, 0))
        lines += [(line, TEXT, 0) for line in findings.printed[-room:]]
    return lines


def draw_notes(findings: Findings, width: int, height: int) -> Canvas:
    return _draw_lines(notes(findings, width, height), width, height)


def _wrapped(lines: list[Line], width: int) -> list[Line]:
    return [
        (part, ink, flags)
        for text, ink, flags in lines
        for part in textwrap.wrap(text, max(width, 1)) or [""]
    ]


def _draw_lines(lines: list[Line], width: int, height: int) -> Canvas:
    canvas = Canvas(width, height)
    for y, line in enumerate(lines):
        canvas.write(y, 0, *line)
    if len(lines) > height > 0:
        canvas.right(height - 1, " …", MUTED)
    return canvas
