"""`FILE.py:NAME` opens a function or a class that no hook registers."""

import pytest

import tui_dp

SOURCE = """
import gymnasium
import tui_dp

FEE = 1

def toll(price: float = 2.0):
    return tui_dp.MDP.from_table({"road": {"pay": [(1, "road", -price, True)]}})

class Stairs(gymnasium.Env):
    def __init__(self, height=3):
        self.height = height
        self.observation_space = gymnasium.spaces.Discrete(height + 1)
        self.action_space = gymnasium.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        self.at = 0
        return 0, {}

    def step(self, climb):
        self.at += int(climb)
        return self.at, -1.0, self.at == self.height, False, {}

if __name__ == "__main__":
    raise SystemExit("this is not to be run")
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "mine.py").write_text(SOURCE)
    return tmp_path / "mine.py"


def test_the_parameters_of_a_named_function_or_class_are_its_settings(file):
    assert tui_dp.solve(tui_dp.load(f"{file}:toll", price="3")).start_value == pytest.approx(-3)
    stairs = tui_dp.load(f"{file}:Stairs", height="5")
    assert tui_dp.solve(stairs, gamma=1).start_value == pytest.approx(-5)
    assert list(stairs.form) == ["height"]


@pytest.mark.parametrize(
    ("name", "settings", "words"),
    [
        (":tol", {}, "toll"),
        (":FEE", {}, "Name a function or a class"),
        ("", {}, "mine.py:NAME"),
        (":Stairs", {"hight": 2}, "Stairs itself: height"),
    ],
)
def test_a_slip_in_a_name_is_explained(file, name, settings, words):
    with pytest.raises(tui_dp.InputError, match=words):
        tui_dp.load(f"{file}{name}", **settings)
