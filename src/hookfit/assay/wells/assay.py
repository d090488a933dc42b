"""The tidy table of wells, and the curves that are cut from it."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from hookfit.assay.wells.flags import curve_flags
from hookfit.assay.wells.grouping import group_ids
from hookfit.curves import Array, Curve, Direction

MOST_CONTROLS = 384
"""More vehicle wells than this would slow each fit and teach it nothing."""


@dataclass(frozen=True, eq=False, repr=False)
class Assay:
    """Every well that was read, used or not, with what is known of its plate.

    Attributes:
        wells: One row a well: `compound`, the `by` columns, `run`, `plate`, `well` (text, empty
            when unknown), `role`, `log10_conc` (molar), `signal` (as read), `response` (percent
            change from vehicle), `left_out` (the reason; empty when used) and `source`.
        by: The columns within which curves are fitted and ranked.
        direction: `down` for degraders, `up` for rising assays.
        scale: A sentence on the scale of the readings and how they were normalised.
        notes: What was read and skipped, and what was assumed.
        inputs: The SHA-256 of each input, by name.
        qc: One row a plate (within the `by` columns and `run`).
    """

    wells: pd.DataFrame
    by: tuple[str, ...] = ()
    direction: Direction = "down"
    scale: str = ""
    notes: tuple[str, ...] = ()
    inputs: dict[str, str] = field(default_factory=dict)
    qc: pd.DataFrame = field(default_factory=pd.DataFrame)

    def __repr__(self) -> str:
        samples = self.wells[self.wells.role == "sample"]
        return (
            f"<Assay: {samples.compound.nunique():,} compounds, {len(self.wells):,} wells "
            f"({len(self.left_out):,} left out), {len(self.qc):,} plates. {self.scale}>"
        )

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
        wells = wells[["role", "plate", "well", "log10_conc", "response", "left_out"]].assign(
            unit=units.get_indexer(pd.MultiIndex.from_frame(wells[plate_keys])),
            curve=group_ids(wells, curve_keys),
        )
        vehicle = wells[(wells.role == "vehicle") & (wells.left_out == "")]
        # Vehicle that was set to the reference, or is its own median, says nothing about noise.
        controls = {u: r.to_numpy() for u, r in vehicle.groupby("unit").response if r.any()}
        samples = wells[wells.role == "sample"].sort_values("curve", kind="stable")
        is_used = (samples.left_out == "").to_numpy()
        flags = curve_flags(samples[is_used], self.qc)

        log10_conc, response, unit, reasons = (
            samples[name].to_numpy() for name in ("log10_conc", "response", "unit", "left_out")
        )
        plate, well = (samples[name].to_numpy(str) for name in ("plate", "well"))
        numbers, starts = np.unique(samples.curve, return_index=True)
        labels = self.wells.loc[samples.index[starts], curve_keys].to_numpy().tolist()
        shared: dict[frozenset[int], Array] = {}
        curves = []
        for number, rows, (*group, compound, run) in zip(
            numbers.tolist(), np.split(np.arange(len(samples)), starts)[1:], labels, strict=True
        ):
            used = rows[is_used[rows]]
            if not len(used):
                why = ", ".join(sorted(set(reasons[rows]))[:3])
                flags[number].append(f"every well was left out ({why})")
            plates = frozenset(unit[used].tolist())
            curve = Curve(
                compound,
                log10_conc[used],
                response[used],
                np.empty(0) if plates in shared else _pool(controls, plates),
                self.direction,
                tuple(zip(self.by, group, strict=True)),
                run,
                tuple(flags[number]),
                plate=plate[used],
                well=well[used],
            )
            # Curves of the same plates hold one array between them, not a sorted copy each.
            object.__setattr__(curve, "controls", shared.setdefault(plates, curve.controls))
            curves.append(curve)
        return curves


def _pool(controls: dict[int, Array], plates: frozenset[int]) -> Array:
    """The plates' vehicle wells, or evenly spaced quantiles of them where there are very many."""
    pooled = np.sort(np.concatenate([np.empty(0), *(controls.get(p, ()) for p in plates)]))
    if len(pooled) <= MOST_CONTROLS:
        return pooled
    return pooled[((np.arange(MOST_CONTROLS) + 0.5) * len(pooled) / MOST_CONTROLS).astype(int)]
