"""The tidy table of wells, and the curves that are cut from it."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hookfit.assay.wells.baselines import LOW_DOSES
from hookfit.assay.wells.flags import curve_flags
from hookfit.assay.wells.grouping import group_ids
from hookfit.assay.wells.viability import TOO_FEW_CELLS
from hookfit.curves import DECIMALS, Curve, Direction
from hookfit.flags import Flag
from hookfit.wording import count

MOST_CONTROLS = 384
"""More vehicle wells than this would slow each fit and teach it nothing."""
_LATER_COLUMNS = frozendict(bound=0, dilution_series="", baseline="")
"""What wells that were stored by an earlier version lack."""
_FOR_CURVES = ("role", "plate", "well", "log10_conc", "response", "left_out", *_LATER_COLUMNS)
_CONTROL_FIELDS = frozendict(controls="response", control_plate="plate", control_well="well")


@dataclass(frozen=True, eq=False, repr=False)
class Assay:
    """Every well that was read, used or not, with what is known of its plate.

    Attributes:
        wells: One row a well: `compound`, the `by` columns, `run`, `plate`, `well` (text, empty
            when unknown), `role`, `log10_conc` (molar), `signal` (as read), `response` (percent
            change from vehicle), `left_out` (the reason; empty when used), `source`, `bound` (−1 or
            +1 where the true response is below or above that given), `dilution_series` and
            `baseline` (`own vehicle` or `low doses`, where 100% is not the plate's vehicle).
            A viability read adds `viability`, in percent of vehicle.
        by: The columns within which curves are fitted and ranked.
        direction: `down` for degraders, `up` for rising assays.
        scale: A sentence on the scale of the readings and how they were normalised.
        notes: What was read and skipped, and what was assumed.
        inputs: The SHA-256 of each input, by name.
        qc: One row a plate (within the `by` columns and `run`).
        traces: For a time course, a row for each `trace` (a column of `wells`) and `time_h`: the
            corrected read as `response`, and its `smoothed` value. In `wells`, `signal` is then
            percent of vehicle at the well's deepest.
        compounds: One row for each `compound` of `wells`, where a compound with several batches is
            named `A-1 (batch 02)`: its `parent` and `batch` as typed, and each of the user's
            columns that is constant for it, with `+` before its header.
    """

    wells: pd.DataFrame
    by: tuple[str, ...] = ()
    direction: Direction = "down"
    scale: str = ""
    notes: tuple[str, ...] = ()
    inputs: dict[str, str] = field(default_factory=dict)
    qc: pd.DataFrame = field(default_factory=pd.DataFrame)
    traces: pd.DataFrame = field(default_factory=pd.DataFrame)
    compounds: pd.DataFrame = field(default_factory=pd.DataFrame)

    def __post_init__(self) -> None:
        missing = {name: value for name, value in _LATER_COLUMNS.items() if name not in self.wells}
        object.__setattr__(self, "wells", self.wells.assign(**missing))

    def __repr__(self) -> str:
        samples = self.wells[self.wells.role == "sample"]
        return (
            f"<Assay: {samples.compound.nunique():,} compounds, {len(self.wells):,} wells "
            f"({len(self.left_out):,} left out), {len(self.qc):,} plates. {self.scale}>"
        )

    @property
    def is_time_course(self) -> bool:
        """Whether the same wells were read at several times."""
        return len(self.traces) > 0

    @property
    def has_viability(self) -> bool:
        """Whether the wells have a viability read."""
        return "viability" in self.wells and "viability" not in self.by

    @property
    def left_out(self) -> pd.DataFrame:
        """The wells that no fit uses, each with its reason."""
        return self.wells[self.wells.left_out != ""]

    def curves(self) -> list[Curve]:
        """One curve per group, compound and run, sorted so, with its own plates' vehicle wells.

        A compound with no usable well gives an empty curve, with the reason in its flags.
        """
        plate_keys, curve_keys = [*self.by, "run", "plate"], [*self.by, "compound", "run"]
        wells = self.wells[self.wells.role.isin(["sample", "vehicle"])]
        units = pd.MultiIndex.from_frame(self.qc[plate_keys])
        # The user's own columns may be called anything, so these two take their place.
        wells = wells[list(_FOR_CURVES)].assign(
            unit=units.get_indexer(pd.MultiIndex.from_frame(wells[plate_keys])),
            curve=group_ids(wells, curve_keys),
        )
        vehicle = wells[(wells.role == "vehicle") & (wells.left_out == "")]
        # Vehicle that was set to the reference, or is its own median, says nothing about noise.
        vehicle = vehicle[vehicle.response.ne(0).groupby(vehicle.unit).transform("any")]
        vehicle = vehicle.sort_values(["response", "plate", "well"])
        vehicle_on = vehicle.groupby("unit").indices
        controls = {name: vehicle[column].to_numpy() for name, column in _CONTROL_FIELDS.items()}
        samples = wells[wells.role == "sample"].sort_values("curve", kind="stable")
        is_used = (samples.left_out == "").to_numpy()
        flags = curve_flags(samples[is_used], self.qc)
        for number in samples.curve[is_used & (samples.baseline == LOW_DOSES)].unique().tolist():
            flags[number].append(Flag("no_vehicle"))

        emptied = samples.curve[samples.left_out == TOO_FEW_CELLS].value_counts()
        for number, wells_lost in zip(emptied.index.tolist(), emptied.tolist(), strict=True):
            flags[number].append(Flag("too_few_cells", wells=count(wells_lost, "well")))
        batches = self.compounds.reindex(columns=["compound", "parent", "batch"]).to_numpy()
        batch_of = {
            name: (parent, batch) for name, parent, batch in batches if batch or name != parent
        }

        log10_conc, response, unit, reasons = (
            samples[name].to_numpy() for name in ("log10_conc", "response", "unit", "left_out")
        )
        plate, well, series = (
            samples[n].to_numpy(str) for n in ("plate", "well", "dilution_series")
        )
        bound = samples.bound.to_numpy()
        numbers, starts = np.unique(samples.curve, return_index=True)
        labels = self.wells.loc[samples.index[starts], curve_keys].to_numpy().tolist()
        floors = self.qc.reindex(columns=["no_signal"]).no_signal.to_numpy(float)
        shared: dict[frozenset[int], Curve] = {}
        curves = []
        for number, rows, (*group, compound, run) in zip(
            numbers.tolist(), np.split(np.arange(len(samples)), starts)[1:], labels, strict=True
        ):
            used = rows[is_used[rows]]
            if not len(used):
                why = ", ".join(sorted(set(reasons[rows]))[:3])
                flags[number].append(Flag("no_wells", reasons=why))
            plates = frozenset(unit[used].tolist())
            pooled = _pool(vehicle_on, frozenset() if plates in shared else plates)
            curve = Curve(
                compound,
                log10_conc[used],
                response[used],
                direction=self.direction,
                group=tuple(zip(self.by, group, strict=True)),
                run=run,
                flags=tuple(flags[number]),
                batch_of=batch_of.get(compound, ()),
                plate=plate[used],
                well=well[used],
                series=series[used],
                bound=bound[used],
                no_signal=_lowest(floors[unit[used]]),
                **{name: values[pooled] for name, values in controls.items()},
            )
            # Curves of the same plates hold one array between them, not a sorted copy each.
            first = shared.setdefault(plates, curve)
            for name in _CONTROL_FIELDS:
                object.__setattr__(curve, name, getattr(first, name))
            curves.append(curve)
        return curves

    def viability_curves(self) -> list[Curve]:
        """The same curves, of the cells that are left, with the wells that had too few of them."""
        left_out = self.wells.left_out.replace(TOO_FEW_CELLS, "")
        wells = self.wells.assign(response=self.wells.viability - 100, left_out=left_out, bound=0)
        qc = self.qc.assign(no_signal=-100.0)
        return replace(self, wells=wells, qc=qc, direction="down").curves()


def _lowest(floors: NDArray[np.floating]) -> float | None:
    return (
        round(float(floors.min()), DECIMALS) if len(floors) and np.isfinite(floors).all() else None
    )


def _pool(vehicle_on: dict[int, NDArray[np.intp]], plates: frozenset[int]) -> NDArray[np.intp]:
    """The plates' vehicle wells, or evenly spaced quantiles of them where there are very many."""
    pooled = np.sort(
        np.concatenate([np.empty(0, np.intp), *(vehicle_on[p] for p in plates if p in vehicle_on)])
    )
    if len(pooled) <= MOST_CONTROLS:
        return pooled
    return pooled[((np.arange(MOST_CONTROLS) + 0.5) * len(pooled) / MOST_CONTROLS).astype(int)]
