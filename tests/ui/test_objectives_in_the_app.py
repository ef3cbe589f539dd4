"""Costs, horizons and the average on the screen. The figures are those of Puterman's shop."""

from dataclasses import dataclass
from pathlib import Path

from user import using

from tui_dp.solvers.criteria import ASKED_BY_NAME, Discounted
from tui_dp.solvers.criteria.criterion import Option

MACHINE = """\
gamma: 1
horizon: 2
initial_values: {worn: 7}
states:
  good:
    run: {to: worn, cost: 1}
  worn:
    run: {to: worn, cost: 4}
    repair: {to: good, cost: 6}
"""
SMALL = (80, 24)


def header(screen):
    return screen.splitlines()[0]


async def test_the_average_has_its_gain_in_the_header_and_its_long_run_a_key_away():
    async with using("inventory", SMALL, average=True) as user:
        screen = await user.press("enter")
        assert "gain 2.20455 ±" in header(screen) and "γ" not in header(screen)
        assert "press v for the long run" in screen
        screen = await user.press("v")
        assert "long run" in screen and "0.307" in screen
        assert "a step" in (await user.press("r enter")).splitlines()[-3]
        screen = await user.press("A up up enter enter")
        assert "γ 0.9" in header(screen) and "17.532" in screen and "long run" not in screen


async def test_the_average_refuses_a_gamma_and_slides_the_other_numbers():
    async with using("inventory", average=True, ascii=True) as user:
        await user.press("s")
        assert "the average has no gamma" in await user.type("0.5")
        assert "gamma" not in await user.press("escape V")
        screen = await user.press("enter")
        assert "capacity = 3" in screen and "gain 2.20455 +/-" in header(screen)


async def test_an_unbounded_model_offers_the_average():
    async with using("inventory", SMALL, gamma=1) as user:
        assert "press A for the average" in user.screen
        assert "gain 2.20455" in header(await user.press("A down down enter enter"))


async def test_a_model_of_costs_starts_from_its_own_final_payment_and_says_cost():
    Path("m.yaml").write_text(MACHINE)
    async with using("m.yaml") as user:
        assert "costs" in header(user.screen) and "horizon 2" in header(user.screen)
        assert "7.000" in user.screen
        screen = await user.press("enter R")  # It runs for 1, and is repaired for 6.
        assert "mean total cost 7," in screen and "total costs" in screen
        assert "return" not in screen and "-7" not in screen
        assert "policy by time left" in await user.press("v")
        assert "horizon" not in header(await user.press("A up enter"))
        screen = await user.press("A down enter enter")
        assert "horizon 2" in header(screen) and "7.000" in screen


async def test_an_approximation_says_so_and_is_played_for_real():
    async with using("MountainCar-v0", SMALL, {"bins": "21"}, algorithm="pi") as user:
        assert "approximation" in header(user.screen) and "─ values" in user.screen
        screen = await user.press("space r enter")
        assert "approximation" in header(screen)
        assert "measured in the real environment" in screen and "expected" not in screen


async def test_a_new_row_in_the_table_of_criteria_is_offered_and_run(monkeypatch):
    @dataclass(frozen=True)
    class Impatient(Discounted):
        name = "impatient"
        option = Option("What gamma is multiplied by.", metavar="X", parse=float)
        aim = "{best}, and soon"

        @classmethod
        def of(cls, given, gamma, start):
            return cls(gamma * given)

    monkeypatch.setitem(ASKED_BY_NAME, Impatient.name, Impatient)
    async with using("river-swim", gamma=0.9) as user:
        assert "the most reward, and soon" in await user.press("A")
        assert "What gamma is multiplied by." in await user.press("end enter")
        assert "'half' is not a valid value" in await user.type("half")
        await user.press("A end enter")
        screen = await user.type("0.5")
        assert "impatient 0.5" in header(screen) and "γ 0.45" in header(screen)


async def test_only_an_error_that_another_criterion_mends_offers_the_menu():
    async with using("river-swim", gamma=1) as user:
        await user.press("/")
        screen = await user.type("--average")
        assert "--average" in screen and "press A to switch" not in screen
        assert "press A to switch" in await user.press("a end enter")
