"""The forms of `--role` that name wells by what the whole table says of them."""

import numpy as np
import pandas as pd

from hookfit.assay.cells.text import each, key, name_key, quoted, some
from hookfit.assay.options import ROLES, ReadOptions
from hookfit.assay.tables.roles import EXTRA
from hookfit.errors import InputError


def assign_roles(wells: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    """Apply `COLUMN:VALUE=ROLE`, and `ROLE=ignore` however the file spells that role."""
    columns = {key(name): name for name in wells if name.startswith(EXTRA)}
    for spelling, role in options.roles.items():
        name, colon, value = spelling.partition(":")
        if colon and key(name) in columns:
            values = wells[columns[key(name)]]
            chosen = each(values, name_key) == name_key(value.strip())
            if not chosen.any():
                raise InputError(
                    f"--role {quoted(spelling)}: that column has no such value, only "
                    f"{some(filter(None, values))}."
                )
            if role == "sample":
                chosen &= np.isfinite(wells.log10_conc) & (wells.compound != "")
        elif role == "ignore" and spelling.casefold() in ROLES:
            chosen = (wells.role == spelling.casefold()).to_numpy()
        else:
            continue
        is_dropped = chosen & (wells.left_out == "") & (role == "ignore")
        wells = wells.assign(
            role=wells.role.mask(chosen, role),
            left_out=wells.left_out.mask(is_dropped, "its role is ignore"),
        )
    return wells
