"""Models in `.npz` files. Nothing is unpickled."""

import io
import json
import zipfile
import zlib
from typing import Any, Literal

import numpy as np

import tui_dp

from .listing import MIXED

MAX_UNPACKED = 4 * 2**30
ALIASES = {
    "transitions": "P",
    "t": "P",
    "p": "P",
    "rewards": "R",
    "reward": "R",
    "r": "R",
    "costs": "C",
    "cost": "C",
    "c": "C",
    "discount": "gamma",
}
KEYS = ("P", "R", "C", "terminal", "available", "gamma", "start", "horizon", "initial_values")


def read(file: tui_dp.File, order: Literal["SAS", "ASS"] | None) -> tuple[tui_dp.Environment, str]:
    """The environment, and what the file was taken for."""
    arrays = _loaded(file)
    if '"tui_dp_model"' in str(arrays.get("about")):
        try:
            about = json.loads(str(arrays["about"]))
        except ValueError as error:
            raise file.error(f"this stored model is damaged: in 'about', {error}.") from None
        return tui_dp.unpack(arrays | {"about": about}), "an exported model"
    if '"tui_dp_result"' in str(arrays.get("settings")):
        raise file.error("this holds a result. To export the model itself, add --model.")
    if arrays.keys() == {"arr_0", "arr_1"}:
        arrays = {"P": arrays["arr_0"], "R": arrays["arr_1"]}
    arrays = _by_usual_names(file, arrays)
    P = arrays["P"]
    if not order and P.ndim == 3 and P.shape[0] == P.shape[1] == P.shape[2] > 1:
        readings = [
            tui_dp.Reading({"order": "SAS"}, "State, action, next state."),
            tui_dp.Reading({"order": "ASS"}, "Action, state, next state, as in pymdptoolbox."),
        ]
        question = "with as many actions as states, the shape of P does not tell its order."
        raise file.doubt(question, readings)
    options: dict[str, Any] = {}
    for key in arrays.keys() & {"gamma", "horizon"}:
        options[key] = arrays[key].item() if arrays[key].size == 1 else arrays[key].tolist()
    if isinstance(horizon := options.get("horizon"), float) and horizon.is_integer():
        options["horizon"] = int(horizon)
    options["initial_values"] = arrays.get("initial_values")
    if "start" in arrays:
        options["start"] = arrays["start"] if arrays["start"].ndim else arrays["start"].item()
    costs = "C" in arrays
    masks = arrays.get("terminal"), arrays.get("available")
    mdp = tui_dp.MDP.from_arrays(P, arrays["C" if costs else "R"], *masks, order, costs=costs)
    actions_first = order == "ASS" or len(P) != mdp.n_states
    axes = "action, state" if actions_first else "state, action"
    return tui_dp.Environment(mdp, **options), f"arrays in the order ({axes}, next state)"


def _by_usual_names(file: tui_dp.File, arrays: dict[str, Any]) -> dict[str, Any]:
    """Raises InputError unless the arrays are those of one model."""
    named: dict[str, Any] = {}
    for given, array in arrays.items():
        key = ALIASES.get(given.lower(), given)
        if key not in KEYS:
            known = f"{tui_dp.suggest(key, KEYS)} The arrays are {', '.join(KEYS)}."
            raise file.error(f"unknown array {key!r}.{known}")
        if key in named:
            raise file.error(f"two arrays stand for {key}. Leave one out.")
        named[key] = array
    if {"R", "C"} <= named.keys():
        raise file.error(MIXED)
    if "P" not in named or not {"R", "C"} & named.keys():
        raise file.error(
            "expected the arrays P and R, as from np.savez(path, P=P, R=R). For costs, C takes "
            "the place of R."
        )
    if "C" in named and named["C"].dtype.kind not in "biuf":
        raise file.error("C must be an array of numbers.")
    if "C" in named and np.isneginf(named["C"]).any():
        raise file.error("a cost cannot be -inf. To forbid an action, let it cost inf.")
    return named


def _loaded(file: tui_dp.File) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            if any(not name.endswith(".npy") for name in archive.namelist()):
                raise file.error("this archive is not an .npz file. Save a spreadsheet as CSV.")
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED:
                raise file.error(
                    f"this unpacks to more than the limit of {MAX_UNPACKED // 2**30} GB."
                )
        return dict(np.load(io.BytesIO(file.data), allow_pickle=False))
    except tui_dp.InputError:
        raise
    except (ValueError, OSError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise file.error(f"these arrays cannot be read: {error}.") from None
