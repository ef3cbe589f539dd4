"""The user's own function on the screen: its first error, its fault and its output."""

import textwrap
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..scene.findings import Findings, FirstError
from ..scene.scene import Scene
from ..scene.words import state_name
from .canvas import Canvas
from .palette import ACCENT, BAD, BOLD, GOOD, MUTED, TEXT
from .view import DrawSpec

Line = tuple[str, int, int]  # text, ink and attributes


class Wording(NamedTuple):
    title: str
    own: str  # what the function's number is
    right: str  # and the one beside it
    ink: int = BAD
    brief: str = "wrong"  # the title in a word


WORDINGS = {
    "backup": Wording("first wrong backup", "yours", "textbook"),
    "result": Wording("wrong at the end", "yours", "its backup"),
    "action": Wording("wrong action", "its Q", "best Q"),
    "stop": Wording("stopped too soon", "yours", "one more sweep"),
    "parting": Wording("leaves the textbook", "yours", "textbook", ACCENT, "differs"),
}
UNDECIDED = "It may be wrong, or only take another path. Its end will tell."
NO_VERDICT = (
    "It is not held against the textbook's sweeps. "
    "The plot shows how far it is from the true values, if the model has any."
)
NO_MISTAKE = "This run alone shows no cause."


def error_line(scene: Scene, error: FirstError) -> str:
    """The error in a line that fits a narrow screen."""
    title, own, right, *_ = WORDINGS[error.kind]
    state = state_name(scene.env, error.state)
    return f"✗ {title}, state {state}: {own} {error.got}, {right} {error.expected}"


def mistake_lines(error: FirstError) -> list[str]:
    if error.kind == "parting":
        return [UNDECIDED]
    if not error.mistakes:
        return [NO_MISTAKE]
    likeliest, *others = error.mistakes
    return [f"Likely cause: {likeliest}.", *(f"It would be the same if {x}." for x in others)]


def _never_ends(findings: Findings) -> str:
    return f"Does it never end? {findings.why_endless}"


def whole_account(findings: Findings) -> str:
    """All that is known of the function, as a text to be read at leisure."""
    judgement, error = findings.judgement, findings.judgement.error
    parts = [str(findings.fault)] if findings.fault else []
    if findings.why_endless:
        parts.append(_never_ends(findings))
    if judgement.lines:
        parts.append("\n".join(judgement.lines))
    elif error:
        parts.append("\n".join([error.headline, f"  {error.arithmetic}", *mistake_lines(error)]))
    elif not findings.fault:
        parts.append(NO_VERDICT)
    if findings.printed:
        parts.append("\n".join(["It last printed:", *findings.printed]))
    return "\n\n".join(parts)


def with_error_marked(spec: DrawSpec, error: FirstError) -> DrawSpec:
    wording, flagged = WORDINGS[error.kind], np.arange(len(spec.scene.values)) == error.state
    return replace(spec, flagged=flagged, flag_meaning=wording.title, flag_brief=wording.brief)


def draw_error(error: FirstError, width: int, height: int) -> Canvas:
    """Their number above the right one, and then the right sum, a term to a row."""
    canvas, (_, own, right, ink, _) = Canvas(width, height), WORDINGS[error.kind]
    indent = max(len(own), len(right)) + 2
    canvas.line(0, 0, [(f"✗ {own}".ljust(indent + 2), ink), (error.got, ink, BOLD)])
    canvas.line(1, 0, [(f"  {right}".ljust(indent + 2), GOOD), (error.expected, GOOD, BOLD)])
    lines = [(f"the right sum, by {error.arithmetic.whose}", MUTED, 0)]
    terms = error.arithmetic.written(" × ")
    if max(map(len, terms), default=0) + len("+ ") > width:
        terms = error.arithmetic.written("×")
    lines += [(f"{'+' if place else '='} {term}", TEXT, 0) for place, term in enumerate(terms)]
    lines = _wrapped(lines, width)
    place = _wrapped([(error.place, TEXT, 0)], width)
    spare = height - 2 - len(lines) - len(place)
    if spare >= 2:
        place = [("", TEXT, 0), *place, ("", TEXT, 0)]
    if spare >= 0:
        lines = place + lines
    canvas.paste(2, 0, _draw_lines(lines, width, height - 2))
    return canvas


def needs_attention(findings: Findings | None) -> bool:
    """Whether the notes matter more than the plot does."""
    return bool(findings and (findings.fault or findings.error_here or findings.cancelled))


def notes(findings: Findings, width: int, height: int) -> list[Line]:
    """The fault and the mistake, and then as many of the last printed lines as fit the height."""
    lines: list[Line] = []
    if fault := findings.fault:
        lines.append((fault.file + (f", line {fault.line}" if fault.line else ""), BAD, BOLD))
        if fault.text:
            lines.append((fault.text, TEXT, BOLD))
        lines.append((fault.problem, BAD, 0))
    if findings.why_endless:
        lines.append((_never_ends(findings), ACCENT, 0))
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
