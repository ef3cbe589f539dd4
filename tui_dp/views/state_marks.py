"""The marks that the cards and the table both put on a state."""

from .legend import Mark
from .palette import BAD, MARK
from .spec import DrawSpec

AGENT = Mark("●", MARK, "agent")
VISITED = Mark("•", MARK, "visited")
DIFFERS = Mark("≠", BAD, "the runs act differently", brief="differ")


def wrong_mark(spec: DrawSpec) -> Mark:
    return Mark(spec.flag_sign, BAD, spec.flag_meaning, brief=spec.flag_brief)
