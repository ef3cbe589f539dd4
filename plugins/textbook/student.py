"""The student of David Silver's second lecture."""

import tui_dp

STATES = ["class 1", "class 2", "class 3", "browsing"]
ACTIONS = ["study", "browse", "quit", "sleep", "pub"]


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
    mdp = tui_dp.MDP.explore(STATES, ACTIONS, lambda state, action: table[state].get(action, []))
    return tui_dp.Environment(mdp, gamma=1.0, success=_has_passed)


def _has_passed(last_state: str, reward: float) -> bool:
    return last_state == "class 3"
