"""The top line: the environment, what is sought and how, and the place in the run."""

import math

from ..base.text import at_most
from ..scene.scene import Scene
from ..scene.words import nouns
from ..views.canvas import Canvas
from ..views.palette import ACCENT, BAD, BOLD, GOOD, MUTED, TEXT

LEAST_NAME_COLUMNS = 16


def draw_header(
    scene: Scene, speed: float | None, ascii_only: bool, width: int, height: int
) -> Canvas:
    """The name and the algorithm are cut where room is short, but never the tags."""
    canvas = Canvas(width, height)
    name, tags = scene.env.name, _tags(scene)
    pace, gain = _pace(speed), _gain(scene, ascii_only)
    ways = _ways_to_say_how(scene, with_gain=bool(gain))
    where = _joined(pace, gain, scene.where)
    if min(len(name), LEAST_NAME_COLUMNS) + len(tags + ways[-1] + where) + 5 > width:
        # The status lines have the gain too.
        where, ways = _joined(pace, scene.where), _ways_to_say_how(scene, with_gain=False)
    end = max(canvas.right(0, f"{where} ", _ink(scene), BOLD), len(tags) + 2)
    how = next((way for way in ways if len(name + tags + way) + 4 <= end), ways[-1])
    # The name and the algorithm get canvases of their own, which cut them off where they must end.
    left = Canvas(end - 1, 1)
    room = left.width - len(tags)
    title = Canvas(max(room - len(how) - 2, min(room, LEAST_NAME_COLUMNS)), 1)
    after_name = min(title.write(0, 1, name, TEXT, BOLD), title.width)
    left.paste(0, 0, title)
    after_tags = left.write(0, after_name, tags, ACCENT, BOLD)
    centred = min((width - len(how)) // 2, left.width - len(how))
    left.write(0, max(after_tags + 2, centred), how, MUTED)
    canvas.paste(0, 0, left)
    return canvas


def _gain(scene: Scene, ascii_only: bool) -> str:
    """The average a step so far, if that is sought and is the same from every state."""
    if scene.gain is None or scene.caveat or scene.cursor is not None:
        return ""
    words, step = f"{nouns(scene.env).gain} {scene.gain:.6g}", scene.step
    sign = "+/-" if ascii_only else "±"  # The usual stand-in, +, would read as a sum.
    if scene.solution:
        return f"{words} {sign} {at_most(scene.solution.error_bound)}"
    if step.kind == "sweep" and not scene.env.mdp.has_ends:
        return f"{words} {sign} {at_most(step.span / 2)}"
    return f"{words} so far"


def _tags(scene: Scene) -> str:
    """What no number on the screen may be read without."""
    tags = " · costs" if scene.env.costs else ""
    return f"{tags} · approximation" if scene.env.approximation else tags


def _ways_to_say_how(scene: Scene, with_gain: bool) -> list[str]:
    """The algorithm and the criterion, the longest way first."""
    method, gamma = scene.method, f"γ {scene.gamma:g}"
    bare = with_gain  # The gain beside it says what is sought.
    titles = [method.title(bare=bare), method.title(brief=True, bare=bare)]
    if not scene.criterion.has_gamma:
        return titles
    return [_joined(title, gamma) for title in filter(None, [*titles, method.criterion_label])]


def _joined(*parts: str) -> str:
    return " · ".join(filter(None, parts))


def _pace(speed: float | None) -> str:
    if speed is None:
        return ""
    return f"▸ {speed:g}/s" if speed < math.inf else "▸ full speed"


def _ink(scene: Scene) -> int:
    step = scene.step
    if step.converged:
        return GOOD
    return BAD if step.stop and step.stop.failed else ACCENT
