import os
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest
from pandas.testing import assert_frame_equal

import hookfit
from hookfit import HookfitError, Settings
from hookfit.screening import parallel
from hookfit.screening.parallel import count_workers
from hookfit.screening.worker import fit_batch
from hookfit.simulate import simulate_curves
from hookfit.store.chunks import FitStore

CURVES = [curve for _, curve in simulate_curves(3, seed=1)]
CURVES.append(replace(CURVES[0], compound="constant", response=CURVES[0].response * 0))


@pytest.fixture(scope="module")
def expected():
    return hookfit.fit(CURVES, jobs=1).summary


def test_a_script_with_no_main_guard_gets_the_same_answer_from_two_processes(tmp_path, expected):
    (tmp_path / "script.py").write_text(
        "import hookfit\n"
        "from hookfit.simulate import simulate_curves\n"
        "print('started')\n"
        "hookfit.fit([c for _, c in simulate_curves(3, seed=1)], jobs=2, out='out')\n"
    )
    run = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True)
    assert (run.stdout.split(), run.stderr) == ([b"started"], b"")
    assert_frame_equal(
        hookfit.load(tmp_path / "out").summary, expected[:-1], check_dtype=False, check_exact=True
    )


def test_a_curve_that_kills_its_worker_fails_alone():
    class Fatal(hookfit.Curve):
        def __reduce__(self):
            return os._exit, (1,)

    fatal = Fatal("fatal", CURVES[0].log10_conc, CURVES[0].response)
    # With learning, its wells would have a say in the others' priors.
    expected = hookfit.fit(CURVES, jobs=1, learn=False).summary
    found = hookfit.fit([fatal, *CURVES], jobs=2, learn=False).summary
    assert_frame_equal(found[:-1], expected, check_exact=True)
    assert found["flags"].iloc[-1] == "not fitted: the sampler crashed"


def test_tiny_inputs_start_no_worker():
    assert count_workers(20, "fast", None) == count_workers(1, "fast", 8) == 1


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="no CPU affinity here")
def test_only_the_allowed_cores_are_used():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        assert count_workers(10_000, "fast", None) == 1
    finally:
        os.sched_setaffinity(0, allowed)


def test_a_worker_with_other_code_refuses():
    with pytest.raises(HookfitError, match="another version"):
        fit_batch({}, Settings(), "other")


def test_dask_gives_the_same_answer_though_a_worker_is_killed(tmp_path, monkeypatch, expected):
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None)
    command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
    command += ["--host=127.0.0.1", "--nthreads=1", "--no-nanny", "--no-dashboard"]
    command += ["--dashboard-address=127.0.0.1:0", f"--local-directory={tmp_path}"]
    workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
    add, batches = FitStore.add, []

    def add_then_kill(*arguments):
        workers[0].kill()
        batches.append(add(*arguments))

    monkeypatch.setattr(FitStore, "add", add_then_kill)
    try:
        with closing(cluster), distributed.Client(cluster) as client:
            client.wait_for_workers(2, timeout=120)
            found = hookfit.fit(CURVES, scheduler=cluster.scheduler_address)
            assert (len(client.nthreads()), len(batches) > 2) == (1, True)
            again = hookfit.fit(CURVES, scheduler=client)
    finally:
        for worker in workers:
            worker.kill()
            worker.wait()
    assert_frame_equal(found.summary, expected, check_exact=True)
    assert_frame_equal(again.summary, expected, check_exact=True)


def test_a_scheduler_with_no_workers_says_so(monkeypatch, capsys):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(parallel, "WORKER_SECONDS", 0.2)
    cluster = distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None)
    with closing(cluster), pytest.raises(HookfitError, match=r"no workers.*dask worker tcp"):
        hookfit.fit(CURVES, scheduler=cluster.scheduler_address)
    assert "has no workers; waiting" in capsys.readouterr().err
