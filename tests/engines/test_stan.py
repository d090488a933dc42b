import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from arviz_stats.base import array_stats

from hookfit.engines import stan, stan_compile
from hookfit.errors import FitError, HookfitError
from hookfit.fitting import fit_curve
from hookfit.models import Paper
from hookfit.settings import Settings
from hookfit.simulate import simulate_curves

((_, CURVE),) = simulate_curves(1, seed=1, shapes=["partial hook"], doses=8, controls=8)
PROGRAM = "parameters { real x; } model {\n#include prior.stan\n}"


@pytest.mark.parametrize(
    "without", ["os.environ['CMDSTAN'] = 'absent'", "sys.modules['cmdstanpy'] = None"]
)
def test_without_stan_the_error_says_how_to_get_it(without):
    code = f"""import os, sys, hookfit; {without}
hookfit.fit_curve(hookfit.Curve("a", range(5), range(5)), hookfit.Settings(model="step"))"""
    failed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    # Not a FitError, or a screen would fail curve after curve.
    assert re.match(r"hookfit.errors.HookfitError: .*CmdStan", failed.stderr.splitlines()[-1])


@pytest.fixture
def builds(monkeypatch, tmp_path):
    """An empty cache, and a compiler that only records what it is asked for."""
    sources = []

    def compile_stan_file(source, **options):
        sources.append(source.read_text())
        time.sleep(0.1)  # long enough for a rival to arrive
        return source

    monkeypatch.setattr(stan_compile, "user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setattr("cmdstanpy.compile_stan_file", compile_stan_file)
    (tmp_path / "a folder").mkdir()
    (tmp_path / "a folder/prior.stan").write_text("x ~ normal(0, 1);")
    (tmp_path / "a folder/toy.stan").write_text(PROGRAM)
    return tmp_path / "a folder/toy.stan", sources


@pytest.mark.stan
def test_a_program_is_compiled_again_only_when_its_code_or_options_change(builds):
    program, sources = builds
    first = stan_compile.compile_program(program)
    program.write_text(f"// a comment\n{PROGRAM}")
    assert stan_compile.compile_program(program) == first
    assert stan_compile.compile_program(program, optimise=False) != first
    program.with_name("prior.stan").write_text("x ~ normal(0, 2);")
    assert stan_compile.compile_program(program) != first
    assert len(sources) == 3
    assert "normal(0, 2)" in sources[-1]


@pytest.mark.stan
def test_rivals_compile_once(builds):
    program, sources = builds
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(stan_compile.compile_program, [program] * 4))) == 1
    assert len(sources) == 1


@pytest.mark.stan
def test_a_bad_program_compiler_or_cache_is_named(builds, monkeypatch, tmp_path):
    program, _ = builds

    def no_compiler(source, **options):
        raise ValueError("make: c++: No such file or directory")

    monkeypatch.setattr("cmdstanpy.compile_stan_file", no_compiler)
    with pytest.raises(HookfitError, match=r"(?s)C\+\+ compiler.*No such file"):
        stan_compile.compile_program(program)
    monkeypatch.setattr(stan_compile, "user_cache_path", lambda name: program)
    with pytest.raises(HookfitError, match="Make that folder writable"):
        stan_compile.compile_program(program)
    program.write_text("parameters { real x }")
    with pytest.raises(HookfitError, match=r"toy\.stan is not a valid Stan program"):
        stan_compile.compile_program(program)


@pytest.mark.stan
def test_tuned_program_has_the_posterior_of_the_plain_transcription():
    tuned = next(stan.sample(Paper(), CURVE, np.random.default_rng(1), draws=2000)).parameters
    plain = stan.run_program(
        "reference/paper_plain", Paper().stan_data(CURVE), seed=1, draws=1500, optimise=False
    ).parameters
    assert set(tuned) == set(plain)
    for name in plain:
        for cut in np.quantile(plain[name], [0.1, 0.5, 0.9], axis=(0, 1)):
            below = [(draws[name] < cut).astype(float) for draws in (tuned, plain)]
            errors = [array_stats.mcse(values, chain_axis=0, draw_axis=1) for values in below]
            gap = below[0].mean(axis=(0, 1)) - below[1].mean(axis=(0, 1))
            assert np.all(np.abs(gap) < 4 * np.hypot(*errors)), name


@pytest.mark.stan
def test_a_seed_fixes_the_draws_and_no_file_is_left(monkeypatch, tmp_path):
    stan_compile.compile_program("paper")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    first, again, other = (
        next(stan.sample(Paper(), CURVE, np.random.default_rng(seed), warmup=50, draws=60))
        for seed in (1, 1, 2)
    )
    assert first.parameters["dose_mean"].shape == (4, 60, 8)
    assert first.stats["diverging"].shape == (4, 60)
    assert np.array_equal(first.parameters["theta"], again.parameters["theta"])
    assert not np.array_equal(first.parameters["theta"], other.parameters["theta"])
    assert not list(tmp_path.iterdir())


@pytest.mark.stan
def test_a_short_fit_is_extended_until_it_converges():
    fit = fit_curve(CURVE, Settings(model="paper", engine="stan", warmup=50, draws=50))
    assert fit.iterations > 50
    assert fit.flags == ()


@pytest.mark.stan
def test_a_fit_that_still_fails_is_flagged(monkeypatch):
    monkeypatch.setattr(stan, "ATTEMPTS", ((0, 0, 0.1), (0, 10, 0.1)))
    fit = fit_curve(CURVE, Settings(model="paper", engine="stan", warmup=100, draws=50))
    assert fit.iterations == 60
    assert [flag.split(" (")[0] for flag in fit.flags] == ["not converged", "divergent transitions"]


@pytest.mark.stan
def test_data_that_stan_rejects_fail_that_curve_alone():
    with pytest.raises(FitError, match=r"the sampler failed.*n_doses"):
        stan.run_program("paper", Paper().stan_data(CURVE) | {"n_doses": 0}, seed=1)
