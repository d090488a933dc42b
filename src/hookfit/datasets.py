"""Other people's data, which hookfit never ships: read from HOOKFIT_DATA, or downloaded once."""

import hashlib
import io
import os
import re
from dataclasses import dataclass
from pathlib import Path
from string import ascii_uppercase

import pandas as pd
lazy import pooch

from hookfit.errors import HookfitError, InputError

ADDRESS = "https://raw.githubusercontent.com"
"""Where files come from, unless HOOKFIT_DATA_URL names a mirror with the same paths."""
TIMEOUT_SECONDS = 3

_PAPER = "elizavetasemenova/gp_concentration_response/af0d47a3a2b4cff4a0e3c6acbdc9d3fd24da06e4"
_CURVE_CURATOR = "kusterlab/curve_curator/71e46f7222f825f446e9aff3fb5a3bee9473e309"
_IVANOV = (
    "ivanov-laboratory/TPD/963dcf6fadab64f3262ac4b8317a0295243048d3/"
    "manuscript_sample_data_and_analysis"
)
_FRET_FILES = frozendict(dBET1="dBET1_BRD4_exp03.txt", dBET6="dBET6_BRD4_exp01.txt")
_FRET_READS = frozendict(donor="485/20,528/20", acceptor="485/20,635/32")
FRET_DOSES_NM = (0, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000)
FRET_SUBSTRATE_NM = (200, 400, 600, 800)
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
    "ivanov-fret/dBET1_BRD4_exp03.txt": PublicFile(
        f"{_IVANOV}/dBET1_BRD4_exp03.txt",
        "71a895b4945154d3a67e4ea480f270939f66d256988d42ec00268e3ef24c5618",
    ),
    "ivanov-fret/dBET6_BRD4_exp01.txt": PublicFile(
        f"{_IVANOV}/dBET6_BRD4_exp01.txt",
        "fdb070fd0be4344cc7cca08500c4b75a317a4750ea19727dbdef00d1c6c9abc3",
    ),
}


def fetch(name: str) -> Path:
    """The checked local copy of a file in `REGISTRY`, or `DataUnavailable` with the remedy."""
    if name not in REGISTRY:
        raise InputError(f"There is no public file {name!r}; choose from {', '.join(REGISTRY)}.")
    return _local_copy(name) or _download(name)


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


def ivanov_fret() -> pd.DataFrame:
    """Two PROTACs of the Ivanov laboratory, hooks and all: one row for each well and time.

    The assay follows ubiquitination of BRD4's second bromodomain by cereblon, in a tube; it is not
    degradation in cells. `acceptor` over `donor` falls as ubiquitin is transferred, in vehicle too.
    The other columns are `compound`, `plate`, `well`, `substrate_nM`, `replicate`,
    `concentration_nM` and `time_h`. The files name no wells, so these count from A01.
    """
    return pd.concat(map(_fret_plate, _FRET_FILES), ignore_index=True)


def _fret_plate(compound: str) -> pd.DataFrame:
    columns = [(replicate, amount) for replicate in (1, 2) for amount in FRET_SUBSTRATE_NM]
    wells = pd.DataFrame(
        [
            (compound, compound, f"{row}{column:02}", amount, replicate, float(dose))
            for row, dose in zip(ascii_uppercase, FRET_DOSES_NM, strict=False)
            for column, (replicate, amount) in enumerate(columns, start=1)
        ],
        columns=["compound", "plate", "well", "substrate_nM", "replicate", "concentration_nM"],
    )
    text = fetch(f"ivanov-fret/{_FRET_FILES[compound]}").read_text(encoding="ascii")
    # Each read is a block under its filters' name. A line is a time, a temperature and the wells.
    _, *blocks = re.split("|".join(_FRET_READS.values()), text)
    reads = {}
    for name, block in zip(_FRET_READS, blocks, strict=True):
        lines = pd.read_csv(io.StringIO(block), sep="\t", names=["clock", "celsius", *wells.well])
        lines.index = pd.to_timedelta(lines["clock"]) / pd.Timedelta(hours=1)
        reads[name] = lines[wells.well].rename_axis(index="time_h", columns="well").stack()
    return wells.merge(pd.DataFrame(reads).reset_index(), on="well")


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
