"""Headings, paragraphs, lists and tables in Markdown and in LaTeX. Names stay text in each."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Protocol

from ..base.text import printable

TextRows = list[list[str]]  # The first holds the headings.

TEX_ARROWS = {
    "←": "leftarrow",
    "↓": "downarrow",
    "→": "rightarrow",
    "↑": "uparrow",
    "↖": "nwarrow",
    "↗": "nearrow",
    "↙": "swarrow",
    "↘": "searrow",
}
TEX = str.maketrans({
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}",
    **{arrow: f"$\\{name}$" for arrow, name in TEX_ARROWS.items()},
    "[": "{[}", "*": "{*}", "·": "$\\cdot$", "×": "$\\times$", "−": "$-$",
})  # fmt: skip
GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"  # the letters that have a command
PREAMBLE = r"""\documentclass{article}
\usepackage{iftex,longtable}
\usepackage[a4paper,margin=2cm]{geometry}
% \fallback{X}{CODE}{TEXT} prints the text wherever the font lacks the character X.
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
  \newcommand\fallback[3]{\ifcsname u8:\detokenize{#1}\endcsname
    \else\DeclareUnicodeCharacter{#2}{#3}\fi}
\else
  \newcommand\fallback[3]{\begingroup\lccode`\~="#2\lowercase{\endgroup
    \protected\def~}{\iffontchar\font"#2 \char"#2 \else#3\fi}\AtBeginDocument{\catcode"#2=13 }}
\fi
% \room{N} starts a new page unless N more lines fit, so that a title stays with what follows.
\newcommand\room[1]{\par\vskip 0pt plus #1\baselineskip\penalty-100
  \vskip 0pt plus -#1\baselineskip\vskip #1\baselineskip\penalty9999\vskip -#1\baselineskip
  \vskip 0pt\relax}
\setlength\parindent{0pt}\setlength\parskip{4pt}\setlength\LTleft{0pt}
"""


class Markup(Protocol):
    """Each method takes plain text, and gives a block that ends with an empty line."""

    def heading(self, text: str, level: int) -> str:
        """The levels are 0, 1 and 2."""

    def paragraph(self, text: str) -> str: ...

    def items(self, lead: str, lines: Sequence[str]) -> str:
        """A list under a few bold words."""

    def table(self, title: str, rows: TextRows) -> str: ...

    def document(self, body: str) -> str:
        """A whole file around these blocks."""


class Markdown:
    def text(self, text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|&~$!#]|(?<=\w):(?=//)", r"\\\g<0>", printable(text))

    def heading(self, text: str, level: int) -> str:
        return f"{'#' * (level + 1)} {self.text(text)}\n\n"

    def paragraph(self, text: str) -> str:
        return f"{self.text(text)}\n\n"

    def items(self, lead: str, lines: Sequence[str]) -> str:
        listed = "".join(f"- {self.text(line)}\n" for line in lines)
        return f"**{self.text(lead.strip())}**\n\n{listed}\n"

    def table(self, title: str, rows: TextRows) -> str:
        first, *rest = ("| " + " | ".join(map(self.text, row)) + " |" for row in rows)
        rule = "|" + " ---: |" * len(rows[0])
        return "\n".join([f"**{self.text(title)}**", "", first, rule, *rest, "", ""])

    def document(self, body: str) -> str:
        return body


class Latex:
    def __init__(self, tables: str) -> None:
        """`tables` is their environment. A "longtable" can run over pages, but needs a package."""
        self.tables = tables

    def text(self, text: str) -> str:
        if re.fullmatch(r"-[\d.]+", text):
            return f"${text}$"
        escaped = printable(text).translate(TEX)
        apart = re.sub(r"([-`',!?])(?=\1|`)", r"\1{}", escaped)  # These pairs would be one sign.
        return re.sub(r"(?<=[ (])-(?=\d|inf)", "$-$", apart)

    def heading(self, text: str, level: int) -> str:
        return f"\\room{{12}}\\{'sub' * level}section*{{{self.text(text)}}}\n\n"

    def paragraph(self, text: str) -> str:
        return f"{self.text(text)}\n\n"

    def items(self, lead: str, lines: Sequence[str]) -> str:
        listed = "".join(f"\\hangindent=3em\\quad {self.text(line)}\\par\n" for line in lines)
        lead = f"\\textbf{{{self.text(lead)}}}\\par\\nobreak"
        return f"{lead}\n{{\\raggedright\\parskip=0pt\n{listed}}}\n\n"

    def table(self, title: str, rows: TextRows) -> str:
        first, *rest = (" & ".join(map(self.text, row)) + r" \\" for row in rows)
        begin = f"\\begin{{{self.tables}}}{{r|{'r' * (len(rows[0]) - 1)}}}"
        end = f"\\end{{{self.tables}}}"
        room = r"\room{7}" if self.tables == "longtable" else ""
        return "\n".join([room + self.text(title), "", begin, first, r"\hline", *rest, end, "", ""])

    def document(self, body: str) -> str:
        fallbacks = "".join(_fallback(each) for each in sorted(set(body)) if not each.isascii())
        return f"{PREAMBLE}{fallbacks}\\begin{{document}}\n\n{body}\\end{{document}}\n"


def _fallback(character: str) -> str:
    code = f"{ord(character):04X}"
    text = f"{{[U+{code}]}}"
    if character in GREEK:
        name = unicodedata.name(character).split()[-1].replace("LAMDA", "LAMBDA")
        text = f"\\ensuremath\\{name.title() if character.isupper() else name.lower()}"
    return f"\\fallback{{{character}}}{{{code}}}{{{text}}}\n"
