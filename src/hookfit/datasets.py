"""Other people's data, which hookfit never ships: read from HOOKFIT_DATA, or downloaded once."""

import hashlib
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
lazy import pooch

from hookfit.errors import HookfitError, InputError

ADDRESS = "https://raw.githubusercontent.com"
"""Where files come from, unless HOOKFIT_DATA_URL names a mirror with the same paths."""
TIMEOUT_SECONDS = 3

_PAPER = "elizavetasemenova/gp_concentration_response/af0d47a3a2b4cff4a0e3c6acbdc9d3fd24da06e4"
_CURVE_CURATOR = "kusterlab/curve_curator/71e46f7222f825f446e9aff3fb5a3bee9473e309"
SARCOMA_DOSES_NM = (0.17, 0.51, 1.52, 4.57, 13.72, 41.15, 123.5, 370.4, 1111, 3333, 10000)


class DataUnavailable(HookfitError):
    """A public file is neither on this machine nor to be downloaded."""


@dataclass(frozen=True)
class PublicFile:
    path: str
    sha256: str


REGISTRY = {
    "paper-compound/compound.csv": PublicFile(
        f"{_PAPER}/datagp/compound.csv",
        "70fcfe3a46cc936f1274ee84acd0f0a45ac2dc2f23c6c7918074546e981d6b37",
    ),
    "paper-compound/controls.csv": PublicFile(
        f"{_PAPER}/datagp/controls.csv",
        "39c38777537617ae3a100cd4055ecd84f8a2943681e83820e959772ec017fb40",
    ),
    "sarcoma-viability/ratio_data.txt": PublicFile(
        f"{_CURVE_CURATOR}/example_datasets/viability_Sarcoma/independent/ratio_data.txt",
        "52812d1acd158700225ffb230789ef9f4477c57b87df1224852dc649bd6ee7c2",
    ),
}


def fetch(name: str) -> Path:
    """The checked local copy of a file in `REGISTRY`, or `DataUnavailable` with the remedy."""
    if name not in REGISTRY:
        raise InputError(f"There is no public file {name!r}; choose from {', '.join(REGISTRY)}.")
    path = None
    try:
        path = _local_copy(name) or _download(name)
        return path
    finally:
        # The book's cache listens, so that a chapter is rerun once its data can be had.
        sys.audit("hookfit.dataset", name, path is not None)


def paper_compound() -> tuple[Path, Path]:
    """The compound and controls files of Semenova et al. (2021), doi 10.1177/24725552211028142.

    Concentrations are in µM, and responses in percent change from vehicle.
    """
    return fetch("paper-compound/compound.csv"), fetch("paper-compound/controls.csv")


def sarcoma_viability() -> pd.DataFrame:
    """The viability screen of Lee et al., doi 10.1038/s44320-023-00004-7, one row a well.

    Columns: `cell_line`, `compound`, `replicate`, `concentration_nM` and `response`, a fraction of
    vehicle. The vehicle column is 1 by construction and says nothing of noise, so it is left out.
    """
    wide = pd.read_csv(fetch("sarcoma-viability/ratio_data.txt"), sep="\t")
    names = wide["Name"].str.extract(r"(?P<cell_line>\S+) (?P<compound>.+) (?P<replicate>\d+)$")
    doses = {f"Raw {number}": dose for number, dose in enumerate(SARCOMA_DOSES_NM, start=1)}
    wells = names.join(wide[list(doses)].rename(columns=doses)).melt(
        list(names), var_name="concentration_nM", value_name="response"
    )
    wells = wells.astype({"concentration_nM": float}).dropna(subset="response")
    return wells.sort_values([*names, "concentration_nM"], ignore_index=True)


def _local_copy(name: str) -> Path | None:
    folder = os.environ.get("HOOKFIT_DATA")
    if not folder or not (path := Path(folder, name).expanduser().absolute()).is_file():
        return None
    if hashlib.sha256(path.read_bytes()).hexdigest() != REGISTRY[name].sha256:
        raise DataUnavailable(
            f"{name} in HOOKFIT_DATA is not the published file (its SHA-256 differs). "
            f"Replace it with {_address(name)}"
        )
    return path


def _address(name: str) -> str:
    return f"{os.environ.get('HOOKFIT_DATA_URL', ADDRESS).rstrip('/')}/{REGISTRY[name].path}"


def _download(name: str) -> Path:
    store = pooch.create(
        path=pooch.os_cache("hookfit") / "data",
        base_url="",
        registry={name: f"sha256:{REGISTRY[name].sha256}"},
        urls={name: _address(name)},
    )
    pooch.get_logger().setLevel("WARNING")  # its notes go to stderr, and so into pages
    try:
        # Two chapters may ask at once, and pooch fails if the other makes this folder first.
        (Path(store.abspath) / name).parent.mkdir(parents=True, exist_ok=True)
        return Path(store.fetch(name, downloader=pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)))
    except (OSError, ValueError) as error:
        reason = "its SHA-256 differs" if type(error) is ValueError else type(error).__name__
        raise DataUnavailable(
            f"{name} could not be downloaded ({reason}). Save {_address(name)} as {name} "
            "inside a folder, and name that folder in the environment variable HOOKFIT_DATA."
        ) from error
