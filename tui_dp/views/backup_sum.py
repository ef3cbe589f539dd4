"""A backup written out as a sum. It is the one thing on the screen that looks back."""

from fractions import Fraction

from ..base.text import brief, number
from ..session.explain import Backup, Term
from ..session.snapshot import Snapshot
from .canvas import Canvas, spread
from .nouns import nouns
from .palette import BOLD, FAINT, MUTED, TEXT, UNDERLINE
from .words import state_name


def chance(probability: float) -> str:
    """A probability as text: a fraction such as 1/3 if three decimals would not be exact."""
    near = Fraction(probability).limit_denominator(13)
    exact = near and abs(near - probability) < 1e-12 and 1000 % near.denominator
    return str(near) if exact else brief(probability)


def draw_sum(snapshot: Snapshot, backup: Backup, width: int, height: int) -> Canvas:
    """Draw a heading and a term to a row. Spare rows say whose terms they are, and their parts."""
    canvas = Canvas(width, height)
    end = canvas.write(0, 0, _heading(snapshot, backup), TEXT, BOLD)
    canvas.write(0, end + 1, "─" * (width - end - 1), FAINT)
    closing = _closing_lines(snapshot, backup)[: max(height - 2, 0)]
    spare = min(height - 1 - len(closing) - min(len(backup.terms), 3), 2)
    if spare > 0:
        canvas.write(1, 0, _source(snapshot, backup, width), MUTED)
    if spare > 1:
        discount = "" if snapshot.method.average else "γ × "
        value = "old value" if backup.made else "value"
        parts = f"{nouns(snapshot.env).reward} + {discount}{value}"
        if len(backup.terms) > 1:
            parts = f"chance × ({parts})"
        end = canvas.write(2, 2, parts if len(parts) + 2 <= width else _tight(parts), MUTED)
        if end + len("state") < width:
            canvas.right(2, "state", MUTED)
    top = 1 + max(spare, 0)
    rows = min(height - top - len(closing), len(backup.terms) + backup.omitted)
    canvas.paste(top, 0, _draw_terms(snapshot, backup, width, rows))
    for y, (text, meaning) in enumerate(closing, top + rows):
        canvas.line(y, 0, [(text, TEXT), (f" {meaning}", MUTED)])
    return canvas


def _closing_lines(snapshot: Snapshot, backup: Backup) -> list[tuple[str, str]]:
    """What the average does to the sum, each with its meaning."""
    env, lines = snapshot.env, []
    if backup.half_way_from is not None:
        lines.append((f"averaged with {number(env.mdp.for_user(backup.half_way_from))}", "old V"))
    if backup.less is not None:
        less = env.mdp.for_user(backup.less)
        meaning = f"the {nouns(env).gain}"
        if backup.made and backup.half_way_from is None:
            meaning = f"{nouns(env).gain} at state {state_name(env, 0)}"
        elif backup.made:
            meaning = f"keeps state {state_name(env, 0)} at 0"
        lines.append((f"{'+' if less < 0 else '−'} {number(abs(less))}", meaning))
    return lines


def _heading(snapshot: Snapshot, backup: Backup) -> str:
    mdp = snapshot.env.mdp
    result = number(mdp.for_user(backup.result), 10)
    if not backup.made:
        return f"a backup would give {result}"
    if backup.order and backup.stored is None:
        return f"textbook gets {result} too"
    if backup.order:
        return f"textbook gets {result} instead"
    if backup.stored is not None:
        return f"backup {result}, stored as {number(mdp.for_user(backup.stored), 10)}"
    return f"how sweep {snapshot.step.sweep:,} got {result}"


def _source(snapshot: Snapshot, backup: Backup, width: int) -> str:
    """Which action the sum is for, and why that one."""
    if backup.order:
        by = "the policy"
        if len(backup.used) == 1:
            by = f"action {snapshot.env.mdp.actions[backup.used[0].action]}"
        return f"{backup.order}, by {by}"
    if len(backup.used) != 1:
        return "by the policy's mix of actions" if width >= 30 else "by the policy's mix"
    name = snapshot.env.mdp.actions[backup.used[0].action]
    if snapshot.step.policy:
        return f"by the policy's action, {name}"
    if not backup.made:
        return f"by a best action, {name}"
    return f"by action {name}, a best one then" if width >= 34 else f"by {name}, best then"


def _draw_terms(snapshot: Snapshot, backup: Backup, width: int, height: int) -> Canvas:
    """A term to a row, with the state that it read at the right, underlined as on the board."""
    canvas, terms = Canvas(width, height), backup.terms
    count = len(terms) + backup.omitted
    if count > height:
        terms = sorted(terms, key=lambda term: -term.outcome.probability)[: max(height - 1, 1)]
    texts = [_term_text(snapshot, term) for term in terms]
    names = [state_name(snapshot.env, term.outcome.state) for term in terms]
    widest_name = min(max((len(spread(name)) for name in names), default=0), 12)
    if any(len(text) + widest_name + 3 > width for text in texts):
        texts = [_tight(text) for text in texts]
    if count > height == 1:
        texts[0] += " + …"
    for y, (text, name) in enumerate(zip(texts, names, strict=True)):
        end = canvas.line(y, 0, [("+ " if y else "= ", MUTED), (text, TEXT)])
        if end + len(spread(name)) < width:
            canvas.right(y, name, MUTED, UNDERLINE)
    if count > len(terms):
        canvas.write(len(terms), 0, f"+ {count - len(terms):,} more terms", MUTED)
    return canvas


def _term_text(snapshot: Snapshot, term: Term) -> str:
    mdp, outcome = snapshot.env.mdp, term.outcome
    value = number(mdp.for_user(term.value))
    rest = f" + {value}" if snapshot.method.average else f" + {snapshot.gamma:g} × {value}"
    if outcome.ends:
        rest = f"{rest}, ends" if term.value else ", episode ends"
    inner = brief(mdp.for_user(outcome.reward)) + rest
    if abs(outcome.probability - 1) < 1e-12:
        return inner
    return f"{chance(outcome.probability)} × ({inner})"


def _tight(text: str) -> str:
    return text.replace(" × ", "×").replace("episode ", "").replace("old value", "old V")
