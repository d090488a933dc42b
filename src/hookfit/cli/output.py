"""What the command prints. Users' text is never read as markup or as terminal codes."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd
    from rich.console import Console

    from hookfit.results import Results

MAX_ROWS = 20


def _console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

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


def show_table(frame: "pd.DataFrame") -> None:
    """Print a table whose cells are already worded."""
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for name in frame:
        table.add_column(_plain(name), overflow="fold")
    for row in frame.itertuples(index=False):
        table.add_row(*map(_plain, row))
    _console().print(table)


def show_results(results: "Results") -> None:
    """The best compounds of each group, the notes, and where to find the rest."""
    from hookfit.display import readable

    summary = results.summary
    each = max(1, MAX_ROWS // len(results.groups))
    best = summary.groupby(list(results.by)).head(each) if results.by else summary
    best = best.head(MAX_ROWS)
    show_table(readable(best, results.by, results.direction))
    shown = f"; the best {len(best)} are shown" if len(best) < len(summary) else ""
    say(f"{results.headline}{shown}. Brackets hold 95% intervals.")
    for note in results.notes:
        say(note)
    say(f"Tables: {results.folder}/summary.csv and others beside it")
