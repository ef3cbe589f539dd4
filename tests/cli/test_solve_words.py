"""`solve` does not leave two totals side by side unexplained."""


def test_the_expected_total_is_called_undiscounted_only_beside_a_discounted_value(cli):
    assert "expected return 0.74, undiscounted" in cli("solve", "FrozenLake-v1").out
    assert "undiscounted" not in cli("solve", "four-by-three").out


def test_a_model_that_is_trapped_everywhere_prices_no_policy(cli, tmp_path):
    path = tmp_path / "machine.yaml"
    path.write_text("states:\n  worn:\n    run: [{to: worn, cost: 2}]\n")
    out = cli("solve", str(path), "--gamma", "1").out
    assert "1 state trapped" in out and "expected cost" not in out
