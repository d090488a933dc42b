"""One style of progress bar."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

lazy from rich.console import Console
lazy from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

lazy from hookfit.numerics.compiled import before_compiling


@cache
def _explain_the_wait() -> None:
    print("Compiling the sampler. This takes about 20 s, on first use only.", file=sys.stderr)


@contextmanager
def progress_bar(
    label: str, total: int, done: int = 0, *, show: bool = True
) -> Iterator[Callable[[int], None]]:
    """A bar on standard error, and the function that advances it."""
    if not show:
        yield lambda _: None
        return
    columns = (
        label,
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(elapsed_when_finished=True),
    )
    # Rich's own notebook display needs widgets; as a terminal, a notebook redraws the line itself.
    console = Console(stderr=True)
    if console.is_jupyter:
        console = Console(stderr=True, force_jupyter=False, force_terminal=True)
    with (
        Progress(*columns, console=console, refresh_per_second=4) as bar,
        before_compiling(_explain_the_wait),
    ):
        task = bar.add_task(label, total=total, completed=done)
        yield lambda steps: bar.advance(task, steps)
