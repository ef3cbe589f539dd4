"""Answer keys, against arithmetic that is done here in other ways."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROBOT = """
gamma: 0.5
states:
  high:
    search: [{to: high, p: 0.75, UNIT: 4}, {to: low, p: 0.25, UNIT: 4}]
    wait: {to: high, UNIT: 1}
  low:
    search: [{to: low, p: 0.5, UNIT: 4}, {to: high, p: 0.5, UNIT: -3}]
    wait: {to: low, UNIT: 1}
"""
NAME = r"a_b 5% &#{x} \y ^~ $ é北α"


def key(cli, *words, out="key.md"):
    assert cli("export", *words, "--worked", "--out", out).status == 0
    text = Path(out).read_text("utf-8")
    return re.sub(r"\\(.)", r"\1", text) if out.endswith(".md") else text


def robot(unit="reward"):
    Path("robot.yaml").write_text(ROBOT.replace("UNIT", unit))
    return "robot.yaml"


def test_two_sweeps_are_those_worked_by_hand(cli):
    first, second = key(cli, robot(), "--sweeps", 2).split("## Sweep ")[1:]
    assert "V = max(0.500, 1.000) = 1.000, by wait" in first
    assert (
        "Q(search) = 0.75 × (4 + 0.5 × 4.000) [high] + 0.25 × (4 + 0.5 × 1.000) [low] = 5.625"
        in second
    )
    assert "V = max(1.750, 1.500) = 1.750, by search" in second


def test_a_key_and_the_tables_each_say_which_action_they_name(cli):
    assert 'after "by" gave the new value' in key(cli, robot(), "--sweeps", 2)
    cli("export", robot(), "--sweeps", 2, "--every-sweep", "--out", "all.md")
    assert Path("all.md").read_text("utf-8").count("greedy in the values shown") == 1


def test_a_sweep_in_place_reads_the_new_values(cli):
    text = key(cli, robot(), "--sweeps", 1, "--update", "in-place")
    assert "0.5 × (-3 + 0.5 × 4.000) [high]" in text and "V = max(1.500, 1.000)" in text


def test_costs_are_minimised(cli):
    assert "V = min(0.500, 1.000) = 0.500, by search" in key(cli, robot("cost"), "--sweeps", 1)


def test_policy_iteration_has_each_rounds_policy_evaluation_and_improvement(cli):
    words = "--algorithm", "pi", "--policy", "wait", "--evaluation", "exact"
    rounds = key(cli, robot(), *words).split("## Round ")[1:]
    policies = [([[1, 0], [0, 1]], [1, 1]), ([[0.75, 0.25], [0, 1]], [4, 1])]
    policies.append(([[0.75, 0.25], [0.5, 0.5]], [4, 0.5]))
    for text, (P, rewards) in zip(rounds, policies, strict=True):
        high, low = np.linalg.solve(np.eye(2) - 0.5 * np.array(P), rewards)
        assert f"| high | {high:.3f} |\n| low | {low:.3f} |" in text
    equation = "V(low) = 0.5 × (4 + 0.5 × V(low)) + 0.5 × (-3 + 0.5 × V(high))"
    assert "V(high) = 1 + 0.5 × V(high)" in rounds[0] and equation in rounds[2]
    assert "| high | wait |\n| low | wait |" in rounds[0]
    assert re.findall(r": (keep|switch to) (\w+)", "".join(rounds)) == [
        *[("switch to", "search"), ("keep", "wait")],
        *[("keep", "search"), ("switch to", "search")],
        *[("keep", "search"), ("keep", "search")],
    ]


@pytest.mark.parametrize(
    "words",
    [
        "four-by-three --sweeps 3 --update in-place",
        "small-gridworld --policy uniform --sweeps 3",
        "FrozenLake-v1 --algorithm pi --evaluation 2 --sweeps 5",
        "student --algorithm prioritized-sweeping",
        "inventory --horizon 3",
        "inventory --average --sweeps 3",
    ],
)
def test_every_printed_sum_adds_up(cli, words):
    text = key(cli, *words.split())
    sums = re.findall(r"(?m)^- (?:Q\(.*?\)|V) = ([^Q].*) = (-?[\d.e-]+)", text)
    assert len(sums) > 10 and "stored" not in text
    for written, result in sums:
        plain = re.sub(r" \[.*?\]|, episode ends|, then| \([a-z].*?\)", "", written)
        plain = re.sub(r"max\((.*?)\)", r"max([\1])", plain).replace("×", "*").replace("−", "-")
        assert eval(plain) == pytest.approx(float(result), abs=2e-3), written


def named(cli):
    Path("m.yaml").write_text(
        f"states: {{'{NAME}': {{'{NAME}': {{to: end, reward: -1}}}}, end: {{}}}}", "utf-8"
    )
    return key(cli, "m.yaml", "--algorithm", "pi", out="key.tex")


def test_names_stay_text_in_latex(cli):
    text = named(cli)
    assert r"a\_b 5\% \&\#\{x\} \textbackslash{}y \textasciicircum{}\textasciitilde{} \$" in text
    assert r"\fallback{北}{5317}" in text and text.endswith("\\end{document}\n")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="no TeX is installed")
def test_the_latex_compiles(cli):
    named(cli)
    subprocess.run(["pdflatex", "-interaction=batchmode", "key.tex"], check=True, timeout=60)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("FrozenLake8x8-v1 --out k.md", "at most 50,000 terms, and this run passes that after"),
        ("car-rental --sweeps 1 --out k.md", "Choose a smaller model"),
        ("corner-grid --out k.csv", ".md or .tex"),
        ("corner-grid --algorithm auto --out k.md", "no steps"),
        ("corner-grid --algorithm sarsa --out k.md", "no sweeps"),
        ("corner-grid --every-sweep --out k.md", "only one of"),
    ],
)
def test_a_key_that_cannot_be_written_leaves_no_file(cli, tmp_path, words, cause):
    result = cli("export", *words.split(), "--worked")
    assert result.status == 2 and cause in result.err and not list(tmp_path.iterdir())
