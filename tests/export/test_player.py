"""The player, read from the data in its page, and what a notebook is given."""

import base64
import gzip
import json
import re
import sys
from contextlib import closing
from html.parser import HTMLParser
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from user import using

import tui_dp
from tui_dp.base.text import number
from tui_dp.export import player
from tui_dp.export.files import export_run
from tui_dp.export.player import frames
from tui_dp.export.player.page import Numbering, written
from tui_dp.export.player.painter import Painter
from tui_dp.export.runs import stepped_run, thinned
from tui_dp.homework import judge_for
from tui_dp.session.explain import explain, look_ahead
from tui_dp.session.session import Session
from tui_dp.solvers.method import Method
from tui_dp.views.panel.inspector import MOST_BARS, draw_state

HOSTILE = ["</script><script>alert(1)//", "<img src=x>&amp;\"'", "$title ${data} 北京"]


class Tags(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


class Page:
    def __init__(self, html):
        self.html, self.text = html, Tags(html).text
        self.note = re.search(r'<b id="note">(.*?)</b>', html)[1].replace("&#x27;", "'")
        packed = re.search(r'<script id="data"[^>]*>(.*?)<', html)[1]
        self.data = json.loads(gzip.decompress(base64.b64decode(packed)))
        self.frames, end = list(map(self.unfolded, self.data["frames"])), self.data["end"]
        self.run, self.rollout = self.frames[: end + 1], self.frames[end + 1 :]

    def unfolded(self, frame):
        plain = dict(zip(("where", "line", "detail"), frame.pop("words"), strict=True))
        plain |= {name: frame.pop(name) for name in ("first", "boxes", "layout")}
        return plain | {name: self.data["columns"][place] for name, place in frame.items()}

    def board(self, frame):
        return ["".join(text for text, _ in self.data["rows"][row]) for row in frame["board"]]

    def box(self, frame, state):
        """The text that a click on the state would land on."""
        left, top, right, bottom = dict(self.data["boxes"][frame["boxes"]])[state]
        return "\n".join(line[left:right] for line in self.board(frame)[top:bottom])

    def states(self, frame):
        return [panel["state"] for panel in self.data["layouts"][frame["layout"]]]

    def read(self, frame, state):
        return self.data["sums"][frame["sums"][self.states(frame).index(state)]][1]

    def panel(self, frame, state=None):
        """Its lines, put together as the page's script does."""
        place = self.states(frame).index(frame["first"] if state is None else state)
        layout = self.data["layouts"][frame["layout"]]
        first = sum(len(panel["actions"]) for panel in layout[:place])

        def text(name, index):
            return self.data["texts"][frame[name][index]]

        def filled(parts):
            return "".join(part if isinstance(part, str) else text(*part) for part in parts)

        old, new = text("old", place), text("new", place)
        lines = [layout[place]["title"], f"V {new}" if old == new else f"V {old} → {new}"]
        lines.append(f"{text('headings', 0)} {text('headings', 1)}")
        for choice, label in enumerate(layout[place]["actions"], first):
            tag = self.data["tags"][frame["tags"][choice]]
            lines.append(f"{label} {text('q', choice)} {tag} {text('loss', choice)}")
        for line in self.data["sums"][frame["sums"][place]][0]:
            lines.append(" ".join(filled(parts) for parts, *_ in line))
        return closed_up("\n".join(lines))


def closed_up(text):
    """Without padding, bars and rules."""
    text = re.sub("▆+·*|·{2,}|─+|no episode acts here|, trapped", " ", text)
    return "\n".join(" ".join(line.split()) for line in text.splitlines() if line.strip())


@pytest.fixture
def page_of(tmp_path):
    def page_of(env, algorithm="value-iteration", gamma=None, **options):
        env, path = tui_dp.load(env), tmp_path / "run.html"
        method = Method.of(algorithm, **options).judged()
        export_run(env, stepped_run(env, gamma, method), path, replace=True)
        return Page(path.read_text("utf-8"))

    return page_of


@pytest.fixture
def notebook(monkeypatch):
    """What has been displayed."""
    shown = []
    ipython = SimpleNamespace(get_ipython=lambda: SimpleNamespace(kernel=object()))
    display = SimpleNamespace(display=lambda bundle, raw: shown.append(bundle))
    monkeypatch.setitem(sys.modules, "IPython", ipython)
    monkeypatch.setitem(sys.modules, "IPython.display", display)
    return shown


def chain(states, action="go", reward=1, **options):
    table = {
        state: {action: [(1, following, reward, following == states[-1])]}
        for state, following in pairwise(states)
    }
    return tui_dp.Environment(tui_dp.MDP.from_table(table | {states[-1]: {}}), **options)


def test_the_large_lake_has_every_sweep_is_small_and_needs_no_network(page_of):
    page = page_of("FrozenLake8x8-v1")
    assert len(page.html.encode()) < 5_000_000
    assert not re.search(r"https?:|src=|href=|url\(|@import|fetch", page.html.split("gzip")[0])
    assert not re.search(r"https?:|fetch|import", page.html.split('type="module"')[1])
    sweeps = tui_dp.solve("FrozenLake8x8-v1", algorithm="value-iteration").sweeps
    places = [frame["where"].removesuffix(" · converged") for frame in page.run[1:]]
    assert places == [f"sweep {n}" for n in range(1, sweeps + 1)] and not page.note
    assert "how sweep 41 got" in page.panel(page.run[41], 45)
    # Beside the goal, one slip in three reaches it.
    assert "0.333" in page.box(page.run[1], 62)
    assert "1/3 × (1, episode ends)" in page.panel(page.run[1], 62)
    assert sorted(page.read(page.run[-1], 0)) == [0, 1]  # Going up, it stays or slips right.


def in_place(P, gamma):
    values = [0.0] * len(P)
    for _ in range(12):
        for s in P:
            values[s] = max(
                sum(p * (r + gamma * values[t]) for p, t, r, _ in P[s][a]) for a in P[s]
            )
        yield list(values)


@pytest.mark.parametrize(
    ("name", "algorithm", "options"),
    [
        ("FrozenLake-v1", "value-iteration", {"gamma": 0.9}),
        ("FrozenLake-v1", "value-iteration", {"update": "in-place", "sweeps": 20}),
        ("FrozenLake-v1", "value-iteration", {"horizon": 12}),
        ("FrozenLake-v1", "prioritized-sweeping", {"sweeps": 8}),
        ("FrozenLake-v1", "sarsa", {"training_episodes": 12}),
        ("four-by-three", "q-learning", {"training_episodes": 8, "planning": 2}),
        ("FrozenLake-v1", in_place, {}),
        ("four-by-three", "policy-iteration", {"gamma": 0.5}),
        ("corner-grid", "policy-evaluation", {"policy": "uniform", "sweeps": 12}),
        ("corner-grid", "td", {"policy": "uniform", "training_episodes": 5}),
        ("inventory", "value-iteration", {"sweeps": 12}),
        ("inventory", "value-iteration", {"average": True, "sweeps": 12}),
    ],
)
def test_every_step_has_the_apps_board_and_panels(page_of, name, algorithm, options):
    options = dict(options)
    env, gamma = tui_dp.load(name), options.pop("gamma", None)
    page = page_of(env, algorithm, gamma, **options)
    method = Method.of(algorithm, **options).judged()
    with closing(Session(env, gamma, method, judge_for=judge_for)) as session:
        session.finish()
        painter = Painter(session.timeline().scene)
        assert len(page.run) == session.position + 1
        for index, frame in enumerate(page.run):
            session.go(index)
            scene = session.timeline().scene
            rows = [list(map(tuple, page.data["rows"][row])) for row in frame["board"]]
            assert rows == painter.board(painter.spec(scene)).canvas.runs()
            error = scene.findings and scene.findings.error_here  # It has a panel of its own.
            for state in set(page.states(frame)) - {error and error.state}:
                options, backup = look_ahead(scene, state), explain(scene, state)
                if 0 < len(options) <= MOST_BARS and len(backup.terms) < 24:
                    drawn = draw_state(painter.view, scene, options, backup, 120, 60)
                    assert page.panel(frame, state).partition("\n")[2] == closed_up(drawn.text())
                    assert page.read(frame, state) == list(backup.successors)


def test_numbers_that_are_written_together_look_as_they_do_alone():
    dice = np.random.default_rng(0)
    sizes = 10.0 ** dice.uniform(-6, 12, 3000)
    halves = np.arange(-400, 400) / 2000
    numbers = np.concatenate([sizes, -sizes, halves, dice.random(9000) / 50, [np.inf, -np.inf]])
    texts = Numbering()
    places = written(numbers, 6, texts)
    assert np.array(list(texts))[places].tolist() == [number(each, 6) for each in numbers]


def test_each_state_has_its_own_backup_at_each_sweep(page_of):
    page = page_of(chain("abcd"), gamma=0.5)
    assert "how sweep 2 got 1.500" in page.panel(page.run[2], 0)
    assert "= 1 + 0.5 × 1.500" in page.panel(page.run[3], 0)
    assert "= 1 + 0.5 × 1.000" in page.panel(page.run[3], 1)
    assert "1.750" in page.box(page.run[3], 0) and "1.500" in page.box(page.run[3], 1)
    assert not page.note


def test_costs_are_shown_as_costs(page_of):
    page = page_of(chain("abc", reward=2, costs=True), gamma=1)
    assert "costs to go" in "".join(page.board(page.run[-1]))
    assert "= 2 + 1 × 2.000" in page.panel(page.run[-1])
    assert page.rollout[-1]["line"].endswith("2 steps · total cost 4")


def test_the_taxi_moves_and_takes_the_board_to_its_layer(page_of):
    page = page_of("Taxi-v4")
    boards = ["".join(page.board(frame)) for frame in page.rollout]
    assert len(set(boards)) == len(boards) - 1  # It stands still for the drop-off.
    assert all("● agent" in board for board in boards)
    assert "aboard" not in boards[0] and "aboard" in boards[-1]
    assert "backups of 25 of the 500 states" in page.text


def test_under_a_horizon_the_rollout_shows_the_time_that_is_left(page_of):
    page = page_of("inventory", horizon=3)
    left = [re.search(r"Q with (\d) step", page.panel(each))[1] for each in page.rollout]
    assert left == ["3", "2", "1", "1"]


def test_past_its_limit_it_says_so_and_keeps_the_improvements_of_a_policy(page_of, monkeypatch):
    monkeypatch.setattr(frames, "MOST_STEPS", 40)
    monkeypatch.setattr(frames, "MOST_MOVES", 2)
    page = page_of("four-by-three", "policy-iteration")
    steps = list(tui_dp.steps("four-by-three", algorithm="policy-iteration"))
    assert len(page.run) == 41 and "too long for one page, so it shows 40 of the run's" in page.note
    assert len(page.rollout) == 3 and "2 of the rollout's" in page.note
    shown = [frame for frame in page.run if frame["line"].startswith("the policy changed")]
    assert len(shown) == sum(step.kind == "improve" and step.switched > 0 for step in steps) > 0


def test_a_learner_steps_by_episodes(page_of):
    page = page_of(chain("ab"), "q-learning", training_episodes=3, alpha=0.5)
    assert page.run[2]["where"] == "episode 2"
    assert "= 0.500 + 0.5 × (1.000 − 0.500)" in page.panel(page.run[2])


def test_a_long_table_holds_the_rows_in_sight(page_of):
    page = page_of(chain([f"s{n}" for n in range(300)]), gamma=0.5, sweeps=2)
    assert "s5" in page.box(page.run[2], 5) and "1.500" in page.box(page.run[2], 5)
    assert "of the 300 states" in page.text
    assert len(page.rollout) == 300


def test_a_table_holds_the_rows_around_its_start(page_of):
    env = chain([f"s{n}" for n in range(300)], start="s290")
    page = page_of(env, gamma=0.5, sweeps=1)
    assert "s280" in page.box(page.run[1], 280)
    assert "state s280" in page.panel(page.run[1], 280)


def test_the_first_wrong_backup_of_the_users_function_is_shown(page_of):
    def undiscounted(P, gamma):
        values = [0.0] * len(P)
        for _ in range(30):
            values = [
                max(sum(p * (r + values[t]) for p, t, r, _ in P[s][a]) for a in P[s]) for s in P
            ]
            yield values

    page = page_of("FrozenLake-v1", undiscounted, gamma=0.5)
    assert page.run[2]["line"].startswith("✗ first wrong backup, state 10")
    assert re.search(r"yours +0.1111.*\n.*textbook +0.0555", page.panel(page.run[2]))


def test_a_function_that_fails_ends_its_run_with_the_fault(page_of):
    def failing(P, gamma):
        yield [0.0] * len(P)
        raise KeyError("<oops>")

    page = page_of("FrozenLake-v1", failing)
    assert "<oops>" in page.run[-1]["line"] and not page.rollout


def test_users_text_stays_text(page_of):
    page = page_of(chain([*HOSTILE, "end"], action=HOSTILE[1], name=" ".join(HOSTILE)))
    plain = page_of(chain("abcd"))
    assert Tags(page.html).tags == Tags(plain.html).tags
    assert " ".join(HOSTILE) in page.text
    for state, name in enumerate(HOSTILE):
        assert name in page.panel(page.run[1], state)
    assert "innerHTML" not in page.html


def test_too_long_a_run_is_refused_and_writes_nothing(page_of, monkeypatch, tmp_path):
    monkeypatch.setattr(player, "MAX_STEPS", 3)
    with pytest.raises(tui_dp.InputError, match="over 3 steps"):
        page_of("FrozenLake-v1", sweeps=4)
    with pytest.raises(tui_dp.InputError, match="with --training-episodes"):
        page_of("FrozenLake-v1", "sarsa")
    assert not list(tmp_path.glob("*run.html*"))
    assert len(page_of("FrozenLake-v1", sweeps=3).run) == 4


@pytest.mark.parametrize("most", [6, 7, 24, 201])
def test_thinning_keeps_both_ends_and_repeats_nothing(most):
    for count in (1, most, most + 1, most + 2, 3 * most, 100_001):
        kept = thinned(count, most)
        assert kept == sorted(set(kept)) and len(kept) == min(count, most)
        assert (kept[0], kept[-1]) == (0, count - 1)


def test_a_notebook_gets_the_player_in_a_frame_of_its_own(notebook):
    tui_dp.show(chain("abc", name='"></iframe>&'), gamma=0.5)
    ((tag, attributes),) = Tags(notebook[0]["text/html"]).tags
    assert (tag, attributes["sandbox"]) == ("iframe", "allow-scripts")
    page = Page(attributes["srcdoc"])
    assert '"></iframe>&' in page.text and "V 1.500" in page.panel(page.run[-1])
    with pytest.raises(tui_dp.InputError, match="no picker"):
        tui_dp.show()


def test_a_notebook_shows_verdicts_and_variations_in_words():
    def shown(result):
        return result._repr_mimebundle_(include=None, exclude=None)["text/plain"]

    assert shown(tui_dp.check("FrozenLake-v1", values=[0.5] * 16)).startswith("Wrong")
    assert shown(tui_dp.check_environment("student")).endswith("\n0 faults found.")
    assert "The optimal policy switches" in shown(tui_dp.vary("two-prizes", "gamma", [0.5, 0.9]))


async def test_the_app_exports_a_player(tmp_path):
    async with using("corner-grid") as user:
        await user.press("x")
        await user.type(str(tmp_path / "run.html"))
    assert "converged" in Page((tmp_path / "run.html").read_text("utf-8")).run[-1]["where"]
