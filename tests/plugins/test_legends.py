"""The owner of a grid can say what its lines and symbols mean."""

import pytest

import tui_dp
from tui_dp import InputError
from tui_dp.host.registry import Registry


def start_value(env):
    return tui_dp.solve(env).start_value


@pytest.mark.parametrize(
    ("text", "legend", "value"),
    [
        ("K+W\n++Z", "K=start +=floor W=wall Z=goal", -3),
        ("2 5 3\n0 0 0", "0=floor 2=start 3=goal:10 5=trap:-1", 7),
        ("S+.G\n....", "+=floor:0.5", -1.5),
        ("S=:\n  G", "==wall :=cliff space=floor", -3),
        ("S 0 7", "S=start 0=floor 7=exit", 6),
    ],
)
def test_a_legend_gives_each_symbol_its_role_and_reward(opened, text, legend, value):
    env = opened(text, legend=legend)
    assert start_value(env) == pytest.approx(value)
    assert start_value(opened(env.editor.text(".yaml", 1), "m.yaml")) == pytest.approx(value)


@pytest.mark.parametrize(
    ("legend", "words"),
    [("W", "SYMBOL=ROLE"), ("W=wal", "'wall'"), ("W=trap:x", "not a number"), ("W=wall:1", "pay")],
)
def test_a_misspelt_legend_is_refused(opened, legend, words):
    with pytest.raises(InputError, match=words):
        opened("SWG", legend=legend)


def legend_of(tmp_path, text, **settings):
    (tmp_path / "m.txt").write_text(text)
    return Registry().legend_of(tmp_path / "m.txt", settings)


def test_the_legend_of_a_file_has_its_lines_and_symbols(tmp_path):
    legend = legend_of(tmp_path, "My maze\ngamma = 0.5\nS#G\n...")
    assert [line.kind for line in legend.lines] == ["note", "setting", "row", "row"]
    assert legend.settings() == {"lines": "2-4", "legend": ".=floor #=wall G=goal S=start"}


def test_a_model_has_no_legend(tmp_path):
    assert legend_of(tmp_path, "state,action,next,reward\na,go,b,1") is None


def test_a_grid_in_doubt_carries_its_legend(opened):
    with pytest.raises(tui_dp.LegendError) as doubt:
        opened("S?G\n.#.")
    assert [symbol.text for symbol in doubt.value.legend.symbols if symbol.in_doubt].count("?") == 1
