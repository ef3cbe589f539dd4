"""Results as tables in Markdown and LaTeX. Names stay text in each."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import IO

from ..base.errors import InputError
from ..base.text import printable
from ..results.captions import approximation_words, gain_words
from ..results.solution import Solution
from ..views.kinds import view_for
from ..views.view import Table
from .rounds import has_rounds, new_policy, policy_words

MAX_DOCUMENT_CELLS = 100_000
TEX_ARROWS = dict(
    zip(
        "←↓→↑↖↗↙↘",
        [
            "leftarrow",
            "downarrow",
            "rightarrow",
            "uparrow",
            "nwarrow",
            "nearrow",
            "swarrow",
            "searrow",
        ],
        strict=True,
    )
)
TEX = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}",
    **{arrow: f"$\\{name}$" for arrow, name in TEX_ARROWS.items()},
    "[": "{[}", "*": "{*}", "·": "$\\cdot$", "×": "$\\times$",
}  # fmt: skip


def spreadsheet_text(name: Hashable) -> str:
    """The name, with an apostrophe if a spreadsheet would read a formula, number or date."""
    text = printable(name)
    risky = re.match(r"\s*[-=+@＝＋－＠'.\d]|(true|false)$", text, re.IGNORECASE)
    return f"'{text}" if risky and not re.fullmatch(r"0|-?[1-9]\d{0,10}", text) else text


def heading(solution: Solution) -> str:
    """One line that names the environment, the gamma, the algorithm and the step."""
    method = str(solution.method).replace(" · ", ", ")
    env = solution.env
    name = f"{env.name} (an approximation)" if env.approximation else env.name
    return ", ".join([name, f"gamma {solution.gamma:g}", method, *_place_in_run(solution)])


def _place_in_run(solution: Solution) -> Iterator[str]:
    """Words that tell a step from all others of its run."""
    if not (step := solution.step):
        return
    if has_rounds(solution):
        yield f"round {step.round}"
    if step.kind in ("start", "sweep") or step.sweep:
        yield f"sweep {step.sweep}"
    if step.kind == "solve":
        yield "evaluated" if has_rounds(solution) else "solved"
    elif step.kind == "improve":
        yield "improved"


def _tables(solution: Solution, every: bool) -> Iterator[tuple[str, Table]]:
    """The values and best actions come last, because `check` judges the last tables of a file."""
    env = solution.env
    if every and solution.step and (policy := new_policy(solution)):
        actions = zip(env.mdp.states, policy_words(solution, policy), strict=True)
        title = "first policy" if solution.step.kind == "start" else "new policy"
        yield title, [["state", "policy"], *([str(state), words] for state, words in actions)]
    if solution.long_run is not None:
        shares = zip(env.mdp.states, solution.long_run.tolist(), strict=True)
        rows = [[str(state), f"{share:.6f}"] for state, share in shares]
        yield "long-run shares", [["state", "share of time"], *rows]
    for title, table in view_for(env).tables(solution):
        is_relative = solution.method.average and not title.startswith("best actions")
        yield f"relative {title}" if is_relative else title, table


def _remarks(solution: Solution) -> Iterator[str]:
    """Sentences that stand before the tables."""
    if solution.approximation:
        yield f"This model is {approximation_words(solution.env)}."
    if solution.gain is not None:
        yield f"The gain is {gain_words(solution.env, solution.gain)}."


def _markdown_text(cell: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$!#]|(?<=\w):(?=//)", r"\\\g<0>", printable(cell))


def _markdown(title: str, table: Table) -> str:
    rows = ["| " + " | ".join(map(_markdown_text, row)) + " |" for row in table]
    return "\n".join(
        [
            f"**{_markdown_text(title)}**",
            "",
            rows[0],
            "|" + " ---: |" * len(table[0]),
            *rows[1:],
            "",
            "",
        ]
    )


def _latex_text(cell: str) -> str:
    negative = re.fullmatch(r"-[\d.]+", cell)
    return f"${cell}$" if negative else printable(cell).translate(str.maketrans(TEX))


def _latex(title: str, table: Table) -> str:
    rows = [" & ".join(map(_latex_text, row)) + r" \\" for row in table]
    begin = f"\\begin{{tabular}}{{r|{'r' * (len(table[0]) - 1)}}}"
    return "\n".join(
        [_latex_text(title), "", begin, rows[0], r"\hline", *rows[1:], r"\end{tabular}", "", ""]
    )


def _document(
    render: Callable[[str, Table], str], text: Callable[[str], str]
) -> Callable[[IO[bytes], Iterable[Solution], bool], None]:
    def write(stream: IO[bytes], results: Iterable[Solution], every: bool) -> None:
        for solution in results:
            if solution.env.mdp.n_states > MAX_DOCUMENT_CELLS:
                raise InputError(
                    f"a table for reading holds at most {MAX_DOCUMENT_CELLS:,} states. Use .csv."
                )
            for remark in _remarks(solution):
                stream.write(f"{text(remark)}\n\n".encode())
            for title, table in _tables(solution, every):
                stream.write(render(f"{heading(solution)}: {title}", table).encode())

    return write


write_markdown = _document(_markdown, _markdown_text)
write_latex = _document(_latex, _latex_text)
