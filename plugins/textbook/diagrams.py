"""Problems with a few named states, which courses draw as diagrams."""

import tui_dp

from .limits import check_range


def student(
    study_reward: float = -2.0,
    browse_reward: float = -1.0,
    pub_reward: float = 1.0,
    pass_reward: float = 10.0,
) -> tui_dp.Environment:
    """Get through three classes, past the phone and the pub. David Silver, lecture 2.

    study_reward: Paid for studying in the first two classes.
    browse_reward: Paid for each step of browsing.
    pub_reward: Paid for going to the pub, which may send you back a class or two.
    pass_reward: Paid for studying in the last class, which ends the episode.
    """
    after_pub = {"class 1": 0.2, "class 2": 0.4, "class 3": 0.4}
    table = {
        "class 1": {
            "study": [(1.0, "class 2", study_reward, False)],
            "browse": [(1.0, "browsing", browse_reward, False)],
        },
        "class 2": {
            "study": [(1.0, "class 3", study_reward, False)],
            "sleep": [(1.0, "class 2", 0.0, True)],
        },
        "class 3": {
            "study": [(1.0, "class 3", pass_reward, True)],
            "pub": [(chance, state, pub_reward, False) for state, chance in after_pub.items()],
        },
        "browsing": {
            "browse": [(1.0, "browsing", browse_reward, False)],
            "quit": [(1.0, "class 1", 0.0, False)],
        },
    }
    actions = ["study", "browse", "quit", "sleep", "pub"]
    mdp = tui_dp.MDP.explore(table, actions, lambda state, action: table[state].get(action, []))
    return tui_dp.Environment(mdp, gamma=1.0, success=_has_passed)


def _has_passed(last_state: str, reward: float) -> bool:
    return last_state == "class 3"


def recycling_robot(
    alpha: float = 0.8,
    beta: float = 0.6,
    search_reward: float = 2.0,
    wait_reward: float = 1.0,
    rescue_reward: float = -3.0,
) -> tui_dp.Environment:
    """Search for cans, wait, or recharge, on a battery that runs down. Sutton & Barto, 3.3.

    alpha: The chance that a high battery stays high during a search.
    beta: The chance that a low battery lasts through a search.
    search_reward: Paid for a search that the battery lasts through.
    wait_reward: Paid for waiting.
    rescue_reward: Paid when the battery goes flat, and the robot is carried back to be recharged.
    """
    check_range(0, 1, alpha=alpha, beta=beta)
    table = {
        "high": {
            "search": [(alpha, "high", search_reward), (1 - alpha, "low", search_reward)],
            "wait": [(1.0, "high", wait_reward)],
        },
        "low": {
            "search": [(beta, "low", search_reward), (1 - beta, "high", rescue_reward)],
            "wait": [(1.0, "low", wait_reward)],
            "recharge": [(1.0, "high", 0.0)],
        },
    }
    return tui_dp.Environment(tui_dp.MDP.from_table(table), gamma=0.9)
