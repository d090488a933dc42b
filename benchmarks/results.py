"""The table of current figures, which the manual's performance page shows."""

from pathlib import Path

import pandas as pd

RESULTS = Path(__file__).with_name("results.csv")


def replace_section(path: Path, name: str, rows: pd.DataFrame) -> None:
    """Save a section's rows in place of its earlier ones."""
    if path.exists():
        rows = pd.concat([pd.read_csv(path).query("section != @name"), rows])
    rows.to_csv(path, index=False, float_format="%g")
