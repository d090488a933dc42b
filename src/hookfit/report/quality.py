"""Can the numbers be trusted? Plate QC, the wells left out, and the sampler's diagnostics."""

import pandas as pd
from matplotlib.colors import to_hex

from hookfit.assay.wells import qc
from hookfit.fitting.diagnostics import MAX_R_HAT, MIN_ESS
from hookfit.plots.plates import HEAT, KEY, map_plate
from hookfit.pooling.runs import natural_key
from hookfit.report import drawings
from hookfit.report.markup import (
    Card,
    Cell,
    Section,
    call,
    deck,
    folded,
    lines,
    number,
    render,
    section,
    table,
)
from hookfit.report.view import ScreenView
from hookfit.wording import Row

_WORST_FITS, _WELLS_UNFOLDED = 10, 12
_QC_COLUMNS = {
    "z_prime": ("Z′", ".2f", ""),
    "vehicle_cv": ("Vehicle CV", ".1f", "%"),
    "row_effect": ("Row effect", ".1f", ""),
    "column_effect": ("Column effect", ".1f", ""),
    "edge_effect": ("Edge effect", ".1f", ""),
}


def plates(screen: ScreenView) -> Section:
    """Each plate's verdict, control statistics and heat map, the failing ones first."""
    assay = screen.results.assay
    if assay is None:
        return section("plates.html", table="")
    keys = [*screen.by, "run", "plate"]
    positions = assay.wells.groupby([assay.wells[key] for key in keys]).indices
    gradient = ", ".join(to_hex(HEAT(step / 8)) for step in range(9))
    rows = []
    cards: list[Card] = []
    listed = assay.qc.to_dict("records")
    for plate in sorted(listed, key=lambda p: (p["status"] != "fail", natural_key(p["plate"]))):
        name, anchor = plate["plate"] or "All wells", ""
        where = positions.get(tuple(plate[key] for key in keys), [])
        if layout := map_plate(assay.wells.iloc[where]):
            anchor = f"plate-{len(cards) + 1}"
            body = render(
                "plate.html",
                name=name,
                plate=plate,
                group=screen.label(plate),
                picture=drawings.plate(layout),
                limit=layout.limit,
                gradient=gradient,
            )
            cards.append(Card(anchor, name, body))
        rows.append(_plate_cells(screen, plate, Cell(name, link=anchor, kind="name")))
    return section(
        "plates.html",
        table=table(rows, "Plate QC", page_length=10),
        cards=deck(cards, open_up_to=8, back="plate-qc") if cards else "",
        key=KEY,
        limits=qc,
    )


def _plate_cells(screen: ScreenView, plate: Row, name: Cell) -> dict[str, Cell | str]:
    return {
        "Plate": name,
        **screen.group_cells(plate),
        "Run": plate["run"],
        "QC": call(plate["status"]),
        **{
            heading: number(plate[column], form, unit)
            for column, (heading, form, unit) in _QC_COLUMNS.items()
        },
        "Normalised": lines([plate["normalisation"]]),
        "Problems": lines([plate["problems"]]),
    }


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


def diagnostics(screen: ScreenView) -> Section:
    """Whether the fits converged: all that did not, and the worst of the rest."""
    runs = screen.results.runs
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
    )
