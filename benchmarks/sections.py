"""What is timed. Each section yields rows; a ratio always compares two figures of one run."""

from dataclasses import replace
from pathlib import Path

import hookfit
from benchmarks import growth, inputs, stan_speed
from benchmarks.bench import SCALE, Bench, Rows, row
from benchmarks.measure import has_avx_512, measure
from benchmarks.peers import peer_program, run_curve_curator, run_drc
from hookfit import examples
from hookfit.engines.stan_compile import compile_program
from hookfit.report.build import NOTEBOOK

ROOT = Path(__file__).resolve().parents[1]
ONE_CORE = ("--jobs", 1)
WITHOUT_AVX_512 = frozendict(
    NUMBA_CPU_NAME="x86-64-v3",
    NUMBA_CPU_FEATURES="",
    NPY_DISABLE_CPU_FEATURES="X86_V4 AVX512_ICL AVX512_SPR",
)
FIT = "hookfit.fit(argv[0], response='change')"


def _on_one_core_and_all(bench: Bench, count: int) -> Rows:
    one, every = bench.fit(count, *ONE_CORE)[1], bench.fit(count)[1]
    yield row("fit on one core", "command", count, one)
    speed_up = one.wall_s / every.wall_s
    yield row("fit", "command", count, every, ratio=speed_up, of="speed to one core's")


def start(bench: Bench) -> Rows:
    """--help, one compound, and the bundled example with and without compiled code."""
    yield row("help", "command", None, bench.command("--help"))
    yield row("fit", "command", 1, bench.fit(1)[1])
    yield row("fit", "Python", 1, bench.python(FIT, bench.wells(1)))
    example = {"data": str(examples.path())}
    cold = bench.fit_with(example, NUMBA_CACHE_DIR=str(bench.new_path()))[1]
    yield row("the first fit after an install", "command", 24, cold)
    warm = bench.command("report", example["data"], "-o", bench.new_path())
    yield row("report", "command", 24, warm)


def fit(bench: Bench) -> Rows:
    """Small and large screens, on one core and on all; with runs and targets."""
    for count in (bench.small, bench.large):
        yield from _on_one_core_and_all(bench, count)
        yield row("fit", "Python", count, bench.python(FIT, bench.wells(count)))
        pooled = bench.fit(count, "--by", "target", repeated=True)[1]
        yield row("fit 2 runs × 2 targets", "command", count, pooled)


def peers(bench: Bench) -> Rows:
    """CPU time beside CurveCurator and drc, on the same curves: simulated plates, and real ones."""
    peer_program("Rscript")
    for name, make in (("simulated plates", inputs.plates), ("real curves", inputs.real_curves)):
        options = make(bench.new_path(), bench.large)
        out, ours = bench.fit_with(options, *ONE_CORE)
        # A peer knows a curve by its name alone.
        curves = [replace(c, compound=f"curve {n}") for n, c in enumerate(hookfit.load(out).curves)]
        disk = sum(file.stat().st_size for file in out.rglob("*")) / 1000 / len(curves)
        yield row(name, "hookfit", len(curves), ours, kb_a_curve=disk)
        costs = {"CurveCurator": run_curve_curator(curves), "drc": run_drc(curves)[1]}
        for peer, cost in costs.items():
            ratio = ours.cpu_s / cost.cpu_s
            yield row(name, peer, len(curves), cost, ratio=ratio, of="hookfit's CPU to the peer's")
        if has_avx_512():
            bench.fit_with(make(bench.new_path(), 20), **WITHOUT_AVX_512)  # compiles for it
            older = bench.fit_with(options, *ONE_CORE, **WITHOUT_AVX_512)[1]
            ratio = {"ratio": older.cpu_s / min(cost.cpu_s for cost in costs.values())}
            yield row(
                name,
                "hookfit without AVX-512",
                len(curves),
                older,
                **ratio,
                of="its CPU to the faster peer's",
            )


def scale(bench: Bench) -> Rows:
    """Is time linear, and memory flat, up to a huge screen?"""
    yield row("fit", "command", bench.large, bench.fit(bench.large)[1])
    yield from _on_one_core_and_all(bench, bench.huge)


def engines(bench: Bench) -> Rows:
    """Both engines on both of the fast engine's models, compiled beforehand."""
    count = max(1, bench.small // 10)
    for model in ("screen", "paper"):
        compile_program(model)
        bench.fit(1, "--model", model)
        for engine in ("fast", "stan"):
            cost = bench.fit(count, "--model", model, "--engine", engine, *ONE_CORE)[1]
            yield row(f"fit {model} with {engine}", "command", count, cost)


def stan(bench: Bench) -> Rows:
    """The paper's Stan program, tuned and as a plain transcription."""
    for program, found in stan_speed.compare().iterrows():
        labels = {"task": f"sample {program}", "through": "Stan", "curves": 1}
        gain = {"ratio": found.speed_up, "of": "the plain program's CPU to this one's"}
        yield labels | {"cpu_s": found.cpu_s, "ess_per_s": found.ess_per_s} | gain


def dask(bench: Bench) -> Rows:
    """A cluster of two workers on loopback, its start included."""
    code = (
        "from distributed import Client\n"
        "with Client(n_workers=2, threads_per_worker=1, host='127.0.0.1',"
        " dashboard_address=None) as client:\n"
        "    hookfit.fit(argv[0], response='change', scheduler=client)"
    )
    for count in (bench.small, bench.large):
        yield row("fit on Dask", "Python", count, bench.python(code, bench.wells(count)))


def stored(bench: Bench) -> Rows:
    """Reading wells, and using results again with no refit."""
    for count in (bench.small, bench.large):
        wells, (out, _) = bench.wells(count), bench.fit(count)
        reading = bench.python("hookfit.read(argv[0], response='change').curves()", wells)
        yield row("read", "Python", count, reading)
        yield row("fit again", "command", count, bench.command("fit", wells, *SCALE, "-o", out))
        for task, code in (("load", ""), ("rank", ".rank(alpha=1).table"), ("plot", ".plot()")):
            yield row(task, "Python", count, bench.python(f"hookfit.load(argv[0]){code}", out))


def design(bench: Bench) -> Rows:
    """Comparing layouts, and planning a retest."""
    layouts = bench.command("design", "--wells", 24, "--noise", 5)
    yield row("compare layouts", "command", None, layouts)
    code = "from hookfit.design import *\ncompare_layouts(24, noise=5)"
    yield row("compare layouts", "Python", None, bench.python(code))
    code = "from hookfit.design import *\nplan_retest(hookfit.load(argv[0]))"
    for count in (bench.small, bench.large):
        out, _ = bench.fit(count)
        yield row("plan a retest", "command", count, bench.command("design", out))
        yield row("plan a retest", "Python", count, bench.python(code, out))


def report(bench: Bench) -> Rows:
    """The report, fitting included."""
    code = (
        "from hookfit.report import write_report\n"
        "write_report(hookfit.fit(argv[0], response='change', out=argv[1]))"
    )
    for count in (bench.small, bench.large):
        wells = bench.wells(count)
        command = bench.command("report", wells, *SCALE, "-o", bench.new_path())
        yield row("report", "command", count, command)
        yield row("report", "Python", count, bench.python(code, wells, bench.new_path()))
        notebook = bench.papermill(NOTEBOOK, data=wells, response="change")
        yield row("report", "papermill", count, notebook)


def book(bench: Bench) -> Rows:
    """One chapter, the whole book, and the book again with nothing changed."""
    for program in sorted(ROOT.glob("stan/*.stan")):
        compile_program(program)
    chapter = bench.papermill(ROOT / "book" / "paper" / "nine-compounds.ipynb")
    yield row("the nine-compound chapter", "papermill", None, chapter)
    build = ["jupyter-book", "build", ".", "--path-output", bench.new_path()]
    for task in ("build the book", "build it unchanged"):
        yield row(task, "Jupyter Book", None, measure(build, ROOT))


SECTIONS = {
    section.__name__: section
    for section in (
        start,
        fit,
        peers,
        scale,
        engines,
        stan,
        dask,
        stored,
        design,
        report,
        growth.features,
        growth.weekly,
        growth.doses,
        book,
    )
}
