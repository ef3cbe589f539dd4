"""A YAML model means the same with and without anchors, and its faults keep their lines."""

import gc

import pytest

import tui_dp
from tui_dp import InputError

MODEL = """\
states:
  here:
    go:
      - {to: there, p: 1/4, reward: 8}
      - %s
  there:
"""


def load(tmp_path, outcome):
    path = tmp_path / "model.yaml"
    path.write_text(MODEL % outcome)
    return tui_dp.load(path)


@pytest.mark.parametrize(
    "outcome",
    [
        "{to: here, p: 0.75, reward: 4, ends: Yes}",
        "&stay {to: here, p: 0.75, reward: 4, ends: true}",
        "{<<: {to: here, p: 0.75, reward: 100}, reward: 4, ends: on}",
    ],
)
def test_each_spelling_gives_the_same_value(tmp_path, outcome):
    assert tui_dp.solve(load(tmp_path, outcome), 0.9).values[0] == pytest.approx(8 / 4 + 4 * 3 / 4)


@pytest.mark.parametrize(
    ("outcome", "said"),
    [
        ("{to: here, p: 0.5}", "line 3: state 'here', action 'go': .* add up to 0.75"),
        ("{to: here, p: 1.5}", "line 5: expected a number from 0 to 1"),
        ("{to: here, p: [1]}", "line 5: expected a number, not a list"),
        ("{to: here, p: 0.75, p: 0.75}", "line 5: 'p' is given twice"),
        ("{to: here, p: 0.75, pay: 1}", "line 5: unknown key 'pay'"),
        ("{to: here, p: !!float 0.75}", "line 5: tags such as"),
        ("{to: hear, p: 0.75}", "line 5: there is no state 'hear'"),
        ("{p: 0.75}", "line 5: an outcome needs the key 'to'"),
        ("{to: here, p: 0.75}\n---\nstates:", "expected one YAML document, not 2"),
    ],
)
def test_a_fault_is_named_and_the_garbage_collector_runs_again(tmp_path, outcome, said):
    with pytest.raises(InputError, match=said):
        load(tmp_path, outcome)
    assert gc.isenabled()
