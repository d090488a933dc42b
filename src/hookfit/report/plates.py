"""Plate QC: each plate's verdict and heat map, on which a reader can mark wells to leave out."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from matplotlib.colors import to_hex

from hookfit.assay.wells import qc
from hookfit.plots.plates import HEAT, KEY, map_plate
from hookfit.pooling.runs import natural_key
from hookfit.report import drawings
from hookfit.report.marking import FILE, Marking, refit_command
from hookfit.report.markup import (
    Card,
    Cell,
    Section,
    call,
    deck,
    lines,
    number,
    render,
    section,
    table,
)
from hookfit.report.view import ScreenView
from hookfit.report.wells import plate_anchor
from hookfit.wording import Row

_GRADIENT = ", ".join(to_hex(HEAT(step / 8)) for step in range(9))
_QC_COLUMNS = {
    "z_prime": ("Z′", ".2f", ""),
    "vehicle_cv": ("Vehicle CV", ".1f", "%"),
    "row_effect": ("Row effect", ".1f", ""),
    "column_effect": ("Column effect", ".1f", ""),
    "edge_effect": ("Edge effect", ".1f", ""),
}


def plates(screen: ScreenView) -> Section:
    """Each plate's verdict, control statistics and heat map, the failing ones first."""
    if (assay := screen.results.assay) is None:
        return section("plates.html", table="")
    listed = assay.qc.to_dict("records")
    listed.sort(key=lambda plate: (plate["status"] != "fail", natural_key(plate["plate"])))
    marking = Marking(assay)
    cards = list(_cards(screen, listed, marking))
    if not cards and all(plate["status"] == "not judged" for plate in listed):
        return section("plates.html", table="")
    mapped = {card.anchor for card in cards}
    return section(
        "plates.html",
        table=table(
            [_cells(screen, plate, mapped) for plate in listed], "Plate QC", page_length=10
        ),
        cards=deck(cards, open_up_to=8, back="plate-qc"),
        marking=marking,
        file=FILE,
        command=refit_command(screen.results.folder),
        key=KEY,
        limits=qc,
    )


def _anchor(screen: ScreenView, plate: Row) -> str:
    return plate_anchor(plate["plate"], plate["run"], screen.group_of(plate))


def _cards(screen: ScreenView, listed: list[dict[str, Any]], marking: Marking) -> Iterator[Card]:
    wells, keys = marking.wells, [*screen.by, "run", "plate"]
    positions = wells.groupby([wells[key] for key in keys]).indices
    for plate in listed:
        own = wells.iloc[positions.get(tuple(plate[key] for key in keys), [])]
        if layout := map_plate(own):
            name = plate["plate"] or "All wells"
            body = render(
                "plate.html",
                name=name,
                plate=plate,
                group=screen.label(plate),
                picture=drawings.plate(layout),
                limit=layout.limit,
                gradient=_GRADIENT,
                data={
                    "plate": marking.plate_cells(plate),
                    "rows": layout.row_names,
                    "columns": layout.response.shape[1],
                    "wells": _describe(screen, own),
                },
            )
            yield Card(_anchor(screen, plate), name, body)


def _describe(screen: ScreenView, wells: pd.DataFrame) -> dict[str, list[str]]:
    """Each well's content, its dose and reading, why it was left out, and its compound's view."""
    described = {}
    for well in wells[wells["well"] != ""].to_dict("records"):
        is_sample = well["role"] == "sample"
        described[well["well"]] = [
            well["compound"] if is_sample else well["role"],
            drawings.reading(well["log10_conc"], well["response"]),
            well["left_out"],
            screen.anchor(well) if is_sample else "",
        ]
    return described


def _cells(screen: ScreenView, plate: Row, mapped: set[str]) -> dict[str, Cell | str]:
    anchor = _anchor(screen, plate)
    name = Cell(plate["plate"] or "All wells", link=anchor if anchor in mapped else "", kind="name")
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
