"""tui-dp beside Storm's sound methods, on other people's PRISM models, all of them at gamma 1.

Both must prove the start's value to six digits, and they must agree. Storm gets the better of its
two fastest sound methods. A time is the best in about half a second, and leaves out building.

The models are the examples that ship with stormpy, or those in --folder. A folder holds PRISM or
JANI files, and a questions.json that gives each question's file, constants and formula:

    {"coin-steps": ["coin2.nm", "K=16", "R{\\"steps\\"}min=? [ F \\"finished\\" ]"]}

A formula is Pmin, Pmax, Rmin or Rmax of `F goal`, or Pmin or Pmax of `safe U goal`. For Rmin, every
loop must cost something: Storm counts never arriving as infinite, and tui-dp as what it costs.
"""

import argparse
import json
import math
import multiprocessing
import statistics
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

import stormpy
from prism import Arrays, Question, as_arrays, build, sign_of
from stormpy.examples.files import testfile_dir
from timing import best_of, seconds

import tui_dp

ACCURACY = 1e-6  # relative, and Storm's own default
AGREEMENT = 3 * ACCURACY  # Each side may be off by the accuracy, and a third allows for rounding.
NOTICEABLE_SECONDS = 1e-3  # A shorter solve mostly measures Python's function calls.

EXAMPLES_FOLDER = Path(testfile_dir) / "mdp"
EXAMPLES = {
    "coin-agree": Question("coin2.nm", "K=16", 'Pmin=? [ F "finished" & "all_coins_equal_1" ]'),
    "coin-steps": Question("coin2.nm", "K=16", 'Rmax=? [ F "finished" ]'),
    "csma-delivered": Question(
        "csma2_2.nm", "", 'Pmax=? [ !"collision_max_backoff" U "all_delivered" ]'
    ),
    "csma-time": Question("csma2_2.nm", "", 'Rmin=? [ F "all_delivered" ]'),
    "firewire3-time": Question("firewire.nm", "delay=3,fast=0.5", 'R{"time"}max=? [ F "elected" ]'),
    "firewire36-time": Question(
        "firewire.nm", "delay=36,fast=0.5", 'R{"time"}min=? [ F "elected" ]'
    ),
    "leader-rounds": Question("leader4.nm", "", 'Rmax=? [ F "elected" ]'),
    "wlan-collisions": Question(
        "wlan0_collide.nm", "COL=6,TRANS_TIME_MAX=315", 'Pmax=? [ F "sixCollisions" ]'
    ),
    "two-dice": Question("two_dice.nm", "", 'Pmin=? [ F "seven" ]'),
    "die-selection": Question("die_selection.nm", "", 'Pmax=? [ F "one" ]'),
    "maze": Question("maze_2.nm", "", 'Rmin=? [ F "goal" ]'),
    "slipgrid": Question("slipgrid.nm", "", 'Rmin=? [ F "goal" ]'),
}


class Times(NamedTuple):
    values: float
    with_policy: float


class Result(NamedTuple):
    states: int
    ours: Times
    storm: Times

    @property
    def lead(self) -> float:
        return self.storm.values / self.ours.values

    @property
    def lead_with_policy(self) -> float:
        return self.storm.with_policy / self.ours.with_policy


def time_storm(model: Any, query: Any) -> tuple[float, Times]:
    """Storm's answer, and the times of whichever sound method is faster."""

    def check(method: Any, policy: bool) -> Any:
        settings = stormpy.environments.sound()
        settings.solver().min_max().method = method
        return stormpy.model_checking(model, query, environment=settings, extract_scheduler=policy)

    def best_time(method: Any, policy: bool) -> float:
        return best_of(lambda: seconds(lambda: check(method, policy)))

    known = stormpy.environments.MinMaxMethod
    methods = (known.OPTIMISTIC_VALUE_ITERATION, known.TOPOLOGICAL)
    answer = check(methods[0], policy=False).get_finite_value_vector()[model.initial_states[0]]
    if not math.isfinite(answer):
        raise ValueError("Storm's answer is infinite, since the goal may never be reached.")
    return answer, Times(
        values=min(best_time(method, policy=False) for method in methods),
        with_policy=min(best_time(method, policy=True) for method in methods),
    )


def time_ours(arrays: Arrays, start: int, expected: float) -> Times:
    """Raises ValueError unless tui-dp proves a value for `start` that agrees with `expected`."""
    scale = abs(expected) or 1.0  # An answer of 0 has no digits, so its accuracy is absolute.

    def new_model() -> tui_dp.MDP:
        return tui_dp.MDP.from_sparse(
            arrays.transitions, arrays.rewards, arrays.terminal, arrays.available
        )

    def solve(mdp: tui_dp.MDP) -> tui_dp.Solution:
        return tui_dp.solve(mdp, gamma=1, tolerance=ACCURACY * scale)

    def timer(job: Callable[[tui_dp.MDP], object]) -> float:
        mdp = new_model()  # A model remembers what it has learnt about its own graph.
        return seconds(lambda: job(mdp))

    solution = solve(new_model())
    value = solution.values[start]
    if not abs(value - expected) <= AGREEMENT * scale:
        raise ValueError(f"tui-dp's value is {value:.9g}, but Storm's is {expected:.9g}.")
    if not solution.converged:
        raise ValueError(f"tui-dp proved {value:.9g} only to {solution.error_bound:.3g}.")

    def with_policy() -> float:
        return timer(lambda mdp: solve(mdp).policy)

    best_of(with_policy)  # A small job's loops are compiled only after several runs.
    return Times(values=best_of(lambda: timer(solve)), with_policy=best_of(with_policy))


def measure(folder: Path, question: Question, parent: Connection) -> None:
    """Sends a Result, or the reason why there is none."""
    try:
        model, query = build(folder, question)
        arrays = as_arrays(model, query, sign_of(query))
        answer, storm = time_storm(model, query)
        ours = time_ours(arrays, model.initial_states[0], sign_of(query) * answer)
        parent.send(Result(model.nr_states, ours, storm))
    except Exception as error:  # One failure must not hide the other questions' results.
        parent.send(f"{type(error).__name__}: {error}")


def measure_within(limit: float, folder: Path, question: Question) -> Result | str:
    """Measures in a process of its own, since compiled code cannot be interrupted."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=measure, args=(folder, question, sender))
    process.start()
    sender.close()  # Otherwise a crash would look like a long solve.
    try:
        return receiver.recv() if receiver.poll(limit) else f"no result within {limit:g} s."
    except EOFError:
        return "the process crashed."
    finally:
        process.kill()
        process.join()


def summarise(what: str, results: list[Result]) -> None:
    if not results:
        return
    leads = [result.lead for result in results]
    policy_leads = [result.lead_with_policy for result in results]
    print(
        f"{what} ({len(results)}): geometric mean {statistics.geometric_mean(leads):.2f}x, "
        f"worst {min(leads):.2f}x; with the policy {statistics.geometric_mean(policy_leads):.2f}x, "
        f"worst {min(policy_leads):.2f}x"
    )


def read_questions(folder: Path) -> dict[str, Question]:
    path = folder / "questions.json"
    try:
        return {name: Question(*parts) for name, parts in json.loads(path.read_text()).items()}
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise SystemExit(f"{path}: {error}. --help shows what this file holds.") from None


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", help="the questions to ask, if not all")
    parser.add_argument("--folder", type=Path, help="model files and a questions.json")
    parser.add_argument("--limit", type=float, default=90, help="seconds for one question, in all")
    args = parser.parse_args()
    questions = read_questions(args.folder) if args.folder else EXAMPLES
    for name in args.names:
        if name not in questions:
            parser.error(f"no question is called {name!r}. There are: {', '.join(questions)}.")

    results, failures = [], []
    for name in args.names or questions:
        result = measure_within(args.limit, args.folder or EXAMPLES_FOLDER, questions[name])
        if isinstance(result, str):
            failures.append(name)
            print(f"{name:20} failed: {result}", flush=True)
            continue
        results.append(result)
        print(
            f"{name:20} {result.states:9,} states  tui-dp {result.ours.values * 1000:8.2f} ms  "
            f"Storm {result.storm.values * 1000:8.2f} ms  {result.lead:6.2f}x  "
            f"with the policy {result.lead_with_policy:6.2f}x",
            flush=True,
        )
    summarise("All that agreed", results)
    noticeable = [result for result in results if result.storm.values > NOTICEABLE_SECONDS]
    summarise("Where Storm takes over a millisecond", noticeable)
    if failures:
        raise SystemExit(f"These failed, and are in no mean: {', '.join(failures)}.")


if __name__ == "__main__":
    main()
