"""A learner's update, written out."""

from ...base.text import number
from ...scene.moves import Update, target_sum, update_sum
from ...scene.scene import Scene
from ...scene.words import nouns, state_name
from ..canvas import Canvas, spread
from ..palette import BOLD, FAINT, MUTED, TEXT, UNDERLINE

UPDATE_ROWS = 6  # with the words


def draw_update(scene: Scene, update: Update | None, width: int, height: int) -> Canvas:
    """A heading, the target, and the step towards it. Spare rows say what the numbers are."""
    canvas = Canvas(width, height)
    end = canvas.write(0, 0, _heading(scene, update), TEXT, BOLD)
    canvas.write(0, end + 1, "─" * (width - end - 1), FAINT)
    if not update:
        return canvas
    env, outcome = scene.env, update.outcome
    target = target_sum(scene, update)
    whole = f"= {update_sum(scene, update, target)}"
    if height > 2 or len(_fitted(whole, width)) > width:
        whole = f"= {update_sum(scene, update, number(update.target))}"
    rows = [  # each with the least height at which it is shown
        (5, f"by action {env.mdp.actions[update.action]}", MUTED),
        (6, "  old + α × (target − old)", MUTED),
        (2, whole, TEXT),
        (4, _target_in_words(scene, update), MUTED),
        (3, f"{'= ' if height > 3 else 'target '}{target}", TEXT),
    ]
    shown = [(text, ink) for least_height, text, ink in rows if height >= least_height]
    for y, (text, ink) in enumerate(shown, 1):
        end = canvas.write(y, 0, _fitted(text, width), ink)
    name = state_name(env, outcome.state)
    if height > 2 and end + len(spread(name)) < width:
        canvas.right(len(shown), name, MUTED, UNDERLINE)
    return canvas


def _heading(scene: Scene, update: Update | None) -> str:
    if update:
        source = "planning" if update.planned else f"move {update.move:,}"
        return f"how {source} got {number(update.new, 10)}"
    log = scene.step.moves
    if not log:
        return "no episode yet"
    if scene.cursor is not None:
        return "no update here yet"
    return "no update this episode" if log.is_whole else "too many updates to show"


def _target_in_words(scene: Scene, update: Update) -> str:
    if update.outcome.ends:
        return f"target: the last {nouns(scene.env).reward}"
    ahead = "V" if scene.learnt is None else "min Q" if scene.env.costs else "max Q"
    if update.following is not None:
        ahead = f"Q({scene.env.mdp.actions[update.following]})"
    return f"target: {nouns(scene.env).reward} + γ × {ahead}"


def _fitted(text: str, width: int) -> str:
    """Without the spaces round its signs, if it is too long with them."""
    for sign in "×−+":
        if len(text) > width:
            text = text.replace(f" {sign} ", sign)
    return text
