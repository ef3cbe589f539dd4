import enum
import subprocess
import sys
import sysconfig
import threading
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal

import pytest
from conftest import DATA

import tui_dp
from tui_dp import MDP, Environment, Grid, Tile

CORRIDOR = (DATA / "corridor.py").read_text()
HOOK = "import tui_dp\n@tui_dp.hookimpl\ndef register_environments(register):\n    "


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Make a module look like an installed plugin."""
    site = tmp_path / "site"
    site.mkdir()
    monkeypatch.syspath_prepend(site)

    def add(name, source):
        (site / f"{name}.py").write_text(source)
        (info := site / f"{name}-1.2.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {name}\nVersion: 1.2\n")
        (info / "entry_points.txt").write_text(f"[tui_dp]\n{name} = {name}\n")
        monkeypatch.delitem(sys.modules, name, raising=False)
        sys.path_importer_cache.pop(str(site), None)

    return add


def test_a_plugin_file_runs_with_no_install_and_its_arguments_are_settings(cli):
    data = cli(
        "solve",
        DATA / "corridor.py",
        "--set",
        "length=3",
        "--set",
        "grip=1/2",
        "--gamma",
        1,
        "--json",
    ).json
    assert (data["start_value"], data["actions"]) == (pytest.approx(-6), ["left", "right"])


class Size(enum.Enum):
    SMALL, LARGE = 1, 2


def test_each_type_of_setting():
    def model(
        n: int,
        x: float = 0,
        on: bool = False,
        word: str = "",
        kind: Literal["a", 2] = "a",
        size: Size = Size.SMALL,
        file: Path | None = None,
        pair: tuple[int, ...] = (),
        untyped=1,
    ):
        seen.extend((n, x, on, word, kind, size, file, pair, untyped))
        return MDP.from_table([{}])

    seen = []
    tui_dp.load(
        model,
        n="3",
        x="1e-3",
        on="Yes",
        word="007",
        kind="2",
        size="large",
        file="a.txt",
        pair="1,2",
        untyped="0.5",
    )
    assert seen == [3, 0.001, True, "007", 2, Size.LARGE, Path("a.txt"), (1, 2), 0.5]
    with pytest.raises(tui_dp.InputError, match="n has no default"):
        tui_dp.load(model)


def test_a_tuple_of_fixed_length_takes_that_many_values():
    def model(prize: tuple[str, float] = ("gold", 1)):
        return MDP.from_table({prize[0]: {"take": [(1, prize[0], prize[1], True)]}})

    assert tui_dp.solve(tui_dp.load(model, prize="tin,2.5")).value_of("tin") == 2.5
    with pytest.raises(tui_dp.InputError, match="prize must be 2 values with commas"):
        tui_dp.load(model, prize="tin")


def test_a_fault_in_a_plugins_format_names_the_file(cli):
    Path("roads.py").write_text(
        "import tui_dp\n@tui_dp.hookimpl\ndef register_formats(register):\n"
        "    table = [{'go': [(0.5, 0, 1, True)]}]\n"
        "    register('roads', lambda file: tui_dp.MDP.from_table(table), ['.roads'])\n"
    )
    Path("my.roads").write_text("A B")
    assert "my.roads: state 0" in cli("solve", "my.roads", "--plugin", "roads.py").err


def test_a_new_plugin_cannot_take_a_name_that_would_hide_it(cli):
    assert "already" in cli("plugins", "new", "river-swim").err
    assert not Path("river-swim").exists()


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("raise RuntimeError('boom')", "RuntimeError: boom"),
        ("import sys; sys.exit(3)", "SystemExit: 3"),
        ("def (:", "SyntaxError"),
        ("x = 1", "has no hook"),
        (
            HOOK.replace("environments", "enviroments") + "pass",
            "Did you mean 'register_environments'",
        ),
        (HOOK + "register('odd', 5)", "a name and a function"),
        (HOOK + "register('gambler', print)", "'gambler' is left out"),
        ("print('hello')\n" + HOOK + "pass", "printed: hello"),
    ],
)
def test_one_bad_plugin_harms_nothing_else(cli, install, source, cause):
    install("bad_one", source)
    install("good_one", CORRIDOR)
    listed = cli("list", "--json")
    assert "corridor" in [entry["name"] for entry in listed.json]
    assert "bad_one" in listed.err and cause in listed.err
    sys.modules.pop("bad_one", None)
    states = {row["name"]: row for row in cli("plugins", "list", "--json").json}
    assert cause in states["bad_one"]["state"]
    assert (states["good_one"]["state"], states["good_one"]["version"]) == ("ok", "1.2")
    assert cli("solve", "corridor", "--json").json["converged"]
    assert cli("solve", "gambler", "--json").json["start_value"] == pytest.approx(0.4)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("lambda: 5", "mine returned int"),
        ("lambda: 1 / 0", "ZeroDivisionError: division by zero (p.py, line 4)"),
    ],
)
def test_a_function_that_fails_is_named_and_debug_shows_where(cli, tmp_path, body, cause):
    (tmp_path / "p.py").write_text(HOOK + f"register('mine', {body})")
    result = cli("solve", "p.py")
    assert result.status == 2 and cause in result.err and "Traceback" not in result.err
    assert "Traceback" in cli("solve", "p.py", "--debug").err


def test_what_a_function_prints_stays_out_of_the_result(cli, tmp_path):
    (tmp_path / "p.py").write_text(
        CORRIDOR.replace("    def outcomes", "    print('noise')\n\n    def outcomes")
    )
    result = cli("solve", "p.py", "--json")
    assert result.json["converged"] and "corridor printed: noise" in result.err


def test_built_in_environments_import_no_other_plugin(cli, install):
    install("slow_one", "raise RuntimeError")
    install("spy", "import pathlib; pathlib.Path('imported').touch()")
    for name in ("corner-grid", "FrozenLake-v0"):
        assert cli("solve", name).status == 0
    assert not Path("imported").exists()
    assert "slow_one" in cli("solve", "unheard-of").err
    assert Path("imported").exists()


def test_a_plugin_can_add_a_file_format(cli, install, tmp_path):
    install(
        "prizes",
        "import tui_dp\n"
        "def read(file, times: int = 1):\n"
        "    return tui_dp.MDP.from_table([[[(1, 0, times * float(file.text), True)]]])\n"
        "@tui_dp.hookimpl\n"
        "def register_formats(register):\n"
        "    register('prize', read, ['.prize'])\n",
    )
    (tmp_path / "a.prize").write_text("101")
    assert cli("solve", "a.prize", "--set", "times=2", "--json").json["values"] == [202]


FORMAT = """import tui_dp
def read(file):
    "Whatever it holds is worth {worth}."
    return tui_dp.MDP.from_table([[[(1, 0, {worth}, True)]]])
@tui_dp.hookimpl
def register_formats(register):
    register("worth-{worth}", read, [".txt"], priority={priority})
"""


@pytest.mark.parametrize(("priority", "value"), [(0, 7), (-99, -2)])
def test_an_installed_format_is_asked_by_its_priority(cli, install, priority, value):
    install("mine", FORMAT.format(worth=7, priority=priority))
    Path("m.txt").write_text("S.G")
    assert cli("solve", "m.txt", "--json").json["start_value"] == value


def test_two_formats_that_take_a_file_are_a_question(cli):
    for worth in (7, 8):
        Path(f"p{worth}.py").write_text(FORMAT.format(worth=worth, priority=0))
    Path("m.txt").write_text("S.G")
    plugins = ("--plugin", "p7.py", "--plugin", "p8.py")
    asked = cli("solve", "m.txt", *plugins)
    assert asked.status == 2 and "--set format=worth-8  Whatever it holds is worth 8." in asked.err
    chosen = cli(*plugins, "solve", "m.txt", "--set", "format=worth-8", "--json")
    assert chosen.json["start_value"] == 8


def test_a_plugin_file_is_tried_on_any_command_with_no_install(cli):
    plugin = ("--plugin", DATA / "corridor.py")
    assert "corridor " in cli("list", *plugin).out.replace("long-corridor", "")
    assert "corridor.py" in cli("plugins", "list", *plugin).out
    assert cli("rollout", "corridor", *plugin).status == 0
    assert cli("rollout", "corridor").status == 2
    Path("broken.py").write_text("1 / 0")
    assert "ZeroDivisionError" in cli("solve", "gambler", "--plugin", "broken.py").err


def test_loading_on_several_threads_leaves_standard_output_alone(capsys):
    stream, inside, release = sys.stdout, threading.Barrier(3), [threading.Event() for _ in "ab"]

    def model(turn: int):
        print(f"model {turn}")
        inside.wait()
        release[turn].wait()
        return MDP.from_table([{}])

    with ThreadPoolExecutor() as pool:
        loads = [pool.submit(tui_dp.load, model, turn=turn) for turn in (0, 1)]
        inside.wait()
        print("meanwhile")
        for turn, load in enumerate(loads):
            release[turn].set()
            assert load.result().notes == (f"model printed: model {turn}",)
    print("afterwards")
    assert sys.stdout is stream and capsys.readouterr().out == "meanwhile\nafterwards\n"


def test_the_checker_lists_all_faults_of_a_table_at_once():
    table = {
        0: {"a": [(0.5, 0, 0)], "b": [(-1, 0, 0), (2, 0, 0)]},
        1: {"a": [(1, 0, float("nan"))], "b": [(1, 9, 0)]},
    }
    faults = "\n".join(tui_dp.check_environment(lambda: MDP.from_table(table)).faults)
    for fault in (
        "0, action 'a': probabilities add up to 0.5",
        "0, action 'b': a probability is -1",
        "1, action 'a': a reward is nan",
        "1, action 'b': there is no next state 9",
    ):
        assert fault in faults


def test_the_checker_finds_dead_ends_unreachable_goals_and_gaps_in_the_layout():
    mdp = MDP.from_table(
        {
            "start": {"quit": [(1, "out", 0)], "on": [(1, "pit", 0)]},
            "pit": {"on": [(1, "pit", -1)]},
            "out": {},
            "prize": {},
        }
    )
    grid = Grid.of(
        mdp,
        {"start": (0, 0), "out": (0, 1), "prize": (0, 2)}.get,
        {(0, 2): Tile("prize", "P", "goal")},
    )
    assert tui_dp.check_environment(Environment(mdp, layout=grid)).faults == [
        "state 'prize' is a goal, but is unreachable from the start.",
        "state 'pit' is a dead end: from it, no action ever ends the episode.",
        "state 'pit' has no cell in the layout.",
    ]


def test_the_check_command(cli):
    assert cli("plugins", "check", DATA / "corridor.py").status == 0
    result = cli("plugins", "check", DATA / "corridor.py", "--set", "grip=2")
    assert result.status == 1 and "state 0, action 'left'" in result.out


@pytest.mark.parametrize(
    "name",
    [
        "frozen-lake",
        "no-reverse-lake",
        "gambler",
        "car-rental",
        "teleport-gridworld",
        "four-by-three",
        "wormhole",
        "crosswind",
        "two-prizes",
    ],
)
def test_the_built_in_environments_have_no_faults(name):
    assert tui_dp.check_environment(name).faults == []


@pytest.mark.skipif(sys.platform == "win32", reason="It assumes the layout of a POSIX environment.")
def test_a_new_plugin_installs_passes_its_test_and_solves(cli, tmp_path):
    assert cli("plugins", "new", "my-world").status == 0
    assert cli("plugins", "new", "my-world").status == 2
    # The environment is new, but borrows the libraries from this one, so no network is needed.
    venv.create(tmp_path / "clean")
    python, (site,) = tmp_path / "clean/bin/python", tmp_path.glob("clean/lib/*/site-packages")
    (site / "borrowed.pth").write_text(
        f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})"
    )
    for words in (
        "pip install -q --no-index --no-build-isolation ./my-world",
        "pytest -q -p no:xdist my-world/test_my_world.py",
    ):
        subprocess.run([python, "-m", *words.split()], check=True)
    solved = subprocess.run(
        [python, "-m", "tui_dp", "solve", "my-world"], capture_output=True, text=True
    )
    assert "start value -5.5555556" in solved.stdout


def test_a_files_settings_are_explained(cli):
    out = cli("list", DATA / "maps" / "hash-dot.txt").out
    assert "--set slip=...  (a number; optional)\n      The chance that a move goes" in out


def test_a_bad_number_in_a_plugins_file_is_given_with_its_line():
    file = tui_dp.File("roads.dat", b"1/4\nfar")
    assert file.number("1/4", 1) == 0.25
    with pytest.raises(tui_dp.InputError, match=r"roads\.dat, line 2: 'far' is not a number"):
        file.number("far", 2)


def test_a_note_names_its_environment_once(cli):
    Path("loud.py").write_text(
        "def loud():\n    print('hello')\n    import tui_dp\n    return tui_dp.MDP.from_table([[]])"
    )
    assert cli("solve", "loud.py:loud").err.startswith("loud printed: hello")
