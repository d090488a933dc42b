"""Spread batches of curves over this process, this machine's cores or a Dask cluster."""

import gc
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, wait
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

lazy from distributed import Client, KilledWorker
lazy from loky import BrokenProcessPool, ProcessPoolExecutor, cpu_count

from hookfit.errors import HookfitError, InputError
from hookfit.screening.worker import Batch, Task, fit_batch
from hookfit.settings import Running, Settings
from hookfit.store.keys import code_digest

Work = Callable[[Task], Batch]

# A batch is under a second's work or so, which is all that an interruption loses.
BATCH_CURVES = {"fast": 32, "stan": 2}
# Fewer curves than this take less time than starting a process for them.
CURVES_A_WORKER = {"fast": 80, "stan": 2}
TASKS_A_WORKER = 5
CONNECT_SECONDS = 10
WORKER_SECONDS = 60
MAX_CRASHES = 10
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def count_workers(curves: int, engine: str, jobs: int | None) -> int:
    """`jobs`, or as many as are worth starting on the cores that affinity and quota allow."""
    if jobs is not None:
        return max(1, min(jobs, curves))
    if (worthwhile := curves // CURVES_A_WORKER[engine]) < 2:
        return 1
    return min(cpu_count(), worthwhile)


def fit_batches(
    curves: Task, settings: Settings, directory: Path, running: Running
) -> Generator[Batch]:
    """Fit curves by key, yielding each batch as it is done. Close it to stop the workers.

    This machine's workers leave their draws in `directory`; a cluster's send them back.
    """
    if not curves:
        return
    engine = str(settings.engine)
    with ExitStack() as stack:
        client = running.scheduler and _connect(running.scheduler, stack)
        workers = count_workers(len(curves), engine, running.jobs)
        tasks = deque(_split(curves, BATCH_CURVES[engine], workers))
        work = partial(
            fit_batch,
            settings=settings,
            code=code_digest(),
            directory=None if client else directory,
        )
        if client:
            # The workers of a caller's own cluster may stand in a batch queue for hours.
            patient = client is running.scheduler
            yield from _survive_crashes(_on_dask(client, patient), tasks, work)
        elif workers > 1:
            yield from _survive_crashes(_in_processes(workers), tasks, work)
        else:
            yield from map(work, tasks)


def map_on_cores[T, R](work: Callable[[T], R], tasks: list[T], jobs: int | None) -> Generator[R]:
    """The results, in order, of tasks that take a few tenths of a second. Close it to stop."""
    worthwhile = len(tasks) // TASKS_A_WORKER
    if worthwhile < 2 or (count := min(jobs or cpu_count(), worthwhile)) < 2:
        yield from map(work, tasks)
        return
    with _in_processes(count).start() as executor:
        yield from executor.map(work, tasks)


def _split(curves: Task, most: int, workers: int) -> Iterator[Task]:
    """Batches that shrink towards the end, so that the workers finish together."""
    items, left = iter(curves.items()), len(curves)
    while left:
        task = dict(islice(items, min(most, -(-left // (2 * workers)))))
        left -= len(task)
        yield task


class _Workers(NamedTuple):
    """How to start them, how many there are now, and what a task raises if it kills one."""

    start: Callable[[], AbstractContextManager[Executor]]
    size: Callable[[], int]
    crash: type[Exception]


def _on_dask(client: Any, patient: bool) -> _Workers:
    @contextmanager
    def start() -> Iterator[Executor]:
        executor = client.get_executor(pure=False)
        try:
            yield executor
        finally:
            executor.shutdown(wait=False)  # cancels what is still queued

    def size() -> int:
        _wait_for_a_worker(client, patient)
        return sum(client.nthreads().values())

    return _Workers(start, size, KilledWorker)


def _wait_for_a_worker(client: Any, patient: bool) -> None:
    """Return once the cluster has a worker, having said so if it had none."""
    if client.nthreads():
        return
    address = client.scheduler.address
    how = f"Start one with `dask worker {address}`"
    print(f"The Dask scheduler at {address} has no workers; waiting. {how}.", file=sys.stderr)
    try:
        client.wait_for_workers(1, timeout=None if patient else WORKER_SECONDS)
    except TimeoutError:
        raise HookfitError(
            f"The Dask scheduler at {address} had no workers for {WORKER_SECONDS} s. {how}, or "
            "leave out --scheduler, and repeat the command to resume."
        ) from None


def _in_processes(count: int) -> _Workers:
    # Unlike the standard library's, loky's workers do not run the caller's script again.
    @contextmanager
    def start() -> Iterator[Executor]:
        executor = ProcessPoolExecutor(
            count, initializer=_follow_parent, initargs=(os.getpid(),), env=_ONE_THREAD
        )
        try:
            yield executor
        finally:
            executor.shutdown(kill_workers=True)

    return _Workers(start, lambda: count, BrokenProcessPool)


def _survive_crashes(workers: _Workers, tasks: deque[Task], work: Work) -> Iterator[Batch]:
    """After a crash the curves then in hand are tried one by one, so only its cause is lost."""
    crashes = 0
    while tasks:
        # So few tasks wait ahead of the workers that draws never pile up in memory.
        lost = yield from _until_crash(workers, tasks, work, lambda: 2 * workers.size() + 2)
        suspects = deque({key: curve} for task in lost for key, curve in task.items())
        while suspects:
            for task in (yield from _until_crash(workers, suspects, work, lambda: 1)):
                if (crashes := crashes + 1) > MAX_CRASHES:
                    raise HookfitError(
                        "Workers keep dying, perhaps for want of memory. Repeat the command to "
                        "resume, with fewer --jobs."
                    )
                yield Batch({}, None, dict.fromkeys(task, "the sampler crashed"))


def _until_crash(
    workers: _Workers, tasks: deque[Task], work: Work, at_once: Callable[[], int]
) -> Generator[Batch, None, list[Task]]:
    """Work through `tasks`, and return those that were under way if a worker dies."""
    running: dict[Future[Batch], Task] = {}
    with workers.start() as executor:
        try:
            while tasks or running:
                for _ in range(min(len(tasks), at_once() - len(running))):
                    future = executor.submit(work, tasks[0])
                    running[future] = tasks.popleft()
                # The timeout lets a cluster that has grown be given more.
                for future in wait(running, timeout=5, return_when=FIRST_COMPLETED).done:
                    yield future.result()
                    del running[future]
        except workers.crash:
            pass
        except CancelledError:
            raise HookfitError("The cluster has gone. Repeat the command to resume.") from None
    return list(running.values())


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    gc.set_threshold(100_000)  # or a tenth of a worker's start goes on searching for garbage
    signal.signal(signal.SIGINT, lambda *_: None)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def _connect(scheduler: Any, stack: ExitStack) -> Any:
    """The caller's own client, or one that lasts as long as `stack`."""
    if not find_spec("distributed"):
        raise InputError("--scheduler needs Dask: pip install distributed")
    if isinstance(scheduler, Client):
        return scheduler
    try:
        return stack.enter_context(Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False))
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler} ({error}). Give the address that "
            "`dask scheduler` printed, such as tcp://HOST:8786."
        ) from error
