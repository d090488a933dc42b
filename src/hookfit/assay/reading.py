"""The way from files to an `Assay`."""

from typing import Any

import numpy as np
import pandas as pd

from hookfit.assay.assay import Assay
from hookfit.assay.options import ReadOptions, Source


def read(*sources: Source, **keywords: Any) -> Assay:
    """Read clean long tables. The keywords are the fields of `ReadOptions`."""
    options = ReadOptions(**keywords)

    def table(source: Source) -> pd.DataFrame:
        if not isinstance(source, pd.DataFrame):
            source = pd.read_csv(source, dtype=str, keep_default_na=False)
        return source.rename(columns={"activity": "response", "Normalized": "response"})

    rows = pd.concat(map(table, sources), ignore_index=True)
    dose = next(name for name in rows if name.startswith("concentration"))
    if options.controls is not None:
        rows = pd.concat([rows, table(options.controls).assign(**{dose: 0})], ignore_index=True)
    unit = dose.partition("_")[2] or options.unit or ""
    conc, signal = rows[dose].astype(float), rows.response.astype(float)
    names = ["compound", *options.by, "run", "plate", "well"]
    wells = rows.reindex(columns=names).fillna("").astype(str)
    wells["role"] = np.where(conc > 0, "sample", "vehicle")
    wells["log10_conc"] = np.log10(conc.where(conc > 0)) - 3 * ["M", "mM", "uM", "nM", "pM"].index(
        unit
    )
    wells["signal"] = signal
    scales = {"degradation": -signal, "remaining": signal - 100, "fraction": 100 * signal - 100}
    wells["response"] = scales.get(options.response or "", signal)
    return Assay(wells.assign(left_out="", source=""), tuple(options.by), options.direction)
