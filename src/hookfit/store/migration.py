"""Results in format 1, restated in today's format as they are read. No file is changed.

Format 1 stored neither priors nor constants, so they stand here as version 0.1.0 had them.
"""

import json
import re
from itertools import count
from math import log
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from hookfit.flags import Flag, as_flag, flags_to_json
from hookfit.models.base import Draws
from hookfit.store.archive import read_stored
from hookfit.wording import format_dose

_NOISE = frozendict(
    mu_prior=(0.0, 0.1),
    sigma_prior=(1.0, 2.0),
    sigma_rep_prior=(1.0, 0.1),
    nu_prior=(2.0, 0.1),
    fixed_scale=None,
)
_STEP = _NOISE | {"rho_prior": (50.0, 20.0), "eta_prior": (1.0, 1.0)}
_PAPER = _STEP | {"g_prior": (10.0, 1.0)}
_SCREEN = frozendict(
    theta_margins=(1.5, 2.0),
    g_prior=(log(3.3), 0.45),
    g_limits=(0.5, 16.0),
    gap_prior=(log(5.0), 0.85),
    g2_prior=(log(2.6), 0.3),
    eta_prior=(log(0.002), 1.7),
    tau_prior=(log(0.04), 0.6),
    shared_prior=(1.2, 4.5),
    shrink_prior=(0.8, 1.2),
    nu_prior=(2.0, 0.25),
    level_prior=(-0.7, 0.3),
    second_prior=(0.3, 0.55),
    rho=1.2,
    least_noise=0.003,
    noise_prior=(log(0.06), 0.6),
    vehicle_sd=0.05,
    no_controls_sd=0.05,
    deepest_fall=1.2,
    highest_rise=0.75,
    wild_dose=(20.0, 50.0),
    least_signal=0.05,
    overshoot=10.0,
    learnt_from=0,
    odd_share=1.0,
    usual_g=(log(3.3), 0.45),
    usual_gap=(log(5.0), 0.85),
    usual_g2=(log(2.6), 0.3),
    usual_level=(-0.7, 0.3),
    usual_second=(0.3, 0.55),
    usual_tilt=0.0,
    row_weight=0.0,
    series_sd=0.0,
    dilution_sd=0.0,
    full_step=0.3,
)
MODELS = frozendict(
    {
        "screen": _SCREEN,
        "paper": _PAPER,
        "baselines": _PAPER | {"mu_prior": (0.0, 0.2), "mu_control_prior": (0.0, 0.1)},
        "step": _STEP,
        "three-part": _PAPER | {"plateau_prior": (0.0, 3.0)},
        "varying-scale": _PAPER | {"rho_prior": (10.0, 16.0)},
        "4pl": _NOISE
        | {"change_prior": (0.0, 5.0), "slope_prior": (4.0, 3.0), "midpoint_margin": 1.0},
    }
)
"""Each model's fields. One that a model has gained since has the value that switches it off."""
_RUN_PRIORS = frozendict(potency_sd=0.2, depth_sd=0.06, bound_sd=0.2)

_SENTENCES = frozendict(
    hook=r"hook effect \((?P<points>\d+) points.*",
    possible_hook=r"possible hook effect \((?P<points>\d+) points.*",
    unfinished=r"\w+ not reached .*",
    starting=r"a small effect is still growing .*",
    below_range=r"\w+ is below the lowest dose",
    wrong_way=r"signal (?P<moves>\w+ \w+) vehicle, against .*",
    plate_failed=r"(?P<plate>plate .*|the plate) fails QC \((?P<problems>.*)\)",
    not_fitted=r"not fitted: (?P<reason>.*)",
    not_converged=r"not converged \(R-hat (?P<r_hat>\S+), ESS (?P<ess>\S+)\)",
    runs_disagree_on_activity=r"runs disagree on activity \(inactive in run (?P<inactive>.*)\)",
    runs_disagree_on_potency=r"runs disagree on \w+ \((?P<fold>\d+)-fold\)",
    runs_disagree_on_depth=r"runs disagree on \w+ \((?P<points>\d+) points\)",
    one_run=r"measured in run (?P<run>.*) only",
)
_NUMBERS = ("points", "r_hat", "ess", "fold")


def is_format_1(index: dict[str, Any]) -> bool:
    return "format" not in index


def fit(
    parameters: np.ndarray, model: str, path: Path, key: str
) -> tuple[dict[str, Any], Draws, Draws]:
    """A fit's model, parameters and sampler statistics. The last two were structured arrays."""
    (stats,) = read_stored(path, f"{key}/stats")
    return {"name": model, **MODELS[model]}, _fields(parameters), _fields(stats)


def _fields(array: np.ndarray) -> Draws:
    found = {name: array[name] for name in array.dtype.names or ()}
    return {k: v.astype(float if v.dtype.kind == "f" else v.dtype) for k, v in found.items()}


def record(index: dict[str, Any], path: Path) -> dict[str, Any]:
    """A screen's index, which had its columns and wells in arrays beside it."""
    index = _without_folders(index)
    names = ("compound", "direction", "group", "run", "flags")
    curves = dict(zip(names, zip(*index["curves"], strict=True), strict=True))
    direction = curves["direction"][0]
    curves["flags"] = tuple(_flags(sentences, direction=direction) for sentences in curves["flags"])
    for name in ("log10_conc", "response", "controls"):
        values, ends = read_stored(path, name, f"{name}_ends")
        curves[name] = tuple(np.split(values, ends[:-1]))
    changed: dict[str, Any] = {
        "curves": {k: {"values": v, "chosen": range(len(v))} for k, v in curves.items()},
        "assay": index["assay"] and {k: _table(v, path) for k, v in index["assay"].items()},
        "settings": index["settings"] | {"learn": False},
        "run_priors": _RUN_PRIORS,
        "parts": {},
        "tables": {},
    }
    for name in ("runs", "summary"):
        changed[name] = _table(index[name], path)
        columns = changed[name]["table"]
        # Sentences were joined by semicolons, which their brackets may also hold.
        each = (re.split(r"; (?![^()]*\))", joined) for joined in columns["flags"])
        peaks = map(format_dose, columns["conc_at_dmax_nm"])  # for the advice on a hook
        columns["flag_data"] = [
            _flags(sentences, direction=direction, dose=dose)
            for sentences, dose in zip(each, peaks, strict=True)
        ]
    return index | changed


def _without_folders(index: dict[str, Any]) -> dict[str, Any]:
    """Files that shared a name were called by their full paths, which a report must not send on."""
    inputs = index["provenance"]["inputs"]
    paths = {PurePosixPath(name) for name in inputs if re.match("/|[A-Za-z]:/", name)}
    # As many folders stay as it takes to tell the files apart.
    kept = next(n for n in count(2) if len({path.parts[-n:] for path in paths}) == len(paths))
    text = json.dumps(index)
    folders = {str(path.parents[kept - 1]) for path in paths if len(path.parts) > kept + 1}
    for folder in sorted(folders, key=len, reverse=True):
        text = text.replace(json.dumps(f"{folder}/")[1:-1], "")
    return json.loads(text)


def _table(value: Any, path: Path) -> Any:
    if not (isinstance(value, dict) and (columns := value.get("columns of a table")) is not None):
        return value
    members = read_stored(path, *(member for _, member, _ in columns))
    table = {
        name: values if labels is None else np.array(labels, object)[values]
        for (name, _, labels), values in zip(columns, members, strict=True)
    }
    return {"table": table, "dtypes": {}}


def _flags(sentences: list[str], **known: str) -> str:
    return flags_to_json(_flag(sentence, known) for sentence in sentences if sentence)


def _flag(sentence: str, known: dict[str, str]) -> Flag:
    """The flag that a sentence stood for; any other is kept as a note."""
    for kind, pattern in _SENTENCES.items():
        if found := re.fullmatch(rf"(?:run (?P<runs>.*?): )?{pattern}", sentence):
            named = found.groupdict()
            runs = named.pop("runs")
            figures = {k: float(v) if k in _NUMBERS else v for k, v in named.items()}
            figures["dose"] = "the dose at Dmax"  # which the advice on a hook names
            return Flag(kind, runs.split(", ") if runs else (), **known | figures)
    return as_flag(sentence)
