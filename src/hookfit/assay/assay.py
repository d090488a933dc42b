"""The tidy table of wells, and the curves that are cut from it."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from hookfit.curves import Curve, Direction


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

    def curves(self) -> list[Curve]:
        """One curve per compound, group and run, with the vehicle wells of its own plates."""
        wells = self.wells
        vehicle = wells.response[wells.role == "vehicle"].to_numpy()
        return [
            Curve(
                key[0],
                rows.log10_conc.to_numpy(),
                rows.response.to_numpy(),
                np.array(vehicle),
                self.direction,
                tuple(zip(self.by, key[1:-1], strict=True)),
                key[-1],
            )
            for key, rows in wells[wells.role == "sample"].groupby(["compound", *self.by, "run"])
        ]
