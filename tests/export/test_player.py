"""The player, read from the data in its page, and what a notebook is given."""

import base64
import gzip
import json
import re
import sys
from html.parser import HTMLParser
from itertools import pairwise
from types import SimpleNamespace

import pytest
from user import using

import tui_dp
from tui_dp.export import player
from tui_dp.export.files import export_run
from tui_dp.export.runs import stepped_run, thinned
from tui_dp.solvers.method import Method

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
        packed = re.search(r'<script id="data"[^>]*>(.*?)<', html)[1]
        self.data = json.loads(gzip.decompress(base64.b64decode(packed)))
        self.frames, end = self.data["frames"], self.data["end"]
        self.run, self.rollout = self.frames[: end + 1], self.frames[end + 1 :]

    def shot(self, frame, state=None):
        return frame["shots"][str(frame["first"] if state is None else state)]

    def lines(self, frame, part, state=None):
        rows = self.data["pictures"][self.shot(frame, state)[part]]
        return ["".join(text for text, _ in self.data["rows"][row]) for row in rows]

    def words(self, frame, part, state=None):
        return "\n".join(self.lines(frame, part, state)).replace("\uffff", "")

    def box(self, frame, state):
        """The text that a click on the state would land on."""
        left, top, right, bottom = dict(self.data["layouts"][self.shot(frame)["boxes"]])[state]
        return "\n".join(line[left:right] for line in self.lines(frame, "board")[top:bottom])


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


def test_the_large_lake_is_small_needs_no_network_and_says_what_it_leaves_out(page_of):
    page = page_of("FrozenLake8x8-v1")
    assert len(page.html.encode()) < 5_000_000
    assert not re.search(r"https?:|src=|href=|url\(|@import|fetch", page.html.split("gzip")[0])
    assert not re.search(r"https?:|fetch|import", page.html.split('type="module"')[1])
    sweeps = tui_dp.solve("FrozenLake8x8-v1", algorithm="value-iteration").sweeps
    assert f"It shows {len(page.run) - 1} of the run's {sweeps} steps." in page.text
    assert [frame["where"] for frame in page.run[1:10]] == [f"sweep {n}" for n in range(1, 10)]
    # Beside the goal, one slip in three reaches it.
    assert "0.333" in page.box(page.run[1], 62)
    assert "1/3 × (1, episode ends)" in page.words(page.run[1], "panel", 62)
    selected, *read = page.shot(page.run[-1], 0)["outlined"]
    assert (selected, sorted(read)) == (0, [0, 1])  # Going up, it stays or slips right.


def test_each_state_has_its_own_backup_at_each_sweep(page_of):
    page = page_of(chain("abcd"), gamma=0.5)
    assert "how sweep 2 got 1.500" in page.words(page.run[2], "panel", 0)
    assert "= 1 + 0.5 × 1.500" in page.words(page.run[3], "panel", 0)
    assert "= 1 + 0.5 × 1.000" in page.words(page.run[3], "panel", 1)
    assert "1.750" in page.box(page.run[3], 0) and "1.500" in page.box(page.run[3], 1)
    assert "It shows" not in page.text


def test_costs_are_shown_as_costs(page_of):
    page = page_of(chain("abc", reward=2, costs=True), gamma=1)
    assert "costs to go" in page.words(page.run[-1], "board")
    assert "= 2 + 1 × 2.000" in page.words(page.run[-1], "panel")
    assert page.rollout[-1]["line"].endswith("2 steps · total cost 4")


def test_the_taxi_moves_and_takes_the_board_to_its_layer(page_of):
    page = page_of("Taxi-v4")
    boards = [page.words(frame, "board") for frame in page.rollout]
    assert len(set(boards)) == len(boards) - 1  # It stands still for the drop-off.
    assert all("● agent" in board for board in boards)
    assert "aboard" not in boards[0] and "aboard" in boards[-1]
    assert "backups of 25 of the 500 states" in page.text


def test_under_a_horizon_the_rollout_shows_the_time_that_is_left(page_of):
    page = page_of("inventory", horizon=3)
    left = [re.search(r"Q with (\d) step", page.words(each, "panel"))[1] for each in page.rollout]
    assert left == ["3", "2", "1", "1"]


def test_thinning_keeps_the_improvements_of_a_policy(page_of):
    page = page_of("four-by-three", "policy-iteration")
    steps = list(tui_dp.steps("four-by-three", algorithm="policy-iteration"))
    assert len(page.run) < len(steps)
    shown = [frame for frame in page.run if frame["line"].startswith("the policy changed")]
    assert len(shown) == sum(step.kind == "improve" and step.switched > 0 for step in steps) > 0


def test_a_learner_steps_by_episodes(page_of):
    page = page_of(chain("ab"), "q-learning", training_episodes=3, alpha=0.5)
    assert page.run[2]["where"] == "episode 2"
    assert "= 0.500 + 0.5 × (1.000 − 0.500)" in page.words(page.run[2], "panel")


def test_a_long_table_holds_the_rows_in_sight(page_of):
    page = page_of(chain([f"s{n}" for n in range(300)]), gamma=0.5, sweeps=2)
    assert "s5" in page.box(page.run[2], 5) and "1.500" in page.box(page.run[2], 5)
    assert "of the 300 states" in page.text
    assert "200 of the rollout's 299 moves" in page.text and len(page.rollout) == 201


def test_a_table_holds_the_rows_around_its_start(page_of):
    env = chain([f"s{n}" for n in range(300)], start="s290")
    page = page_of(env, gamma=0.5, sweeps=1)
    assert "s280" in page.box(page.run[1], 280)
    assert "state s280" in page.words(page.run[1], "panel", 280)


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
    assert re.search(r"yours +0.1111.*\n.*textbook +0.0555", page.words(page.run[2], "panel"))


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
        assert name in page.words(page.run[1], "panel", state)
    assert "innerHTML" not in page.html


def test_too_long_a_run_is_refused_and_writes_nothing(page_of, monkeypatch, tmp_path):
    monkeypatch.setattr(player, "MAX_STEPS", 3)
    with pytest.raises(tui_dp.InputError, match="over 3 steps"):
        page_of("FrozenLake-v1", sweeps=4)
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
    assert '"></iframe>&' in page.text and "V  1.500" in page.words(page.run[-1], "panel")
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
