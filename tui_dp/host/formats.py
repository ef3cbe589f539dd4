"""Which format a file is in. Where that is in doubt, the user is asked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from ..base.errors import InputError, Reading, unknown
from .files import File
from .guard import guarded
from .hooks import Factory, LegendReader, Recogniser
from .settings import Signature, docstring

UNSET = (None, "", "none")
GRID_SETTINGS = {"lines", "legend"}
GENERAL_FORMATS = "A YAML map can hold any grid, and a table of transitions any model."


@dataclass(frozen=True)
class Format:
    """What a plugin passes to `register` in `register_formats`."""

    read: Factory
    suffixes: Sequence[str] = ()
    recognise: Recogniser | None = None
    priority: int = 0
    hidden: bool = False  # from the choices for `format`, as its reader only refuses
    legend: LegendReader | None = None

    @cached_property
    def signature(self) -> Signature:
        """The reader's settings, which follow the file."""
        return Signature.of(partial(self.read, None))


def format_of(file: File, formats: Mapping[str, Format], notes: list[str]) -> Format:
    """The format that the settings name, or else the one that recognises the file.

    Raises AmbiguousError if several of one priority do, or one is not sure; InputError if none
    does. What a recogniser prints, or how it fails, is added to `notes`.
    """
    if (wanted := file.settings.get("format")) not in UNSET:
        if wanted not in formats:
            raise unknown("format", wanted, offered(formats))
        return formats[str(wanted)]
    if given := {name for name in GRID_SETTINGS if file.settings.get(name) not in UNSET}:
        # The user has said that this is a grid, whatever its other lines look like.
        formats = {name: format for name, format in formats.items() if _takes(format, given)}
    complaints: list[InputError] = []
    for priority in sorted({format.priority for format in formats.values()}, reverse=True):
        answers = {
            name: answer
            for name, format in formats.items()
            if format.priority == priority
            and (answer := _recognises(name, format, file, complaints, notes))
        }
        if len(answers) == 1 and "perhaps" not in answers.values():
            return formats[next(iter(answers))]
        if answers:
            readings = [Reading({"format": name}, _summary(formats[name])) for name in answers]
            question = "nothing in this file settles what it is."
            raise file.doubt(question, readings, otherwise=GENERAL_FORMATS)
    # The last formats to be asked are the most general, and so have the most useful error.
    if complaints:
        raise complaints[-1]
    raise file.error(f"this is in no format that tui-dp knows. {GENERAL_FORMATS}")


def offered(formats: Mapping[str, Format]) -> tuple[str, ...]:
    """The names that the setting `format` takes."""
    return tuple(name for name, format in formats.items() if not format.hidden)


def _takes(format: Format, settings: set[str]) -> bool:
    signature = format.signature
    return not format.hidden and (signature.open_ended or settings <= signature.settings.keys())


def _recognises(
    name: str, format: Format, file: File, complaints: list[InputError], notes: list[str]
) -> bool | str:
    if not format.recognise:
        return file.suffix in format.suffixes
    try:
        with guarded(f"format {name!r}", notes):
            try:
                answer = format.recognise(file)
                return answer if isinstance(answer, str) and answer == "perhaps" else bool(answer)
            except InputError as complaint:
                complaints.append(complaint)
    except InputError as failure:
        notes.append(str(failure))
    return False


def _summary(format: Format) -> str:
    return docstring(format.read).partition("\n")[0]
