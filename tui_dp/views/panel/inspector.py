"""The panel on one state: its actions by the values on the board, and its backup as a sum."""

from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from ...base.arrays import Floats, Mask
from ...base.text import brief, number
from ...scene.actions import Term
from ...scene.scene import Scene
from ...scene.words import nouns, state_name
from ...session.explain import Backup, JudgedAction
from ..canvas import Canvas, Span, clipped, spread
from ..palette import ACCENT, BOLD, FAINT, GOOD, MUTED, TEXT, UNDERLINE
from ..view import View
from .standing import TAGS, bar_lengths, q_heading, tags_of
from .update import UPDATE_ROWS, draw_update

MOST_BARS = 11
SIDE_BY_SIDE = 68  # columns from which a low panel has the sum beside the bars


def rows_wanted(scene: Scene) -> int:
    """The rows that the panel needs.

    It is judged by the start state, so that the panel keeps its size while the selection moves.
    """
    mdp, choices = scene.env.mdp, scene.env.mdp.choices(scene.env.first_state)
    starts = mdp.table.first_outcome[choices.start : choices.stop + 1]
    terms = int(np.diff(starts).max(initial=1))
    if scene.method.definition.takes_policy:
        terms = max(terms, mdp.n_actions)
    if scene.step.learner:
        terms = UPDATE_ROWS - 3
    closing = 2 if scene.criterion.relative else 0
    return 7 + closing + min(mdp.n_actions, MOST_BARS) + min(terms, 8)


def draw_state(
    view: View[Any],
    scene: Scene,
    options: list[JudgedAction],
    backup: Backup,
    width: int,
    height: int,
) -> Canvas:
    """Draw a state's value, a bar for each of its `options`, and the written-out `backup`."""
    canvas = Canvas(width, height)
    if not options:
        canvas.line(0, 0, _value_line(scene, backup.state, width))
        canvas.write(2, 0, "The episode is over here.", MUTED)
        return canvas
    if not scene.criterion.takes_maximum:  # A sum over one action would not give its value.
        return _draw_actions(view, scene, options, backup.state, width, height)
    bars, sums = min(len(options), MOST_BARS), 1 + min(len(backup.terms), 3)
    sums += 3 * bool(scene.step.learner)
    sums += (backup.less is not None) + (backup.half_way_from is not None)
    if width >= SIDE_BY_SIDE and height < 2 + bars + sums:
        half = width // 2
        canvas.paste(0, 0, _draw_actions(view, scene, options, backup.state, half - 2, height))
        canvas.paste(0, half + 1, draw_sum(scene, backup, width - half - 1, height))
        return canvas
    gap = int(height >= 5 + bars + sums)
    rows = min(2 + gap + bars, max(height - sums, min(1 + bars, 5, height - 2), 1))
    canvas.paste(0, 0, _draw_actions(view, scene, options, backup.state, width, rows))
    canvas.paste(rows + gap, 0, draw_sum(scene, backup, width, height - rows - gap))
    return canvas


def _value_line(scene: Scene, state: int, width: int) -> list[Span]:
    """The state's value, after its old one if that differs and both fit."""
    old, new = (number(value, 10) for value in scene.old_and_new(state))
    text = f"{new}, trapped" if scene.is_trapped(state) else new
    with_old = old != new and len(f"V  {old} → {text}") <= width
    change = [(old, TEXT), (" → ", MUTED)] if with_old else []
    return [("V  ", MUTED), *change, (text, ACCENT, BOLD)]


def _draw_actions(
    view: View[Any],
    scene: Scene,
    options: list[JudgedAction],
    state: int,
    width: int,
    height: int,
) -> Canvas:
    """The bars, under as many of the value, an empty row and their heading as there is room for."""
    canvas, loss = Canvas(width, height), nouns(scene.env).loss
    above = max(0, min(height - min(len(options), MOST_BARS), 3))
    if height > 4:
        above = max(above, 2 if height > 6 else 1)
    if above:
        beside = len(q_heading(scene, 0)) + 1 if above == 1 else 0
        end = canvas.line(0, 0, _value_line(scene, state, width - beside))
        remark = "no episode acts here"
        if not scene.env.acting[state] and end + len(remark) < width:
            canvas.right(0, remark, MUTED)
        elif above == 1:  # Without the heading, it is a riddle why the best Q is not V.
            room = width - end - 1
            canvas.right(0, clipped(q_heading(scene, room), room), MUTED)
    if above > 1:
        canvas.write(above - 1, 0, q_heading(scene, width - len(loss) - 1), MUTED)
        canvas.right(above - 1, loss, MUTED)
    canvas.paste(above, 0, _draw_bars(view, scene, options, width, height - above, above))
    return canvas


def _draw_bars(
    view: View[Any],
    scene: Scene,
    options: list[JudgedAction],
    width: int,
    height: int,
    rows_above: int,
) -> Canvas:
    """A row for each action, or for those that matter most. It names what no row above does."""
    canvas, listed = Canvas(width, height), options
    if len(options) > height:
        ranked = sorted(
            options, key=lambda option: (not option.shown, not option.best, option.loss)
        )
        listed = sorted(ranked[: max(height - 1, 1)])
        canvas.write(len(listed), 0, f"and {len(options) - len(listed):,} more", MUTED)
    best = np.array([option.best for option in listed])
    losses = np.where(best, 0.0, [option.loss for option in listed])
    worst = losses[np.isfinite(losses)].max(initial=0.0) or 1.0
    tags = _tags(scene, listed, best, losses, roomy=width >= 36)
    texts = [number(option.q) for option in listed]
    if not rows_above:
        texts = [f"Q {text:>{max(map(len, texts))}}" for text in texts]
    if rows_above < 2:
        tags = [f"{nouns(scene.env).loss} {tag}" if tag[0].isdigit() else tag for tag in tags]
    labels = [view.action_label(option.action) for option in listed]
    numbers_width = max(map(len, texts)) + max(map(len, tags)) + 2
    label_width = _label_width(labels, width - numbers_width)
    x = label_width + max(map(len, texts)) + 2
    room = width - label_width - numbers_width - 1
    lengths = bar_lengths(scene, room, best, losses / worst).tolist()
    for y, (option, length) in enumerate(zip(listed, lengths, strict=True)):
        look = (GOOD, BOLD) if option.shown else (TEXT, 0)
        canvas.write(y, 0, clipped(labels[y], label_width), *look)
        canvas.write(y, x - 1 - len(texts[y]), texts[y], *look)
        if room > 2:
            end = canvas.write(y, x, "▆" * length, GOOD if option.shown else MUTED)
            canvas.write(y, end, "·" * (room - length), FAINT)
        canvas.right(y, tags[y], GOOD if option.shown else TEXT)
    return canvas


def _label_width(labels: list[str], room: int) -> int:
    """Names leave the bars some room, unless that would make two of them look alike."""
    longest = max(len(spread(label)) for label in labels)
    width = min(longest, max(room - 7, 7))
    while width < min(longest, room) and len({clipped(x, width) for x in labels}) < len(labels):
        width += 1
    return width


def _tags(
    scene: Scene, listed: list[JudgedAction], best: Mask, losses: Floats, roomy: bool
) -> list[str]:
    """Each listed action's loss, or the word for what it is."""
    shown, tags = np.array([option.shown for option in listed]), []
    places = tags_of(scene, shown, best, (shown & ~best).any(keepdims=True), losses)
    for option, place, loss in zip(listed, places, losses.tolist(), strict=True):
        tag, amount = TAGS[place], number(loss, 6) if loss > 0 else "tiny"
        with_loss = tag == "policy" and roomy and not option.best
        tags.append(f"{tag} {amount}" if with_loss else tag or amount)
    return tags


@lru_cache(maxsize=1024)  # A model has few different ones, and finding a fraction is slow.
def chance(probability: float) -> str:
    """A probability as text: a fraction such as 1/3 if three decimals would not be exact."""
    near = Fraction(probability).limit_denominator(13)
    exact = near and abs(near - probability) < 1e-12 and 1000 % near.denominator
    return str(near) if exact else brief(probability)


def draw_sum(scene: Scene, backup: Backup, width: int, height: int) -> Canvas:
    """Draw a heading, and a term to a row. Spare rows name the action and a term's parts."""
    if scene.step.learner:
        return draw_update(scene, backup.update, width, height)
    canvas = Canvas(width, height)
    end = canvas.write(0, 0, _sum_heading(scene, backup), TEXT, BOLD)
    canvas.write(0, end + 1, "─" * (width - end - 1), FAINT)
    closing = closing_lines(scene, backup)[: max(height - 2, 0)]
    spare = min(height - 1 - len(closing) - min(len(backup.terms), 3), 2)
    if spare > 0:
        canvas.write(1, 0, _source(scene, backup, width), MUTED)
    if spare > 1:
        parts = _formula(scene, backup, tight=False)
        parts = parts if len(parts) + 2 <= width else _formula(scene, backup, tight=True)
        end = canvas.write(2, 2, parts, MUTED)
        if end + len("state") < width:
            canvas.right(2, "state", MUTED)
    top = 1 + max(spare, 0)
    rows = min(height - top - len(closing), len(backup.terms) + backup.omitted)
    canvas.paste(top, 0, _draw_terms(scene, backup, width, rows))
    for y, (text, meaning) in enumerate(closing, top + rows):
        canvas.line(y, 0, [(text, TEXT), (f" {meaning}", MUTED)])
    return canvas


def closing_lines(scene: Scene, backup: Backup) -> list[tuple[str, str]]:
    """What the average does to the sum, each with its meaning."""
    env, lines = scene.env, []
    if backup.half_way_from is not None:
        lines.append((f"averaged with {number(backup.half_way_from)}", "old V"))
    if backup.less is not None:
        meaning = f"the {nouns(env).gain}"
        if backup.made and backup.half_way_from is None:
            meaning = f"{nouns(env).gain} at state {state_name(env, 0)}"
        elif backup.made:
            meaning = f"keeps state {state_name(env, 0)} at 0"
        lines.append((f"{'+' if backup.less < 0 else '−'} {number(abs(backup.less))}", meaning))
    return lines


def _sum_heading(scene: Scene, backup: Backup) -> str:
    result = number(backup.result, 10)
    if not backup.made:
        return f"a backup would give {result}"
    if backup.order and backup.stored is None:
        return f"textbook gets {result} too"
    if backup.order:
        return f"textbook gets {result} instead"
    if backup.stored is not None:
        return f"backup {result}, stored as {number(backup.stored, 10)}"
    return f"how sweep {scene.step.sweep:,} got {result}"


def _source(scene: Scene, backup: Backup, width: int) -> str:
    """Which action the sum is for, and why that one."""
    if backup.order:
        by = "the policy"
        if len(backup.used) == 1:
            by = f"action {scene.env.mdp.actions[backup.used[0].action]}"
        order = "synchronous" if backup.order == "sync" else backup.order
        return f"{order}, by {by}"
    if len(backup.used) != 1:
        return "by the policy's mix of actions" if width >= 30 else "by the policy's mix"
    name = scene.env.mdp.actions[backup.used[0].action]
    if scene.step.policy:
        return f"by the policy's action, {name}"
    if not backup.made:
        return f"by a best action, {name}"
    return f"by {name}, which was {nouns(scene.env).best}"


def _draw_terms(scene: Scene, backup: Backup, width: int, height: int) -> Canvas:
    """A term to a row, with the state that it read at the right, underlined as on the board."""
    canvas, terms = Canvas(width, height), backup.terms
    count = len(terms) + backup.omitted
    if count > height:
        terms = sorted(terms, key=lambda term: -term.outcome.probability)[: max(height - 1, 1)]
    texts = [term_text(scene, term, tight=False) for term in terms]
    names = [state_name(scene.env, term.outcome.state) for term in terms]
    widest_name = min(max((len(spread(name)) for name in names), default=0), 12)
    if any(len(text) + widest_name + 3 > width for text in texts):
        texts = [term_text(scene, term, tight=True) for term in terms]
    if count > height == 1:
        texts[0] += " + …"
    for y, (text, name) in enumerate(zip(texts, names, strict=True)):
        end = canvas.line(y, 0, [("+ " if y else "= ", MUTED), (text, TEXT)])
        if end + len(spread(name)) < width:
            canvas.right(y, name, MUTED, UNDERLINE)
    if count > len(terms):
        canvas.write(len(terms), 0, f"+ {count - len(terms):,} more terms", MUTED)
    return canvas


def _formula(scene: Scene, backup: Backup, tight: bool) -> str:
    """What each term is made of, in words."""
    times, old = ("×", "old V") if tight else (" × ", "old value")
    discount = f"γ{times}" if scene.criterion.has_gamma else ""
    inner = f"{nouns(scene.env).reward} + {discount}{old if backup.made else 'value'}"
    return f"chance{times}({inner})" if len(backup.terms) > 1 else inner


def term_text(scene: Scene, term: Term, tight: bool) -> str:
    outcome, times = term.outcome, "×" if tight else " × "
    discount = f"{scene.gamma:g}{times}" if scene.criterion.has_gamma else ""
    rest = f" + {discount}{number(term.value)}"
    if outcome.ends and term.value:
        rest += ", ends"
    elif outcome.ends:
        rest = ", ends" if tight else ", episode ends"
    inner = brief(outcome.reward) + rest
    if abs(outcome.probability - 1) < 1e-12:
        return inner
    return f"{chance(outcome.probability)}{times}({inner})"
