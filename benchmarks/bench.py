"""Simulated inputs and fitted folders, made once and shared by the sections."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from benchmarks.measure import Cost, measure
from hookfit.curves import Curve
from hookfit.simulate import SHAPES, simulate_curves

HOOKFIT = (sys.executable, "-m", "hookfit")
SCALE = ("--response", "change")
CURVES_A_PLATE = 14
"""At 12 doses × 2 wells, with 32 controls, on 384 wells."""
Rows = Iterator[dict[str, Any]]


def row(task: str, through: str, curves: int | None, cost: Cost, **more: Any) -> dict[str, Any]:
    """One row of the table of results."""
    each = 1000 * cost.cpu_s / curves if curves and curves > 1 else None
    labels = {"task": task, "through": through, "curves": curves}
    return labels | cost._asdict() | {"cpu_ms_a_curve": each} | more


class Bench:
    """`small`, `large` and `huge` are numbers of curves."""

    def __init__(self, folder: Path, small: int, large: int, huge: int):
        self.folder, self.small, self.large, self.huge = folder, small, large, huge
        self._fits: dict[tuple[object, ...], tuple[Path, Cost]] = {}
        self._paths = 0

    def new_path(self, suffix: str = "") -> Path:
        self._paths += 1
        return self.folder / f"{self._paths}{suffix}"

    def curves(self, count: int) -> list[Curve]:
        """Every shape in turn, at 12 doses × 2 wells."""
        return [curve for _, curve in simulate_curves(count // len(SHAPES) + 1, seed=6)][:count]

    def wells(self, count: int, *, repeated: bool = False) -> Path:
        """A long table of that many curves; if `repeated`, as two runs on each of two targets."""
        path = self.folder / f"wells-{count}-{repeated}.csv"
        if not path.exists():
            rows = []
            for number, curve in enumerate(self.curves(count // 4 if repeated else count)):
                plate, place = divmod(number, CURVES_A_PLATE)
                wells = zip(10 ** (curve.log10_conc + 9), curve.response, strict=True)
                rows += [(curve.compound, plate, *well) for well in wells]
                rows += [("DMSO", plate, 0, value) for value in curve.controls if not place]
            table = pd.DataFrame(
                rows, columns=["compound", "plate", "concentration_nM", "response"]
            )
            if repeated:
                table = pd.concat(
                    table.assign(target=target, run=run, plate=target + run + table.plate.map(str))
                    for target in "AB"
                    for run in "12"
                )
            table.to_csv(path, index=False, float_format="%.5g")
        return path

    def fit(self, count: int, *options: object, repeated: bool = False) -> tuple[Path, Cost]:
        """The folder that `hookfit fit` writes with these options, and what it cost."""
        if (key := (count, options, repeated)) not in self._fits:
            out = self.new_path()
            wells = self.wells(count, repeated=repeated)
            self._fits[key] = out, self.command("fit", wells, *SCALE, "-o", out, *options)
        return self._fits[key]

    def protocol(self, options: dict[str, Any]) -> Path:
        path = self.new_path(".yaml")
        path.write_text(yaml.safe_dump(options))
        return path

    def fit_with(self, options: dict[str, Any], *more: object, **env: str) -> tuple[Path, Cost]:
        """As `fit`, for any input."""
        out = self.new_path()
        return out, self.command(
            "fit", "--protocol", self.protocol(options), "-o", out, *more, **env
        )

    def command(self, *arguments: object, **env: str) -> Cost:
        return measure([*HOOKFIT, *arguments], self.folder, env)

    def python(self, code: str, *arguments: object) -> Cost:
        """Run `code` in a new interpreter, where `argv` holds the arguments."""
        program = f"import sys, hookfit\nargv = sys.argv[1:]\n{code}"
        return measure([sys.executable, "-c", program, *arguments], self.folder)

    def papermill(self, notebook: Path, **parameters: object) -> Cost:
        given = [part for name, value in parameters.items() for part in ("-r", name, value)]
        command = [sys.executable, "-m", "papermill", notebook, self.new_path(".ipynb"), *given]
        return measure(command, self.folder)
