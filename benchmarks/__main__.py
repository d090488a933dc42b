"""Time each feature through each interface, with peak memory. Run it on a quiet machine."""

import argparse
import platform
import tempfile
from pathlib import Path

import pandas as pd
from llvmlite.binding import get_host_cpu_name
from loky import cpu_count

from benchmarks.bench import Bench
from benchmarks.measure import has_avx_512
from benchmarks.results import RESULTS, replace_section
from benchmarks.sections import SECTIONS
from hookfit.errors import HookfitError

COLUMNS = (
    "section task through curves cpu_s wall_s peak_mb cpu_ms_a_curve kb_a_curve ess_per_s "
    "ratio of machine"
)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        epilog="\n".join(f"{name:9}{section.__doc__}" for name, section in SECTIONS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("sections", nargs="*", metavar="SECTION", help="by default, all below")
    for size, curves in (("small", 100), ("large", 2000), ("huge", 20_000)):
        parser.add_argument(
            f"--{size}", type=int, default=curves, metavar="N", help=f"{curves} curves"
        )
    parser.add_argument(
        "--out",
        type=Path,
        default=RESULTS,
        help="the table in which these sections' rows are replaced",
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - SECTIONS.keys():
        parser.error(f"there is no section {min(unknown)!r}; choose from {', '.join(SECTIONS)}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    processor = f"{get_host_cpu_name()} {'with' if has_avx_512() else 'without'} AVX-512"
    machine = f"{cpu_count()} cores of {processor}, Python {platform.python_version()}"
    with tempfile.TemporaryDirectory(prefix="hookfit-benchmarks-") as folder:
        bench = Bench(Path(folder), arguments.small, arguments.large, arguments.huge)
        bench.fit(1, "--seed", 2)  # compiles the fast engine, if that is still to do
        for name in arguments.sections or SECTIONS:
            try:
                rows = [{"section": name, "machine": machine} | r for r in SECTIONS[name](bench)]
            except HookfitError as error:
                print(f"\n{name}: skipped. {error}")
                continue
            table = pd.DataFrame(rows, columns=COLUMNS.split())
            table = table.round({"peak_mb": 0, "ess_per_s": 0, "curves": 0}).round(2)
            shown = table.drop(columns="machine").dropna(axis=1, how="all")
            print(
                f"\n{shown.to_string(index=False, na_rep='', float_format='{:g}'.format)}",
                flush=True,
            )
            replace_section(arguments.out, name, table)


if __name__ == "__main__":
    main()
