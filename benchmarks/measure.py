"""Time a command, with every process that it starts."""

import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from llvmlite.binding import get_host_cpu_features


class Cost(NamedTuple):
    """Seconds, and the peak of the summed resident memory of all its processes."""

    cpu_s: float
    wall_s: float
    peak_mb: float


def has_avx_512() -> bool:
    return bool(get_host_cpu_features().get("avx512f"))


def measure(
    command: Sequence[object], cwd: Path | None = None, env: dict[str, str] | None = None
) -> Cost:
    """Run a command to its end, with `env` added. A failure raises, with its output."""
    before, start, peak = os.times(), time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as log:
        process = psutil.Popen(
            [*map(str, command)], cwd=cwd, env=os.environ | (env or {}), stdout=log, stderr=log
        )
        while True:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            with suppress(subprocess.TimeoutExpired, psutil.TimeoutExpired):
                # Look often while it may still be a short command, then seldom, to cost little.
                code = process.wait(0.02 if time.perf_counter() - start < 1 else 0.25)
                break
        wall, after = time.perf_counter() - start, os.times()
        if code:
            log.seek(0)
            raise RuntimeError(f"{command} failed:\n{log.read()[-4000:]}")
    return Cost(sum(after[2:4]) - sum(before[2:4]), wall, peak / 1e6)
