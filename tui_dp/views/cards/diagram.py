"""A state's backup as a tree: its actions, and under each action its outcomes."""

import numpy as np

from ...base.text import brief, counted, number
from ...model.environment import Environment
from ...scene.actions import Branch, Term, likeliest_first, ranked
from ...scene.moves import latest_update, target_sum, update_sum
from ...scene.scene import Scene
from ...scene.words import nouns, percent, state_name
from ..canvas import Canvas, shortened, spread
from ..palette import ACCENT, BOLD, FAINT, GOOD, MUTED, TEXT

FRAME_COLUMNS, FRAME_ROWS = 4, 2
NUMBER = 8  # the columns that a number may take
FIXED_COLUMNS = 42  # all of a row but the names of the action and of the next state
LONGEST_NAME = 20
LONGEST_BRANCH = 16  # the spare columns that go to the line from an action to its outcomes


class Names:
    """The names of a small model's states and actions."""

    def __init__(self, env: Environment) -> None:
        self._states = tuple(state_name(env, state) for state in range(env.mdp.n_states))
        self._actions = tuple(map(str, env.mdp.actions))
        self.state_width = max(len(spread(name)) for name in self._states)
        self.action_width = max((len(spread(name)) for name in self._actions), default=0)

    def state(self, state: int, width: int) -> str:
        """The state's name in at most `width` columns, unlike that of any other state."""
        return shortened(self._states, width)[state]

    def action(self, action: int, width: int) -> str:
        """The action's name in at most `width` columns, unlike that of any other action."""
        return shortened(self._actions, width)[action]


def short_percent(chance: float) -> str:
    """A chance as a percentage, with no needless decimal."""
    return percent(chance).replace(".0%", "%")


def diagram_size(env: Environment, names: Names) -> tuple[int, int]:
    """The width and the height that the largest diagram of this environment needs."""
    table = env.mdp.table
    outcomes = int(np.diff(table.first_outcome[table.first_choice]).max())
    action, state = _name_widths(names, room=2 * LONGEST_NAME)
    return FRAME_COLUMNS + FIXED_COLUMNS + action + state, FRAME_ROWS + 1 + max(outcomes, 1)


def draw_diagram(
    scene: Scene, names: Names, state: int, branches: list[Branch], width: int, height: int
) -> Canvas:
    """Draw the tree in a frame. If room is short, the outcomes of the lesser actions go first."""
    tree = _Tree(scene, names, Canvas(width - FRAME_COLUMNS, height - FRAME_ROWS))
    name = names.state(state, max(width - 30, LONGEST_NAME // 2))
    if scene.env.mdp.absorbing[state]:
        tree.canvas.write(0, 0, "The episode is over here.", MUTED)
    else:
        tree.draw(branches)
    note = f"Q = sum of chance × ({nouns(scene.env).reward} + {scene.gamma:g} × value)"
    if scene.gain is not None:
        words = nouns(scene.env)
        note = f"Q = sum of chance × ({words.reward} + value) − {words.gain} {brief(scene.gain)}"
    if not scene.stationary:
        note = "these values are for one step fewer than the cards'"
    if scene.learnt is not None:
        note = "Q is learnt from moves, without these chances"
    if update := latest_update(scene, state):
        whose = "V" if scene.learnt is None else f"Q({scene.env.mdp.actions[update.action]})"
        note = f"{whose} = {update_sum(scene, update, target_sum(scene, update))}"
    if len(note) + 6 > width or scene.env.mdp.absorbing[state]:
        note = ""
    return tree.canvas.framed(width, height, 2, f"one step on from {name}", note)


def _name_widths(names: Names, room: int) -> tuple[int, int]:
    """The columns for an action's name and for a state's, when they share so many."""
    action = min(max(names.action_width, len("action")), LONGEST_NAME)
    state = min(max(names.state_width, len("next")), LONGEST_NAME)
    action = min(action, max(room - state, room // 2))
    return action, min(state, room - action)


def _rows_for(outcomes: list[int], room: int) -> list[int]:
    """How many rows each action gets, given how many outcomes it has. Earlier ones come first."""
    rows, spare = [], room - len(outcomes)
    for count in outcomes:
        extra = min(count - 1, spare)
        rows.append(1 + extra)
        spare -= extra
    return rows


class _Tree:
    """The inside of a diagram, with its columns."""

    def __init__(self, scene: Scene, names: Names, canvas: Canvas) -> None:
        self.scene, self.names, self.canvas = scene, names, canvas
        room = canvas.width - FIXED_COLUMNS
        self.action_width, self.state_width = _name_widths(names, room)
        stretch = min(room - self.action_width - self.state_width, LONGEST_BRANCH)
        self.q_at = 3 + self.action_width + 1
        self.fork_at = self.q_at + NUMBER + 2 + stretch
        self.chance_at = self.fork_at + 2
        self.reward_at = self.chance_at + 7
        self.next_at = self.reward_at + NUMBER + 2
        self.value_at = self.next_at + self.state_width + 1

    def draw(self, branches: list[Branch]) -> None:
        """Draw the headings, and under them the actions in the model's order."""
        canvas, mdp = self.canvas, self.scene.env.mdp
        canvas.line(0, 0, [("┬", ACCENT, BOLD), ("  action", MUTED)])
        for x, heading in (
            (self.q_at, "Q".rjust(NUMBER)),
            (self.chance_at, "chance"),
            (self.reward_at, nouns(self.scene.env).reward.rjust(NUMBER)),
            (self.next_at, "next"),
            (self.value_at, "value".rjust(NUMBER)),
        ):
            canvas.write(0, x, heading, MUTED)
        room = canvas.height - 1
        kept = ranked(mdp, branches)
        # The first action keeps a few of its outcomes, even at the cost of the other actions.
        first_rows = min(len(mdp.outcomes(kept[0].choice)), 3)
        if first_rows + len(kept) - 1 > room and len(kept) > 2:
            room -= 1
            kept = kept[: max(room - first_rows + 1, 1)]
        outcomes = {branch: likeliest_first(self.scene, branch.choice) for branch in kept}
        counts = _rows_for([len(each) for each in outcomes.values()], room)
        y, hidden = 1, len(branches) - len(kept)
        for branch, rows in sorted(zip(kept, counts, strict=True)):
            is_last = branch == max(kept) and not hidden
            self._draw_action(y, branch, rows, is_last)
            self._draw_outcomes(y, branch, rows, outcomes[branch])
            y += rows
        if hidden:
            canvas.write(y, 0, f"╰─ {counted(hidden, 'more action')}", MUTED)

    def _draw_action(self, y: int, branch: Branch, rows: int, is_last: bool) -> None:
        canvas = self.canvas
        look = (GOOD, BOLD) if branch.shown else (TEXT, 0)
        canvas.write(y, 0, "╰─" if is_last else "├─", MUTED)
        if branch.shown:
            canvas.write(y, 1, "★", *look)
        if not is_last:
            for row in range(1, rows):
                canvas.write(y + row, 0, "│", MUTED)
        canvas.write(y, 3, self.names.action(branch.action, self.action_width), *look)
        x = canvas.write(y, self.q_at, number(branch.q, NUMBER).rjust(NUMBER), *look)
        canvas.write(y, x + 1, "─" * (self.fork_at - x - 1), GOOD if branch.shown else FAINT)

    def _draw_outcomes(self, y: int, branch: Branch, rows: int, outcomes: list[Term]) -> None:
        forks = "─" if rows == 1 else "┬" + "├" * (rows - 2) + "╰"
        for row, fork in enumerate(forks):
            self.canvas.write(y + row, self.fork_at, fork, GOOD if branch.shown else FAINT)
            if row == rows - 1 and len(outcomes) > rows:
                words = counted(len(outcomes) - row, "more outcome" if row else "outcome")
                self.canvas.write(y + row, self.chance_at + 1, words, MUTED)
            else:
                self._draw_outcome(y + row, outcomes[row], TEXT if branch.shown else MUTED)

    def _draw_outcome(self, y: int, term: Term, ink: int) -> None:
        outcome, reward = term.outcome, brief(term.outcome.reward)
        if len(reward) >= NUMBER:
            reward = number(outcome.reward, NUMBER - 1)
        if outcome.reward > 0:
            reward = nouns(self.scene.env).plus + reward
        value = number(term.value, NUMBER)
        if outcome.ends:  # Under the average, an end has a relative value of its own.
            value = f"end {number(term.value, NUMBER - 4)}" if term.value else "ends"
        for x, text in (
            (self.chance_at, short_percent(outcome.probability).rjust(6)),
            (self.reward_at, reward.rjust(NUMBER)),
            (self.next_at, self.names.state(outcome.state, self.state_width)),
            (self.value_at, value.rjust(NUMBER)),
        ):
            self.canvas.write(y, x, text, ink)
