"""Results as tables in Markdown and LaTeX."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import IO

from ..base.errors import InputError
from ..base.text import number, printable
from ..model.environment import Environment
from ..model.layout import MOVES, Grid
from ..results.solution import Solution
from ..scene.pictures import listing_order
from ..scene.words import approximation_words, gain_words, nouns, state_name
from .markup import Latex, Markdown, Markup, TextRows
from .record import has_rounds, new_policy, policy_words

MAX_DOCUMENT_CELLS = 100_000
PAGE_WIDTH = 100  # characters, about, in a row of a table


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
        yield f"{solution.method.definition.unit} {step.sweep}"
    if step.kind == "solve":
        yield "evaluated" if has_rounds(solution) else "solved"
    elif step.kind == "improve":
        yield "improved"


def _tables(solution: Solution, every: bool) -> Iterator[tuple[str, TextRows]]:
    """The values and best actions come last, because `check` judges the last tables of a file."""
    env = solution.env
    if every and solution.step and (policy := new_policy(solution)):
        actions = zip(env.mdp.states, policy_words(env.mdp, policy), strict=True)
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
    env = solution.env
    values = [number(value, 12) for value in solution.values.tolist()]
    glyphs = [grid.glyph(action) for action in env.mdp.actions]
    joiner = "" if all(glyph in MOVES for glyph in glyphs) else " "
    arrows = [joiner.join(glyphs[action] for action in best) for best in solution.best_actions]
    for state in range(env.mdp.n_states):
        if (tile := grid.tile(state)).kind != "floor":
            arrows[state] = tile.name
            if not env.pays_on_leaving[state]:
                values[state] = tile.name
    both = _layers(env, grid, name, values), _layers(env, grid, "best actions", arrows)
    for pair in zip(*both, strict=True):
        yield from pair


def _layers(
    env: Environment, grid: Grid, title: str, texts: list[str]
) -> Iterator[tuple[str, TextRows]]:
    """A table for each layer, with a text for each state."""
    (row_labels, column_labels), empty_cell = _labels(grid), "" if grid.axes else "#"
    for layer in sorted(range(len(grid.cells)), key=lambda layer: layer != env.first_layer):
        table = [["", *column_labels]]
        for label, row in zip(row_labels, grid.cells[layer].tolist(), strict=True):
            table.append([label, *(texts[s] if s >= 0 else empty_cell for s in row)])
        yield f"{title}, {grid.layers[layer]}" if grid.layers else title, table


def state_tables(
    env: Environment, title: str, column: str, texts: list[str]
) -> Iterable[tuple[str, TextRows]]:
    """A text for each state: on the grid if that fits on a page, and else in a list."""
    if env.grid and env.grid.shape[1] * (max(map(len, texts)) + 2) <= PAGE_WIDTH:
        return _layers(env, env.grid, title, texts)
    rows = ([state_name(env, state), texts[state]] for state in listing_order(env.mdp))
    return [(title, [["state", column], *rows])]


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


def _remarks(solution: Solution, is_first: bool) -> Iterator[str]:
    """Sentences that stand before the tables."""
    looks_ahead = solution.problem.criterion.stationary and solution.learnt is None
    if is_first and looks_ahead and solution.step and not solution.converged:
        yield (
            "The best actions are greedy in the values shown with them, so they need not be the "
            "actions that gave those values."
        )
    if solution.approximation:
        yield f"This model is {approximation_words(solution.env)}."
    if solution.gain is not None:
        yield f"The gain is {gain_words(solution.env, solution.gain)}."


def _document(markup: Markup) -> Callable[[IO[bytes], Iterable[Solution], bool], None]:
    def write(stream: IO[bytes], results: Iterable[Solution], every: bool) -> None:
        for place, solution in enumerate(results):
            if solution.env.mdp.n_states > MAX_DOCUMENT_CELLS:
                raise InputError(
                    f"a table for reading holds at most {MAX_DOCUMENT_CELLS:,} states. Use .csv."
                )
            for remark in _remarks(solution, is_first=not place):
                stream.write(markup.paragraph(remark).encode())
            for title, table in _tables(solution, every):
                stream.write(markup.table(f"{heading(solution)}: {title}", table).encode())

    return write


write_markdown = _document(Markdown())
write_latex = _document(Latex("tabular"))
