"""Figures as files, from the command and from the app."""

import io
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from PIL import Image, ImageOps
from user import using

import tui_dp
from tui_dp.export import animation
from tui_dp.figures.film import Frame, write_gif
from tui_dp.figures.sheet import blank_axis, house_style, plot, plotter_for, saved
from tui_dp.scene.display import Display
from tui_dp.scene.titles import result_title


def svg_texts(path):
    texts = ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")
    return ["".join(text.itertext()) for text in texts]


@pytest.mark.parametrize("figure", ["board", "convergence"])
@pytest.mark.parametrize(
    ("suffix", "start"), [(".png", b"\x89PNG"), (".PDF", b"%PDF"), (".svg", b"<?xml")]
)
def test_the_suffix_picks_the_format(cli, figure, suffix, start):
    assert cli("export", "sealed-cellar", "--figure", figure, "--out", f"f{suffix}").status == 0
    assert Path(f"f{suffix}").read_bytes().startswith(start)


def test_a_file_is_the_same_whatever_the_matplotlibrc_says(cli):
    Path("m.yaml").write_text('states: {"$1 or $2": {go: {to: end, reward: 1}}, end: {}}')
    cli("export", "m.yaml", "--out", "plain.svg")
    with matplotlib.rc_context({"text.usetex": True, "svg.fonttype": "path", "font.size": 30}):
        cli("export", "m.yaml", "--out", "styled.svg")
        assert matplotlib.rcParams["font.size"] == 30
    assert Path("plain.svg").read_bytes() == Path("styled.svg").read_bytes()
    assert "$1 or $2" in svg_texts("styled.svg")


def test_the_convergence_plot_marks_an_error_of_zero_and_the_optimal_policy(cli):
    cli("export", "corner-grid", "--figure", "convergence", "--out", "c.svg")
    # The farthest cell is six moves from the goal.
    assert {"exactly 0", "sweep", "policy optimal from sweep 6"} <= set(svg_texts("c.svg"))


def test_a_gif_has_a_frame_for_each_sweep_and_each_move(cli):
    assert cli("export", "corner-grid", "--out", "run.gif").status == 0
    with Image.open("run.gif") as gif:
        assert gif.n_frames == (1 + 7) + (1 + 6)  # The seventh sweep changes nothing.


@pytest.mark.parametrize("name", ["four-by-three", "gambler", "student", "Taxi-v4"])
def test_a_frame_that_is_pasted_together_looks_like_one_that_is_drawn_whole(name):
    last = Display.of(tui_dp.solve(name))
    first = Display.of(tui_dp.solve(name, sweeps=1))
    a, b = np.flatnonzero(last.env.acting)[[0, -1]].tolist()
    displays = first, replace(last, agent=a), replace(last, trail=[a], agent=b)
    stream = io.BytesIO()
    write_gif(stream, [Frame(each, result_title(each.scene), 1) for each in displays])
    with Image.open(stream) as gif, house_style("gif"):
        for index, display in enumerate(displays):
            gif.seek(index)
            figure, ax = blank_axis(plotter_for(last.env).size())
            figure.set_layout_engine("tight")  # so that `plot` leaves the axis where it is
            plot(display, ax)
            figure.set_layout_engine("none")
            pasted, whole = inked(gif), inked(Image.open(io.BytesIO(saved(figure, "png", 100))))
            assert pasted.size == pytest.approx(whole.size, abs=3)
            blurred = (np.array(each.resize((40, 40)), int) for each in (pasted, whole))
            assert np.abs(np.subtract(*blurred)).max() < 40
            assert pink(pasted) == pytest.approx(pink(whole), rel=0.2)


def pink(image):
    """How many pixels have the agent's colour."""
    return (np.abs(np.array(image, int) - (214, 21, 127)).max(axis=2) < 30).sum()


def inked(image):
    image = image.convert("RGB")
    return image.crop(ImageOps.invert(image).getbbox())


def test_a_gif_of_policy_iteration_begins_with_the_first_policy(cli, monkeypatch):
    frames = []
    monkeypatch.setattr(animation, "write_gif", lambda stream, given: frames.extend(given))
    Path("m.yaml").write_text(
        "states: {a: {slow: {to: b, reward: 1}, fast: {to: b, reward: 5}}, b: {}}"
    )
    cli("export", "m.yaml", "--algorithm", "policy-iteration", "--policy", "slow", "--out", "r.gif")
    first, last = (frames[at].display.scene.actions.actions_at(0) for at in (0, -1))
    assert (first, last) == ([0], [1])


def test_a_long_run_and_an_endless_rollout_make_a_short_gif(cli, monkeypatch):
    monkeypatch.setattr(animation, "RUN_FRAMES", 4)
    monkeypatch.setattr(animation, "ROLLOUT_FRAMES", 3)
    assert cli("export", "teleport-gridworld", "--out", "run.gif").status == 0
    with Image.open("run.gif") as gif:
        assert gif.n_frames == 7


@pytest.mark.parametrize(
    "words",
    [
        "--figure convergence --out f.csv",
        "--figure convergence --out f.gif",
        "--figure board --model --out f.png",
        "--every-sweep --out f.png",
        "--every-sweep --out f.gif",
        "--algorithm auto --out f.gif",
        "--algorithm auto --figure convergence --out f.pdf",
    ],
)
def test_a_figure_that_cannot_be_made_leaves_no_file(cli, tmp_path, words):
    assert cli("export", "corner-grid", *words.split()).status == 2
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("out", "unused"), [("f.csv", "matplotlib"), ("f.png", "matplotlib.pyplot")]
)
def test_matplotlib_is_imported_only_for_figures_and_pyplot_never(out, unused):
    words = ["-X", "importtime", "-m", "tui_dp", "export", "corner-grid", "--out", out]
    done = subprocess.run([sys.executable, *words], capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported and unused not in imported


async def test_the_app_writes_the_present_step_and_both_runs_of_a_comparison():
    async with using("corner-grid") as user:
        await user.press("space space x")
        assert "convergence" in await user.type("board.svg")
        assert "wrote board.svg" in await user.press("enter")
        await user.press("c enter x")
        await user.type("runs.svg")
        assert "wrote runs.svg" in await user.press("down enter")
    assert "-1.900" in svg_texts("board.svg") and "-4.686" not in svg_texts("board.svg")
    assert {"backups done", "value iteration · sync"} <= set(svg_texts("runs.svg"))


async def test_the_app_writes_a_gif_of_the_whole_run():
    async with using("corner-grid", sweeps=1) as user:
        await user.press("x")
        assert "wrote run.gif" in await user.type("run.gif")
    with Image.open("run.gif") as gif:
        assert gif.n_frames > 2


@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize("suffix", [".png", ".pdf", ".gif"])
def test_names_that_no_font_has_do_not_look_alike(cli, monkeypatch, suffix):
    monkeypatch.setattr("tui_dp.figures.sheet.FALLBACK_FONTS", ())
    for number, name in enumerate("北南"):
        model = f"name: 地\nstates: {{{name}: {{行: {{to: end, reward: 1}}}}, end: {{}}}}"
        Path("m.yaml").write_text(model, "utf-8")
        assert cli("export", "m.yaml", "--out", f"{number}{suffix}").status == 0
    assert Path(f"0{suffix}").read_bytes() != Path(f"1{suffix}").read_bytes()
    cli("export", "m.yaml", "--out", "text.svg")
    assert "南" in svg_texts("text.svg")


def test_a_figure_is_written_whatever_backend_a_notebook_has_named(monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "no-such-backend")
    command = [sys.executable, "-m", "tui_dp", "export", "corner-grid", "--out", "a.png"]
    subprocess.run(command, check=True)
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
