"""Each feature at its usual size and at ten times that. Cost should grow no faster than the job."""

import json
import shutil
from pathlib import Path

from benchmarks import inputs
from benchmarks.bench import Bench, Rows, row
from benchmarks.measure import Cost
from hookfit.report import NOTEBOOK

GROWTH = "CPU to that at a tenth of the size"
USUAL_CURVES = frozendict(
    {
        "plates, with learning": (inputs.plates, 96),
        "reader exports": (inputs.exports, 96),
        "a viability read": (inputs.second_reads, 96),
        "time courses": (inputs.time_courses, 16),
    }
)
REPORT = """
import json
from hookfit.report import write_report
write_report(hookfit.fit(protocol=json.loads(argv[0]), out=argv[1]))
"""
IN_BROWSER = """
import shutil
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
    page.goto(argv[0])
    page.evaluate("new Promise(requestAnimationFrame)")
"""


def _grown(task: str, through: str, sizes: tuple[int, int], costs: list[Cost]) -> Rows:
    yield row(task, through, sizes[0], costs[0])
    yield row(task, through, sizes[1], costs[1], ratio=costs[1].cpu_s / costs[0].cpu_s, of=GROWTH)


def features(bench: Bench) -> Rows:
    """Each kind of experiment with its report, through each interface, and its page in Chromium."""
    for task, (make, usual) in USUAL_CURVES.items():
        sizes, costs = (usual, 10 * usual), {}
        for options in (make(bench.new_path(), curves) for curves in sizes):
            protocol, out = bench.protocol(options), bench.new_path()
            for through, cost in {
                "command": bench.command("report", "--protocol", protocol, "-o", out),
                "Python": bench.python(REPORT, json.dumps(options), bench.new_path()),
                "papermill": bench.papermill(NOTEBOOK, **options),
                "Chromium": bench.python(IN_BROWSER, (out / "report" / "index.html").as_uri()),
            }.items():
                costs.setdefault(through, []).append(cost)
        for through, found in costs.items():
            yield from _grown(task, through, sizes, found)


def weekly(bench: Bench) -> Rows:
    """The report of the fifth week and of the fiftieth, with the earlier weeks already fitted."""
    sizes, costs = (5 * inputs.CURVES_A_PLATE, 50 * inputs.CURVES_A_PLATE), []
    for curves in sizes:
        folder = bench.new_path()
        protocol = bench.protocol(inputs.weeks(folder, curves) | {"out": str(bench.new_path())})
        newest = max(folder.glob("week-*.csv"))
        held_back = Path(shutil.move(newest, bench.new_path()))
        bench.command("fit", "--protocol", protocol)
        held_back.rename(newest)
        costs.append(bench.command("report", "--protocol", protocol))
    yield from _grown("one more week", "command", sizes, costs)


def doses(bench: Bench) -> Rows:
    """Curves of 10 doses and of 100, with start-up taken off."""
    curves, start, costs = 2 * bench.small, bench.fit(1)[1].cpu_s, []
    for count in (10, 100):
        cost = bench.fit_with(inputs.doses(bench.new_path(), curves, count), "--jobs", 1)[1]
        costs.append(cost := cost._replace(cpu_s=cost.cpu_s - start))
        growth = {"ratio": cost.cpu_s / costs[0].cpu_s, "of": GROWTH} if costs[1:] else {}
        yield row(f"fit {count} doses", "command", curves, cost, **growth)
