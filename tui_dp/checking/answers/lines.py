"""Sorting the lines of an answer file into headings, rows, lists and entries."""

import re
from collections.abc import Iterator, Set
from typing import Literal, NamedTuple

from ...host.files import File
from ...host.tokens import Line, split_lines

LineKind = Literal["rule", "gap", "heading", "row", "list", "labelled list", "call", "pair"]

# V(3) = 0.5, Q[0, 'left']: 1.5, pi((0, 1)) -> up
CALL = re.compile(
    r"(?P<label>[^\W\d][\w*]*)(?P<key>(?:[(\[][^:]{1,80}?[)\]])+?) *(?:=|:|->) *"
    r"(?P<entry>\[[^\]]*\]|[^\s,;]+)"
)
# State 3: 0.5, (0, 1) -> up
PAIR = re.compile(
    r"(?P<key>[^=:|\[{]{1,80}?|\[[\d, ]+\]) *(?:=|:| ->|(?<=[\d)]) →(?= \w)) *(?P<entry>\S.*)"
)
STATE = re.compile(r"([a-z]+ |state|s)?[ _]*[-(\[\d][-\d, ()\]]*(action \w+)?", re.IGNORECASE)
WRAPPING = re.compile(
    r"(?:np\.|numpy\.|torch\.)?(?:float\d+|int\d+|str_|bool_)\(([^()]*)\)"
    r"|,?\s*(?:dtype|shape|device)=(?:\([^()]*\)|[^\s,)]+)"
    r"|(?:np\.|numpy\.|torch\.)?(?:array|tensor)(?=\()|OrderedDict(?=\()"
    r"|<class '\w+'>,|<function[^{]*?>,"
)
LITERAL = re.compile(r"(?<![\w\]])[\[{]|^\((?=\(?\[)")
RULE = re.compile(r"[-+|=:_ ─-╿]*([-=─━═]{2}|-\|)[-+|=:_ ─-╿]*|`{3}.*")
WORD = re.compile(r"[^\W\d_]{2,}")
IN_ROWS = re.compile(r"nan|inf|none|null|exit|goal|hole|wall|trap|cliff|[udlrnesvwxhgft]+")
IN_HEADERS = re.compile(r"state|value|action|policy|row|col|column")
TEX_ARROWS = {
    "leftarrow": "←", "downarrow": "↓", "rightarrow": "→", "uparrow": "↑",
    "nwarrow": "↖", "nearrow": "↗", "swarrow": "↙", "searrow": "↘",
}  # fmt: skip
PLAIN = str.maketrans({"−": "-", "│": "|", "┃": "|", "║": "|", "\ufe0f": "", "≈": "="})
# A notebook's prompt, a bullet, and the quotes around Berkeley's grids.
FRAMING = re.compile(r'^Out ?\[\d*\]: *|^\s*[-*•] (?=[^\W\d][^:=]*[:=])|"""')
SENTENCE = re.compile(r"^\s*(?:the )?(?:\w+ ){1,2}(?:of|for|in|at) (state \S+) is ", re.IGNORECASE)


class Paragraph(NamedTuple):
    """Lines of one kind that follow each other."""

    kind: LineKind
    heading: str
    lines: list[Line]


def lines_of(file: File) -> Iterator[Line]:
    """The file's lines as plain text, with each list or dict on one."""
    return _joined([Line(number, _without_markup(text)) for number, text in split_lines(file)])


def _joined(lines: list[Line]) -> Iterator[Line]:
    """A list or a dict that takes several lines becomes one."""
    parts: list[str] = []
    depth = 0
    for number, text in lines:
        parts.append(text)
        depth += sum(map(text.count, "[{")) - sum(map(text.count, "]}"))
        # A bracket in a table's cell, or in a comment, opens nothing.
        if depth <= 0 or (len(parts) == 1 and text.lstrip().startswith(("|", "#", '"', "'"))):
            yield Line(number - len(parts) + 1, _without_types(" ".join(parts)))
            parts, depth = [], 0
    for place, text in enumerate(parts):
        yield Line(lines[-1].number - len(parts) + 1 + place, text)


def _without_types(text: str) -> str:
    """Without the names of types, such as `np.float64(...)` and `dtype=...`."""
    return WRAPPING.sub(lambda match: match[1] or "", text)


def paragraphs_of(lines: Iterator[Line], names: Set[str]) -> Iterator[Paragraph]:
    """`names` are the words, in lower case, that may stand in a row."""
    paragraph = Paragraph("gap", "", [])
    for line in lines:
        kind = _kind_of(line.text.strip(), paragraph, names)
        if kind == "rule" or (kind == "gap" and not _ends_at_a_gap(paragraph)):
            continue
        if paragraph.lines and (kind != paragraph.kind or kind == "labelled list"):
            yield paragraph
            paragraph = Paragraph("gap", "", [])
        if kind == "heading":
            paragraph = paragraph._replace(heading=line.text)
        elif kind != "gap":
            paragraph.lines.append(line)
            paragraph = paragraph._replace(kind=kind)
    if paragraph.lines:
        yield paragraph


def _ends_at_a_gap(paragraph: Paragraph) -> bool:
    """A table does, unless it was printed with a blank line after each row."""
    is_tight = (
        len(paragraph.lines) > 1 and paragraph.lines[-1].number - paragraph.lines[-2].number == 1
    )
    return paragraph.kind in ("row", "list") and is_tight


def _kind_of(text: str, paragraph: Paragraph, names: Set[str]) -> LineKind:
    if not text.strip(",;"):
        return "gap"
    if RULE.fullmatch(text):
        return "rule"
    if text.startswith("//") or (text.startswith("#") and _is_heading(text.lstrip("# "), names)):
        return "heading"
    if text.startswith("|") or (
        paragraph.kind == "row" and _is_like(text, paragraph.lines[-1].text)
    ):
        return "row"
    if CALL.match(text):
        return "call"
    opening, pair = LITERAL.search(text), PAIR.fullmatch(text)
    if opening and not text.endswith(("=", ":")) and not (pair and STATE.fullmatch(pair["key"])):
        is_one_row = opening.start() == 0 and not re.search(r"[\[{(]", text[1:]) and text[0] == "["
        return "list" if is_one_row else "labelled list"
    if pair and (STATE.fullmatch(pair["key"]) or ", " not in pair["key"] or pair["key"][0] == "("):
        return "pair"
    return "heading" if _is_heading(text, names) else "row"


def _is_like(text: str, above: str) -> bool:
    """Whether it has as many separators as the row above, so that it is a row whatever it holds."""
    bare, other = (re.sub(r'"[^"]*"', "", each) for each in (text, above))
    same = any(bare.count(mark) == other.count(mark) > 0 for mark in "\t;,")
    return same and not text.endswith(("]", "}", ",,"))


def _is_heading(text: str, names: Set[str]) -> bool:
    """Whether it is largely words, other than those of a row or of a table's header."""
    cells = [cell.strip() for cell in re.split(r"[\t;,|]", text) if cell.strip()]
    if len(cells) > 1 and all(len(cell.split()) <= 3 for cell in cells) and "gamma" not in text:
        return False
    words = [word.strip(".,;!*") for word in text.lower().split()]
    if ": " in text or text.endswith((":", "=")) or text.lower() in ("v", "q"):
        return True
    if text.lower() in names or (len(words) > 1 and all(map(IN_HEADERS.fullmatch, words))):
        return False
    strange = [
        w for w in words if WORD.fullmatch(w) and w not in names and not IN_ROWS.fullmatch(w)
    ]
    numbered_state = words[:1] in (["state"], ["row"]) and len(strange) == 1
    return 3 * len(strange) > len(words) and not numbered_state


def _without_markup(text: str) -> str:
    """Without Markdown, LaTeX or box drawing. A row of such a table has bars between its cells."""
    text = text if text.isascii() else text.translate(PLAIN)
    text = FRAMING.sub("", text)
    text = SENTENCE.sub(r"\1: ", text)
    if "\\" not in text and "**" not in text and " & " not in text:
        return text
    if re.match(r"\s*\\(begin|end|hline|\w+rule|centering)", text):
        return ""
    if " & " in text or re.search(r"\\\\\s*(\\hline)?\s*$", text):
        cells = re.split(r"(?<!\\)&", re.sub(r"\\\\\s*(\\hline)?\s*$", "", text))
        text = "|" + "|".join(re.sub(r"(?<!\\)[${}]", "", cell) for cell in cells) + "|"
        text = re.sub(r"\\([a-z]+arrow)", lambda arrow: TEX_ARROWS.get(arrow[1], arrow[0]), text)
    return re.sub(r"\\(\W|_)", r"\1", text.replace("\\|", "¦").replace("**", ""))
