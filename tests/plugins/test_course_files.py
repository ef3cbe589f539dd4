"""The files that courses use, and those that must be refused or asked about."""

import json

import gymnasium
import numpy as np
import pytest
import yaml

import tui_dp
from tui_dp import AmbiguousError, InputError

# pymdptoolbox's forest example, whose documented values at gamma 0.9 are these.
FOREST_VALUES = [26.244, 29.484, 33.484]
FOREST = [
    (0, 0, 0, 0.1, 0), (0, 0, 1, 0.9, 0), (0, 1, 0, 1, 0),
    (1, 0, 0, 0.1, 0), (1, 0, 2, 0.9, 0), (1, 1, 0, 1, 1),
    (2, 0, 0, 0.1, 4), (2, 0, 2, 0.9, 4), (2, 1, 0, 1, 2),
]  # fmt: skip
RECORDS = [
    dict(zip(("state", "action", "next", "p", "reward"), row, strict=True)) for row in FOREST
]
BOOK_GRID = 'grid: """\n  _  _  _  1\n  _  #  _ -1\n  S  _  _  _\n"""\n'


def forest(line="{},{},{},{},{}"):
    return "".join(line.format(*row) + "\n" for row in FOREST)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0 0 6\nS X -4", 6 * 0.9**2),
        ("_ _ 6\nS # -4", 6 * 0.9**2),
        (". . +6\nS # -4", 6 * 0.9**2),
        ("[[' ', ' ', 6], ['S', '#', -4]]", 6 * 0.9**2),
        (",,6\nS,#,-4", 6 * 0.9**2),
        ("```csv\n\t\t6\nS\t#\t-4\n```", 6 * 0.9**2),
        ("2,3,\n-1,-1,-1\n-1,-1,10", 8),
        (". = wall, # = path\nS##\n..#\nG##", -6),
        ("E = entrance, X = exit\n#####\n#X.E#\n#####", -2),
        ("0 wall\n1 walkable\n2 1 1\n0 0 1\n3 1 1", -6),
        ("wall = 0\n2 1 1\n0 0 1\n3 1 1", -6),
        ("2 = trap\n0 2 3\n0 0 0", -4),
        ("slippery: no\nSFG", 0.99),
        ('lake = ["SF", "HG"]\ngym.make("FrozenLake-v1", desc=lake, is_slippery=False)', 0.99),
        ("np.array([[2, 1, 3],\n [0, 0, 0]], dtype=int)", -4),
        ("# Maze 1\n2 1 3\n0 0 0", -4),
        ("start = (0,1)  # was (0,0)\n...G", -2),
        ("γ = 0.5\n# v2\n----\nS..G", -1.75),
        ("state,action,reward,next\na,go,1,b # first\nb,go,2,c", 2.98),
        ("S 0 2 0 50\n0 0 0 0 0", 50 * 0.9**5),
        ("gamma = 0.5\nstep reward: -1\nS 0 8", -1 + 0.5 * 8),
        ("3 4\n2 0\n0 3\n0 0 1 0\n0 0 1 0\n0 0 0 0", -5),
        ("4 3\n0 2\n3 0\n..#.\n..#.\n....", -5),
        ("3 4\n3 4\n1 1\n..#.\n..#.\n....", -5),
        ("start = (0,0)\ngoal = (1,2)\ngoal = (0,1)\n...\n...", -1),
        ("D53\nD56\n\n0,0\n0,1\nEESWW", -5),
        ("#####\n#..G#\n#.###\n..###\n#####", -5),
        ("#####\n#S.F#\n#S.F#\n#####", -2),
        ("     \n S#G \n     \n     ", -4),
        ("0 = wall, 1 = open\nS 0 G\n1 1 1", -4),
        ("x x F x x\nx       x\nx S x   x\nx x x x x", -3),
        ("######\n# My maze\n######\n\nS#G\n...", -4),
    ],
)
def test_grids(opened, text, value):
    assert tui_dp.solve(opened(text)).start_value == pytest.approx(value)


def test_berkeleys_book_grid_has_the_values_of_its_lectures(opened):
    env = opened(
        BOOK_GRID + 'discount: "0.9"\nnoise: "0.2"\nliving_reward: "0"\npolicy: """\n E\n"""'
    )
    solution = tui_dp.solve(env)
    taught = [0.64, 0.74, 0.85, 1, 0.57, 0.57, -1, 0.49, 0.43, 0.48, 0.28]
    np.testing.assert_allclose(solution.values, taught, atol=0.005)
    assert [env.mdp.actions[action] for action in solution.best_actions[3]] == ["exit"]
    again = opened(env.editor.text(".yaml"), "m.yaml")
    assert (again.mdp.to_table(), again.defines_win) == (env.mdp.to_table(), False)


def test_a_setting_overrules_the_file_and_the_file_the_default(opened):
    call = (
        'gym.make("FrozenLake-v1", desc=["SF", "HG"], success_rate=0.8, reward_schedule=(2, -1, 0))'
    )
    for rate, settings in ((0.8, {}), (0.5, {"success_rate": 0.5})):
        real = gymnasium.make(
            "FrozenLake-v1", desc=["SF", "HG"], success_rate=rate, reward_schedule=(2, -1, 0)
        )
        ours = tui_dp.solve(opened(call, **settings))
        np.testing.assert_allclose(ours.values, tui_dp.solve(real).values, atol=1e-7)


@pytest.mark.parametrize(
    "text",
    [
        "idstatefrom,idaction,idstateto,probability,reward\n" + forest(),
        "R\tP(s'|s,a)\ts'\ta\ts\n" + forest("{4}\t{3}\t{2}\t{1}\t{0}"),
        "My forest;;;;\nState;Action;Next state;Probability;Reward\n"
        + forest("age {};do {};age {};{};{}").replace(".", ","),
        "# state,action,next,p,r\n" + forest("{}.0,{}.0,{}.0,{},{}"),
        "| s | a | to | p | r |\n|--|--|--|--|--|\n" + forest("| {} | {} | {} | {} | {} |"),
        "numStates 3\nnumActions 2\nend -1\n"
        + forest("transition {0} {1} {2} {4} {3}")
        + "discount 0.9",
    ],
)
def test_tables_of_transitions(opened, text):
    np.testing.assert_allclose(tui_dp.solve(opened(text), 0.9).values, FOREST_VALUES)


def test_nothing_happens_in_an_end_state_of_transition_lines(opened):
    text = "numStates 2\nnumActions 1\nstart 1\nend 0\ntransition 0 0 0 9 1\ntransition 1 0 0 3 1\n"
    solution = tui_dp.solve(opened(text + "episodic\ndiscount 0.5"))
    assert (solution.values.tolist(), solution.start_value) == ([0, 3], 3)


@pytest.mark.parametrize("suffix", [".csv", ".tsv"])
@pytest.mark.parametrize(
    "name", ["FrozenLake-v1", "Taxi-v4", "gambler", "Blackjack-v1", "odd.yaml"]
)
def test_a_model_exported_as_a_table_opens_again(cli, tmp_path, name, suffix):
    (tmp_path / "odd.yaml").write_text(
        'start: "#1"\nstates:\n  lonely: {}\n  "#1": {"=go": {to: "007", reward: 2}}\n'
        '  "007": {"a, b": {to: "7", reward: 3}}\n  "7": {"-": {to: "nan"}}\n  "nan": {}\n'
    )
    assert cli("export", name, "--model", "--gamma", 0.8, "--out", f"m{suffix}").status == 0
    before, after = (
        cli("solve", name, "--gamma", 0.8, "--json").json,
        cli("solve", f"m{suffix}", "--json").json,
    )
    for key in ("states", "gamma", "step_limit", "defines_win"):
        assert after[key] == before[key]
    for key in ("values", "start_value", "success_probability"):
        assert after[key] == pytest.approx(before[key], abs=1e-7)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "discount: 0.9\nvalues: reward\nstates: 2\nactions: 1\nT: 0\nidentity",
            "Cassandra.*table",
        ),
        ("mdp\nmodule m\n x : [0..1] init 0;\nendmodule", "PRISM.*table"),
        ("@type: MDP\n@model\nstate 0", "Storm.*table"),
        ("mdp\n0 0 0 0.5\n0 0 1 0.5\n1 0 1 1", "Storm.*rewards"),
        (b"MATLAB 5.0 MAT-file\0\x01\xff", r"MATLAB.*\.npz"),
        ("from,action,to,probability\na,go,b,1", "no reward column"),
        (forest("{},{},{},{}"), "none for the reward"),
        ("s,a,to,r\na,go,b,1\na,go,a,0", "line 3.*probability column"),
        ("s,a,to,p,r,weight\na,go,b,1,0,2", "unknown column 'weight'"),
        ("s,a,to,p,r\n" + forest().replace("0.9,4", "0.9,four"), "line 9: the reward 'four'"),
        ("s,a,to,r\nup,go,down,1\ndown,go,Up,0", "line 3.*misspelling of 'up'"),
        ("D53\nD57\n\n0,0\n0,1", "disagree"),
        ("start = 1\n...\n..G", "the map has none"),
        ("map:\n  - S...\n  - ###.\n  - G...", "line 3.*comment"),
        ("map: >\n  S..\n  ..G\n", r"map: \|"),
        ("map: |\n  S.G\n  ...\n###\n", "line 4.*comment"),
    ],
    ids=lambda each: repr(each)[:30],
)
def test_what_no_setting_can_mend_is_refused_with_no_readings(opened, text, words):
    with pytest.raises(InputError, match=words) as refusal:
        opened(text)
    assert not isinstance(refusal.value, AmbiguousError)


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("Cells are x,y\nstart = (0,1)\n...\n..G", {"start": "1,0"}),
        ("start = (1, 0)\nS.G\n...", {"start": "1,0"}),
        ("## ##\n# S #\n## ##", {"goal": "2,2"}),
        (forest(), {"columns": "state,action,next,probability,reward"}),
    ],
    ids=lambda each: repr(each)[:30],
)
def test_what_is_in_doubt_is_asked(opened, text, reading):
    with pytest.raises(AmbiguousError) as question:
        opened(text)
    assert any(reading.items() <= each.settings.items() for each in question.value.readings)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('legend:\n  "+": {reward: 10, ends: true}\nmap: |\n  +.S.G', "wins 100%"),
        (
            'legend:\n  "+": {reward: 1, ends: true}\n  G: {reward: 2}\nmap: |\n  +S...G',
            "in the exit",
        ),
        ("S 0 3 0 9\n# # # # #", "ended at +3"),
    ],
)
def test_an_exit_that_pays_is_no_trap(cli, tmp_path, text, words):
    (tmp_path / "m.txt").write_text(text)
    result = cli("rollout", "m.txt")
    assert words in result.out and "trap" not in result.out + result.err


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.json", json.dumps({"discount": 0.9, "sweeps": 5, "rows": RECORDS}, indent=1)),
        ("m.jsonl", "\n".join(json.dumps(record | {"gamma": 0.9}) for record in RECORDS)),
        ("m.txt", json.dumps([record | {"gamma": 0.9} for record in RECORDS])),
        ("m.yaml", yaml.safe_dump({"gamma": 0.9, "start": 0, "transitions": RECORDS})),
    ],
)
def test_records_of_transitions_are_a_table(opened, name, text):
    np.testing.assert_allclose(tui_dp.solve(opened(text, name)).values, FOREST_VALUES)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("m.json", '{"states": ["SG", "AB"], "moves": {"a": 1}}', "JSON of a shape"),
        ("m.txt", '[{"x": 1}, {"x": 2}]', "JSON of a shape"),
        ("m.yaml", "- S.G\n- ...", "YAML of a shape"),
        ("m.json", '{"walls": [[0, 1], [1, 1], [0, 0]]}', "JSON of a shape"),
        ("m.json", json.dumps({"terminal": [2], "rows": RECORDS}), "'2' is called terminal"),
        ("m.json", json.dumps({"config": {"gamma": 0.5}, "rows": RECORDS}), "the key 'config'"),
        ("m.json", json.dumps(RECORDS)[:-1], "not JSON"),
        ("m.yaml", "- state: a\n  action: x\n  next: b\n reward: 2", "line 4.*not YAML"),
    ],
)
def test_a_structured_file_is_refused_as_what_it_is(opened, name, text, words):
    with pytest.raises(InputError, match=words):
        opened(text, name)


def test_the_keys_beside_records_are_obeyed(opened):
    moves = [{"from": a, "action": "go", "to": b, "reward": 2} for a, b in ("bc", "ab")]
    rules = {"initial_state": "a", "discount_factor": 0.5, "terminal_states": ["c"]}
    assert tui_dp.solve(opened(json.dumps(rules | {"moves": moves}))).start_value == 3


def test_a_table_with_no_actions_is_a_markov_reward_process(opened):
    env = opened("state,next,probability,reward\na,a,0.5,1\na,b,0.5,3\nb,,,")
    assert "Markov reward process" in env.notes[0]
    assert tui_dp.solve(env, 1).values.tolist() == pytest.approx([4, 0])


def test_a_row_with_no_action_declares_a_terminal_state_unless_it_pays(opened):
    text = "state,action,next,reward,terminal\na,go,b,2,false\nb,,b,0,true"
    assert tui_dp.solve(opened(text), 1).values.tolist() == [2, 0]
    with pytest.raises(InputError, match="line 3: the action is empty"):
        opened(text.replace("b,0", "b,5"))


def test_the_words_of_a_file_work_as_settings_and_can_be_varied(opened, cli):
    env = opened(BOOK_GRID, noise=0, livingReward=-0.25, discount=1)
    assert tui_dp.solve(env).start_value == pytest.approx(1 - 5 * 0.25)
    with pytest.raises(InputError, match="only one"):
        opened(BOOK_GRID, noise=0, slip=0.1)
    varied = cli("vary", "map.txt", "discount=0.5,1", "--set", "noise=0", "--json").json
    assert [row["start_value"] for row in varied["rows"]] == pytest.approx([0.5**5, 1])


def test_a_grid_that_could_be_berkeleys_says_so(opened):
    assert "--set format=berkeley" in opened("_ _ 1\nS # -1").notes[0]
