"""No option is dropped in silence."""

import pytest


@pytest.mark.parametrize(
    "command", ["show", "solve", "rollout", "check", "vary", "export --out a.md", ""]
)
def test_a_second_algorithm_is_refused(cli, command):
    result = cli(*command.split(), "corner-grid", "--algorithm", "vi", "--algorithm=pi")
    cause = "takes one --algorithm" if "export" in command else "--algorithm is given 2 times"
    assert result.status == 2 and cause in result.err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("solve corner-grid --gamma 0.5 --gamma 0.9", "--gamma is given 2 times"),
        ("check corner-grid --values a --values b", "--values is given 2 times"),
        ("solve gambler --set goal=8 --set goal=9", "goal both as '8' and as '9'"),
    ],
)
def test_so_is_any_other_second_value(cli, words, cause):
    result = cli(*words.split())
    assert result.status == 2 and cause in result.err


def test_a_repeat_that_loses_nothing_is_taken(cli):
    assert cli("solve", "gambler", *["--json", "--set", "goal=8"] * 2).status == 0
