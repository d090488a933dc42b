"""Simulated example data, with the true values behind it.

`screen` is 24 compounds on two 384-well plates, as raw signal. `nine-compounds` stands in for
the paper's nine compounds, which are not public. `rescue` is one degrader under four conditions.
`time-course` is six compounds in live cells, read for 24 hours. `viability` is six compounds,
some of which kill, with a second read of the living cells.
"""

from pathlib import Path

lazy import pandas as pd

from hookfit.errors import InputError

NAMES = ("screen", "nine-compounds", "rescue", "time-course", "viability")
READER_FILES = ("simulated-plate-1.csv", "simulated-plate-2.csv")
PLATE_MAP, PLATE_LIST = "simulated-map.csv", "simulated-runs.csv"
"""With `READER_FILES`, the wells of `screen` as a lab would have them."""

_IN_WHEEL = Path(__file__).with_name("data")
FOLDER = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[3] / "data" / "examples"


def path(name: str = "screen", *, truth: bool = False) -> Path:
    """An example's long table of wells, which `hookfit.fit` takes as it is, or its true values."""
    if name not in NAMES:
        raise InputError(f"There is no example {name!r}; choose one of {', '.join(NAMES)}.")
    return FOLDER / f"simulated-{name}{'-truth' if truth else ''}.csv"


def truth(name: str = "screen") -> pd.DataFrame:
    """Each compound's `shape` and true `log10_dc50`, `dmax` and `hook`, indexed by compound."""
    return pd.read_csv(path(name, truth=True), index_col="compound")


def write_examples(folder: str | Path) -> list[Path]:
    """Copy the examples into `folder`, the screen first. No different file is overwritten."""
    sources = [path(name, truth=truth) for name in NAMES for truth in (False, True)]
    sources += [FOLDER / name for name in (*READER_FILES, PLATE_MAP, PLATE_LIST)]
    copies = {Path(folder, source.name): source.read_bytes() for source in sources}
    for target, content in copies.items():
        if target.exists() and target.read_bytes() != content:
            raise InputError(f"{target} exists and is not the example. Choose another folder.")
    Path(folder).mkdir(parents=True, exist_ok=True)
    for target, content in copies.items():
        target.write_bytes(content)
    return list(copies)
