"""A model as a table of transitions, which tui-dp opens again."""

import csv
import io
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import IO, Any

import numpy as np

from ..base.errors import InputError
from ..base.progress import report
from ..model.environment import Environment
from .tables import spreadsheet_text

BLOCK = 10_000  # states whose rows are held in memory at once


def write_transitions(stream: IO[bytes], env: Environment, gamma: float, separator: str) -> None:
    """A row for each outcome, and one for each state with no actions.

    Raises InputError if two states or two actions would be spelt alike.
    """
    states, actions = _spelt(env.mdp.states, "states"), _spelt(env.mdp.actions, "actions")
    # What holds for the whole model stands once, in the first row.
    note = env.approximation and _spelt([env.approximation], "notes")[0]
    optional = {"step_limit": env.step_limit, "horizon": env.horizon, "approximation": note}
    rules = {"gamma": gamma} | {name: rule for name, rule in optional.items() if rule}
    amount = "cost" if env.costs else "reward"
    headings = ["state", "action", "next_state", "probability", amount, "ends"]
    headings += ["success"] if env.defines_win else []
    headings += (
        ["start_chance"] if env.starting_values is None else ["start_chance", "initial_value"]
    )
    text = io.TextIOWrapper(stream, "utf-8", newline="")
    if not "".join([*states, *actions, note]).isascii():
        text.write("\ufeff")  # Without this mark, Excel takes the file for a legacy encoding.
    writer = csv.writer(text, delimiter=separator)
    writer.writerow([*headings, *rules])
    rows, blanks = _rows(env, states, actions), [""] * len(rules)
    writer.writerow([*next(rows), *rules.values()])
    writer.writerows([*row, *blanks] for row in rows)
    text.detach()


def _spelt(names: Sequence[Hashable], kind: str) -> list[str]:
    texts = [spreadsheet_text(name) for name in names]
    # An apostrophe also keeps a name from being taken for a comment, or for a missing one.
    texts = [t if t[:1].isalnum() or t[:1] in ("'", "(", "-") else f"'{t}" for t in texts]
    texts = [f"'{text}" if text.lower() in ("nan", "n/a") else text for text in texts]
    for text, count in Counter(map(str.strip, texts)).most_common(1):
        if count > 1:
            raise InputError(f"two {kind} are both spelt {text}. Export this model as .json.")
    return texts


def _rows(env: Environment, states: list[str], actions: list[str]) -> Iterator[list[Any]]:
    mdp, table = env.mdp, env.mdp.table
    first_outcome = table.first_outcome[table.first_choice].astype(int)  # of each state
    won = np.zeros(mdp.n_outcomes, bool)
    won[env.successes if env.defines_win else []] = True
    for first in range(0, mdp.n_states, BLOCK):
        report("writing the table", first / mdp.n_states)
        block = range(first, min(first + BLOCK, mdp.n_states))
        outcomes = np.arange(first_outcome[block.start], first_outcome[block.stop])
        columns = [
            [actions[action] for action in mdp.action[mdp.choice_of(outcomes)].tolist()],
            [states[state] for state in mdp.target[outcomes].tolist()],
            table.probability[outcomes].tolist(),
            mdp.for_user(mdp.rewards(outcomes)).tolist(),
            (table.successor[outcomes] == mdp.n_states).astype(int).tolist(),
            won[outcomes].astype(int).tolist(),
        ]
        width = len(columns) if env.defines_win else len(columns) - 1
        cells = zip(*columns[:width], strict=True)
        counts = np.diff(first_outcome[block.start : block.stop + 1]).tolist()
        for state, count in zip(block, counts, strict=True):
            # What holds for a state stands once, in its first row.
            own = [env.start_chances[state].item() or ""]
            if env.starting_values is not None:
                own.append(mdp.for_user(env.starting_values[state].item()))
            if not count:
                yield [states[state], *["", "", "", "", 1, 0][:width], *own]
            for _ in range(count):
                yield [states[state], *next(cells), *own]
                own = [""] * len(own)
