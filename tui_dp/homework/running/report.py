"""What comes back from the user's function: its reports, or a fault."""

from typing import Any, NamedTuple

from ...base.arrays import Floats
from ...base.errors import InputError
from ...base.text import printable


class Conduct(NamedTuple):
    """What the code has been seen to do so far."""

    calls: frozenset[str] = frozenset()  # the file's functions that it has entered
    loops: bool = False  # A loop of its own has gone round an array of the model's size.
    played: bool = False  # It has taken steps in the environment.
    has_discount: bool = False  # One of its variables was given the run's gamma.
    form: str = ""  # of the model that it was last given, as in `Report`
    # The top level's statements that hold sweeps, each with the variable of a policy it evaluates.
    solving_lines: tuple[tuple[int, str], ...] = ()


class Report(NamedTuple):
    """One yield, or the return. Each array is a copy, by position in the model."""

    values: Floats | None = None  # as they were given, even if they are not finite
    policy: Any = None  # an action for each state (-1 for none), or (S, A) chances if it mixes
    q: Floats | None = None  # of shape (S, A)
    returned: bool = False
    theta: float | None = None  # the threshold that it was called with, if it has such a parameter
    watched: bool = False  # It was seen in a variable, and not given by the code.
    held: tuple[Floats, ...] = ()  # the policies that were seen beside it
    repeated: bool = False  # It was the last sweep but one, and the last changed nothing.
    inner: tuple[Floats, ...] = ()  # the sweeps that were seen since the last yield, if several
    sampled: bool = False  # The code has learnt from steps in the environment.
    shares_policy: bool = False  # Two of its variables hold one array of actions.
    form: str = ""  # in which the model was given, unless that was Gymnasium's
    policy_from: str = ""  # the name under which the policy was found, if it was not given
    problems: tuple[str, ...] = ()  # what could not be used, though that stopped nothing
    unchecked: str = ""  # why it has no policy, if the code that makes one failed
    conduct: Conduct = Conduct()

    @property
    def notes(self) -> tuple[str, ...]:
        """What a verdict says of how the code was run."""
        form = self.form and f"It was given the model as {self.form}."
        source = self.policy_from and f"Its policy was taken from `{self.policy_from}`."
        return tuple(printable(each) for each in (form, source, *self.problems) if each)

    def negated(self) -> "Report":
        """With costs turned into rewards."""
        values, q = (None if each is None else 0.0 - each for each in (self.values, self.q))
        return self._replace(values=values, q=q, inner=tuple(0.0 - each for each in self.inner))


class Place(NamedTuple):
    """A line of the user's code."""

    file: str
    line: int | None = None
    text: str = ""


class Unfit(Exception):  # noqa: N818
    """The function and what there is to give it, or what it gave, do not fit. It says how."""


class ProgramError(InputError):
    """A fault of the user's code. The message has the `file`, `line`, `problem` and `text`."""

    def __init__(self, problem: str, place: Place) -> None:
        self.problem, self.place = printable(" ".join(problem.split())), place
        self.conduct = Conduct()
        self.file, self.line, self.text = place.file, place.line, printable(place.text.strip())
        where = printable(self.file) + (f", line {self.line}" if self.line else "")
        quoted = f"\n    {self.text:.200}" if self.text else ""
        super().__init__(f"{where}: {self.problem}{quoted}")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.problem, self.place), {"conduct": self.conduct}


class MixedPolicyError(ProgramError):
    """The function takes one action for each state, and the policy mixes them."""


class TimeLimitError(ProgramError):
    """The function was still running when its time was up. The line is where it was."""
