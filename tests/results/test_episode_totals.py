"""An episode's total counts what its model's values count."""

import json

import tui_dp

# Two steps of 1 each lead from state 0 to state 1, where the horizon pays 10.
TABLE = {0: {0: [(1, 1, 1, False)]}, 1: {0: [(1, 1, 1, False)]}}


def environment(table=TABLE, **options):
    mdp = tui_dp.MDP.from_table(table)
    return tui_dp.Environment(mdp, gamma=1, horizon=2, initial_values=[0, 10], **options)


def test_the_final_payment_counts_unless_the_episode_has_ended():
    assert tui_dp.solve(environment()).rollout()[0].total == 12
    ending = TABLE | {0: {0: [(1, 1, 1, True)]}}
    assert tui_dp.solve(environment(ending)).rollout()[0].total == 1


def test_the_command_speaks_of_costs(cli, tmp_path):
    path = tmp_path / "costs.py"
    path.write_text(
        f"import tui_dp\nmdp = tui_dp.MDP.from_table({TABLE})\n"
        "env = tui_dp.Environment(mdp, gamma=1, horizon=2, initial_values=[0, 10], costs=True)\n"
        "@tui_dp.hookimpl\n"
        "def register_environments(register): register('costs', lambda: env)\n"
    )
    assert "mean total cost 12" in cli("rollout", str(path), "--episodes", "2").out
    for more in ([], ["--policy", "uniform"]):
        record = json.loads(cli("rollout", str(path), "--json", *more).out)
        assert record["mean_return"] == record["expected_return"] == 12
