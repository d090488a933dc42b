"""Can the numbers be trusted? The wells left out, and the sampler's diagnostics."""

import pandas as pd
from markupsafe import Markup

from hookfit.fitting.diagnostics import MAX_R_HAT, MIN_ESS
from hookfit.report.markup import (
    Cell,
    Section,
    call,
    folded,
    lines,
    number,
    section,
    table,
)
from hookfit.report.view import ScreenView
from hookfit.wording import Row

_WORST_FITS, _WELLS_UNFOLDED = 10, 12
_LEARNT_COLUMNS = frozendict(
    curves_learnt_from=("Curves", ",.0f", ""),
    noise_percent=("SD of a well", ".1f", "%"),
    noise_follows_signal=("Noise follows signal", ".2f", ""),
    series_sd_percent=("SD of a series", ".1f", "%"),
    row_weight=("Row follows its vehicle", ".2f", ""),
    usual_slope=("Usual Hill slope", ".1f", ""),
    usual_step_gap=("Usual gap to a hook", ".1f", " log"),
    usual_rebound_percent=("Usual rebound", ".0f", "%"),
    odd_percent=("Unusual curves", ".0f", "%"),
)


def _places(places: list[str]) -> Cell:
    """Wells by name, folded away if they are many."""
    if len(places) <= _WELLS_UNFOLDED:
        return lines([", ".join(places)])
    return Cell(folded(f"{places[0]}, …", ", ".join(places[1:])), kind="remarks")


def left_out(screen: ScreenView) -> Section:
    """Every well that no fit used, with its reason. Wells that share both are one row."""
    assay = screen.results.assay
    wells = pd.DataFrame(columns=["role"]) if assay is None else assay.left_out
    found: dict[tuple[str, ...], list[Row]] = {}
    for well in wells.to_dict("records"):
        shared = (well["plate"], well["run"], well["left_out"], *screen.key(well))
        found.setdefault(shared, []).append(well)
    rows = [
        screen.name_cells(same[0])
        | {
            "Plate": same[0]["plate"],
            "Reason": lines([same[0]["left_out"]]),
            "Count": number(len(same)),
            "Wells": _places([well["well"] or well["source"] for well in same]),
        }
        for same in sorted(found.values(), key=lambda same: same[0]["role"] == "ignore")
    ]
    return section(
        "left_out.html",
        table=table(rows, "Wells left out", page_length=10),
        wells=len(wells),
        unused=(wells["role"] == "ignore").sum(),
    )


def _learnt(screen: ScreenView) -> Markup:
    """What the model took from each run's other curves."""
    rows = [
        screen.group_cells(row)
        | {"Run": row["run"]}
        | {heading: number(row[name], *form) for name, (heading, *form) in _LEARNT_COLUMNS.items()}
        for row in screen.results.learnt.to_dict("records")
    ]
    return table(rows, "Learnt from the screen", page_length=10)


def diagnostics(screen: ScreenView) -> Section:
    """Whether the fits converged: all that did not, and the worst of the rest."""
    runs = screen.run_table
    fitted = runs[runs["status"] != "failed"]
    others = fitted.drop(screen.unconverged.index).sort_values("r_hat", ascending=False)
    worst = [*screen.unconverged.to_dict("records"), *others.head(_WORST_FITS).to_dict("records")]
    rows = [
        screen.name_cells(row)
        | {
            "Run": row["run"],
            "Converged": call("pass" if place >= len(screen.unconverged) else "fail"),
            "R-hat": number(row["r_hat"], ".3f"),
            "ESS": number(row["ess"], ",.0f"),
            "Divergences": number(row["divergences"]),
            "Iterations a chain": number(row["iterations"], ",.0f"),
        }
        for place, row in enumerate(worst)
    ]
    return section(
        "diagnostics.html",
        fitted=len(fitted),
        unconverged=len(screen.unconverged),
        max_r_hat=MAX_R_HAT,
        min_ess=MIN_ESS,
        table=table(rows, "Diagnostics", page_length=10),
        learnt=_learnt(screen),
    )
