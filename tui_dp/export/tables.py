"""Results as tables in Markdown and LaTeX. Names stay text in each."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import IO

from ..base.errors import InputError
from ..base.text import number, printable
from ..model.layout import MOVES, Grid
from ..results.solution import Solution
from ..scene.words import approximation_words, gain_words, nouns
from .record import has_rounds, new_policy, policy_words

TextRows = list[list[str]]  # The first holds the headings.

MAX_DOCUMENT_CELLS = 100_000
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
    env, method = solution.env, solution.method.title(separator=", ")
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


def _tables(solution: Solution, every: bool) -> Iterator[tuple[str, TextRows]]:
    """The values and best actions come last, because `check` judges the last tables of a file."""
    env = solution.env
    if every and solution.step and (policy := new_policy(solution)):
        actions = zip(env.mdp.states, policy_words(solution, policy), strict=True)
        title = "first policy" if solution.step.kind == "start" else "new policy"
        yield title, [["state", "policy"], *([str(state), words] for state, words in actions)]
    if solution.reported_long_run is not None:
        shares = zip(env.mdp.states, solution.reported_long_run.tolist(), strict=True)
        rows = [[str(state), f"{share:.6f}"] for state, share in shares]
        yield "long-run shares", [["state", "share of time"], *rows]
    values = solution.problem.criterion.qualifier + nouns(env).values
    yield from _on_grid(solution, env.grid, values) if env.grid else _as_list(solution, values)


def _on_grid(solution: Solution, grid: Grid, name: str) -> Iterator[tuple[str, TextRows]]:
    """The values and the best actions of each layer, the start's first. `name` is the values'."""
    env, empty_cell = solution.env, "" if grid.axes else "#"
    row_labels, column_labels = _labels(grid)
    values = [number(value, 12) for value in solution.values.tolist()]
    glyphs = [grid.glyph(action) for action in env.mdp.actions]
    joiner = "" if all(glyph in MOVES for glyph in glyphs) else " "
    arrows = [joiner.join(glyphs[action] for action in best) for best in solution.best_actions]
    for state in range(env.mdp.n_states):
        if (tile := grid.tile(state)).kind != "floor":
            arrows[state] = tile.name
            if not env.pays_on_leaving[state]:
                values[state] = tile.name
    for layer in sorted(range(len(grid.cells)), key=lambda layer: layer != env.first_layer):
        for title, texts in ((name, values), ("best actions", arrows)):
            table = [["", *column_labels]]
            for label, row in zip(row_labels, grid.cells[layer].tolist(), strict=True):
                table.append([label, *(texts[s] if s >= 0 else empty_cell for s in row)])
            yield f"{title}, {grid.layers[layer]}" if grid.layers else title, table


def _labels(grid: Grid) -> list[list[str]]:
    """The names of the rows, and those of the columns."""
    if grid.axes:
        return [list(axis.labels) for axis in grid.axes]
    return [list(map(str, range(count))) for count in grid.shape]


def _as_list(solution: Solution, name: str) -> Iterator[tuple[str, TextRows]]:
    mdp = solution.env.mdp
    rows = [["state", nouns(solution.env).value, "best actions"]]
    columns = mdp.states, solution.values.tolist(), solution.best_actions
    for state, value, best in zip(*columns, strict=True):
        actions = ", ".join(str(mdp.actions[action]) for action in best)
        rows.append([str(state), number(value, 12), actions])
    yield f"{name} and best actions", rows


def _remarks(solution: Solution) -> Iterator[str]:
    """Sentences that stand before the tables."""
    if solution.approximation:
        yield f"This model is {approximation_words(solution.env)}."
    if solution.gain is not None:
        yield f"The gain is {gain_words(solution.env, solution.gain)}."


def _markdown_text(cell: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$!#]|(?<=\w):(?=//)", r"\\\g<0>", printable(cell))


def _markdown(title: str, table: TextRows) -> str:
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


def _latex(title: str, table: TextRows) -> str:
    rows = [" & ".join(map(_latex_text, row)) + r" \\" for row in table]
    begin = f"\\begin{{tabular}}{{r|{'r' * (len(table[0]) - 1)}}}"
    return "\n".join(
        [_latex_text(title), "", begin, rows[0], r"\hline", *rows[1:], r"\end{tabular}", "", ""]
    )


def _document(
    render: Callable[[str, TextRows], str], text: Callable[[str], str]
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
