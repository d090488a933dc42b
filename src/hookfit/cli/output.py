"""What the command prints. Users' text is never read as markup or as terminal codes."""

import os
import re

lazy import pandas as pd
lazy from rich import box
lazy from rich.console import Console
lazy from rich.table import Table

lazy from hookfit.results.display import readable
lazy from hookfit.results.results import Results
lazy from hookfit.store.folder import NOTES

MAX_ROWS = 20
MAX_NOTES = 24
WIDE_COLUMNS = 140


def _console(*, stderr: bool = False) -> Console:
    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200
    return console


def _plain(text: object) -> str:
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", str(text))


def say(text: str) -> None:
    _console().print(_plain(text), soft_wrap=True)


def complain(text: str, label: str = "Error: ") -> None:
    _console(stderr=True).print(_plain(label + text), style="red", soft_wrap=True)


def show_table(frame: pd.DataFrame) -> None:
    """Print a table whose cells are already worded."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for name in frame:
        table.add_column(_plain(name), overflow="fold")
    for row in frame.itertuples(index=False):
        table.add_row(*map(_plain, row))
    _console().print(table)


def show_results(results: Results) -> None:
    """The best compounds of each group, the notes, and where to find the rest."""
    summary = results.named_summary
    each = max(1, MAX_ROWS // len(results.groups))
    best = summary.groupby(list(results.by)).head(each) if results.by else summary
    best = best.head(MAX_ROWS)
    table = readable(best, results.by, results.direction)
    if _console().width >= WIDE_COLUMNS:
        show_table(table)
    else:
        show_table(table.drop(columns="Flags"))
        for row in best[best["flags"] != ""].to_dict("records"):
            say(" ".join(row[name] for name in ("compound", *results.by)) + f": {row['flags']}")
        say("")
    shown = f"; the best {len(best)} are shown" if len(best) < len(summary) else ""
    say(f"{results.headline}{shown}. Brackets hold 95% intervals.")
    notes, half = results.notes, MAX_NOTES // 2
    if len(notes) > MAX_NOTES + 1:
        notes[half:-half] = [f"({len(notes) - MAX_NOTES:,} more notes are in {NOTES}.)"]
    say("\n".join(notes))
    say(f"Results: {results.folder}{os.sep}summary.csv")
