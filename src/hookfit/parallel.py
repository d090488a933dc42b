"""Spread batches of curves over this process, this machine's cores or a Dask cluster."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import ExitStack
from itertools import islice
from typing import Any

from hookfit.curves import Curve
from hookfit.errors import HookfitError, InputError
from hookfit.settings import Settings
from hookfit.store.keys import code_digest
from hookfit.worker import Batch, fit_batch

Task = dict[str, Curve]

# A batch is under a second's work or so, which is all that an interruption loses.
BATCH_CURVES = {"fast": 32, "stan": 2}
# Fewer curves than this take less time than starting a process for them.
CURVES_A_WORKER = {"fast": 32, "stan": 2}
CONNECT_SECONDS = 10
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def count_workers(curves: int, engine: str, jobs: int | None) -> int:
    """`jobs`, or as many as are worth starting on the cores that affinity and quota allow."""
    if jobs is not None:
        return max(1, min(jobs, curves))
    if (worthwhile := curves // CURVES_A_WORKER[engine]) < 2:
        return 1
    from loky import cpu_count

    return min(cpu_count(), worthwhile)


def fit_batches(
    curves: Task, settings: Settings, jobs: int | None = None, scheduler: Any = None
) -> Generator[Batch, None, None]:
    """Fit curves by key, yielding each batch as it is done. Close it to stop the workers."""
    if not curves:
        return
    engine = str(settings.engine)
    with ExitStack() as stack:
        client = scheduler and _connect(scheduler, stack)
        workers = count_workers(len(curves), engine, jobs)
        size = min(BATCH_CURVES[engine], -(-len(curves) // (4 * workers)))
        items = iter(curves.items())
        tasks = deque(iter(lambda: dict(islice(items, size)), {}))
        if client:
            from distributed import KilledWorker

            executor = client.get_executor(pure=False)
            # Asked afresh each time, because a cluster grows and shrinks.
            yield from _drain(
                executor, tasks, settings, lambda: sum(client.nthreads().values()), KilledWorker
            )
        elif workers > 1:
            yield from _fit_in_processes(tasks, settings, workers)
        else:
            yield from (fit_batch(task, settings, code_digest()) for task in tasks)


def _drain(
    executor: Executor,
    tasks: deque[Task],
    settings: Settings,
    workers: Callable[[], int],
    crash: type[Exception],
) -> Iterator[Batch]:
    """Keep the workers busy, with so few tasks ahead of them that draws never pile up."""
    running: dict[Future[Batch], Task] = {}
    try:
        while tasks or running:
            for _ in range(min(len(tasks), 2 * workers() + 2 - len(running))):
                running[executor.submit(fit_batch, tasks[0], settings, code_digest())] = tasks[0]
                tasks.popleft()
            for future in wait(running, timeout=5, return_when=FIRST_COMPLETED).done:
                del running[future]
                yield future.result()
    except crash as error:
        raise HookfitError(
            "A worker was killed, perhaps for want of memory. Repeat the command to resume, "
            "with fewer --jobs if it happens again."
        ) from error
    finally:
        for future in running:
            future.cancel()


def _fit_in_processes(tasks: deque[Task], settings: Settings, workers: int) -> Iterator[Batch]:
    # Unlike the standard library's, loky's workers do not run the caller's script again.
    from loky import BrokenProcessPool, ProcessPoolExecutor

    executor = ProcessPoolExecutor(
        workers, initializer=_follow_parent, initargs=(os.getpid(),), env=_ONE_THREAD
    )
    try:
        yield from _drain(executor, tasks, settings, lambda: workers, BrokenProcessPool)
    finally:
        executor.shutdown(kill_workers=True)


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, lambda *_: None)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def _connect(scheduler: Any, stack: ExitStack) -> Any:
    """The caller's own client, or one that lasts as long as `stack`."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install distributed") from None
    if isinstance(scheduler, Client):
        return scheduler
    try:
        return stack.enter_context(Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False))
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler} ({error}). Give the address that "
            "`dask scheduler` printed, such as tcp://HOST:8786."
        ) from error
