"""A study's table in data/studies/, with the seed and settings that made it."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / "data" / "studies"


def write_table(name: str, table: pd.DataFrame, *, seed: int, **settings: Any) -> Path:
    """Save `table` (without its index) as NAME.csv, and how it was made as NAME.json."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    path = FOLDER / f"{name}.csv"
    table.to_csv(path, index=False, float_format="%.6g", lineterminator="\n")
    record = {"seed": seed, **settings}
    path.with_suffix(".json").write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")
    return path


def read_table(name: str) -> pd.DataFrame:
    """A saved table. Its `attrs` hold the seed and the other settings."""
    table = pd.read_csv(FOLDER / f"{name}.csv")
    table.attrs = json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))
    return table


def origin(table: pd.DataFrame) -> str:
    """A sentence for the chapter that shows a saved table."""
    return f"The table was computed beforehand, with seed {table.attrs['seed']}."
