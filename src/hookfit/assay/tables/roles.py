"""What each well is for, and the rows that describe wells before any reading is joined to them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from hookfit.assay.cells.marks import STRUCK_OUT, marks_of
from hookfit.assay.cells.positions import ROWS, well_names
from hookfit.assay.cells.sheets import Sheet
from hookfit.assay.cells.text import Cells, each, filled, key, quoted, some
from hookfit.assay.options import ROLES, ReadOptions
from hookfit.assay.tables.doses import read_doses
from hookfit.assay.tables.masses import check_weights, molecular_weights
from hookfit.errors import InputError

EXTRA = "+"
"""Marks a column of the user's own, so that it cannot collide with ours."""

UNNAMED = "\t"
"""Starts a name that is to be completed by its sheet's or file's. No cell can hold a tab."""

_SPELLINGS = {
    "sample": "sample samples compound cpd test treated treatment reference ref referencecompound",
    "vehicle": "vehicle veh vehiclecontrol vehicleonly vehicledmso dmso dmsocontrol dmsoctrl "
    "dmsoonly dmsovehicle neutral neutralcontrol solvent untreated",
    "max": "max maxeffect maximaleffect maximumeffect maxcontrol maximaleffectcontrol "
    "positive pos positivecontrol poscontrol posctrl",
    "blank": "blank blanks background nocells nocell media medium mediaonly mediumonly",
    "ignore": "ignore ignored empty unused skip exclude excluded",
    # Vehicle in most screens, but an inactive analogue in degrader work: the dose decides.
    "negative": "negative neg negativecontrol negcontrol negctrl",
}
_ROLE_OF = {word: role for role, spellings in _SPELLINGS.items() for word in spellings.split()}
_NO = frozenset(["", "0", "0.0", "no", "n", "false", "f"])
_YES = frozenset(["1", "1.0", "yes", "y", "true", "t", "x"])
NOTHING = frozenset(["", "-", "–", "na", "n/a", "nan", "none", "null", "#n/a"])


def role_of_name(name: str) -> str:
    """The role that a compound's name implies, as "DMSO" and "0.1% DMSO" do; else empty."""
    bare = key(name)
    role = _ROLE_OF.get(bare.strip("0123456789%") if "%" in bare else bare, "")
    return "" if role == "sample" else role


def role_of_dose(text: str) -> str:
    """The role that a word in place of a dose implies; else empty."""
    return "vehicle" if key(text) in ("control", "ctrl") else role_of_name(text)


def is_role(text: str) -> bool:
    """Whether the text is a usual spelling of a role."""
    return key(text) in _ROLE_OF


def describe_wells(
    sheet: Sheet,
    cells: Mapping[str, Cells],
    dose_header: str,
    places: Cells,
    options: ReadOptions,
    unread: Cells | None = None,
) -> pd.DataFrame:
    """Names, roles and doses from the text of each field; `unread` gives reasons for no reading."""
    blank = filled(len(places))
    compound, doses = cells.get("compound", blank), cells.get("concentration", blank)
    left_out = _exclusions(cells, places)
    left_out = np.where(left_out == "", blank if unread is None else unread, left_out)
    struck = each(doses, lambda text: text.endswith("*"), bool)
    struck |= (marks_of(doses) == STRUCK_OUT) | (marks_of(compound) == STRUCK_OUT)
    left_out[struck], doses = STRUCK_OUT, each(doses, lambda text: text.rstrip("*"))

    role = _roles(cells.get("role", blank), compound, doses, places, options)
    is_sample = (role == "") | (role == "sample")
    units = cells.get("unit", blank)
    log10_conc, is_mass = read_doses(
        sheet, doses, units, dose_header, options.unit, places, is_sample
    )
    is_dosed = np.isfinite(log10_conc)
    negative = role == "negative"
    is_analogue = is_dosed & (compound != "") & (each(compound, role_of_name) != "vehicle")
    role[negative] = np.where(is_analogue[negative], "sample", "vehicle")
    # A sample with nothing in it is vehicle: zero has no place on a log scale.
    role[is_sample] = np.where(np.isneginf(log10_conc[is_sample]), "vehicle", "sample")

    no_dose = (role == "sample") & ~is_dosed
    unused = no_dose & (compound == "") & each(doses, lambda t: t.casefold() in NOTHING, bool)
    role[unused], left_out[unused & (left_out == "")] = "ignore", "no compound and no dose"
    left_out[(role == "ignore") & (left_out == "")] = "its role is ignore"
    if (wrong := no_dose & (left_out == "")).any():
        first = np.argmax(wrong)
        has = f"the dose {quoted(doses[first])}, which is no number" if doses[first] else "no dose"
        name = compound[first] if compound[first].isprintable() else ""
        word = doses[first] or name
        raise InputError(
            f"{places[first]}: {quoted(name) if name else 'this well'} has {has}. Give its dose (0 "
            "for vehicle)"
            + (f', or say what it is, as in --role "{word}=ignore".' if word else ", or delete it.")
        )
    nameless = (role == "sample") & (compound == "")
    if (wrong := nameless & (left_out == "")).any():
        raise InputError(
            f"{places[np.argmax(wrong)]}: a dose with no compound. Name the compound for every "
            "well."
        )
    role[nameless] = "ignore"
    if is_mass.any():
        weights = molecular_weights(sheet, cells, compound, places, options.molecular_weight)
        needed = is_mass & (role == "sample")
        check_weights(sheet, weights[needed], compound[needed], places[needed])
        log10_conc[is_mass] = (log10_conc - np.log10(np.where(weights > 0, weights, np.nan)))[
            is_mass
        ]
    own = {
        name: values for name, values in cells.items() if name.startswith(EXTRA) or name == "batch"
    }
    return pd.DataFrame(
        {"compound": compound, "run": cells.get("run", blank), "plate": cells.get("plate", blank)}
        | {"well": read_wells(cells, len(places)), "role": role, "left_out": left_out}
        | {"source": places, "typed_dose": doses, **own},
        dtype=object,
    ).assign(log10_conc=log10_conc)


def read_wells(cells: Mapping[str, Cells], count: int) -> Cells:
    """Wells from a well column, or from a row and a column. Other labels stay as typed."""
    if "row" in cells:
        letters = {str(number): letter for number, letter in enumerate(ROWS, 1)}
        return well_names(each(cells["row"], lambda row: letters.get(row, row)) + cells["column"])
    typed = cells.get("well", filled(count))
    names = well_names(typed)
    return np.where(names == "", typed, names)


def _roles(
    typed: Cells, compound: Cells, doses: Cells, places: Cells, options: ReadOptions
) -> Cells:
    """From `--role`, the role column, or a word in place of a name or dose; else empty."""
    given = {spelling.casefold(): role for spelling, role in options.roles.items()}

    def of_role(text: str) -> str:
        usual = _ROLE_OF.get(key(text), "" if text.casefold() in NOTHING else "?")
        return given.get(text.casefold(), usual)

    role = each(typed, of_role)
    if (unknown := role == "?").any():
        first = np.argmax(unknown)
        raise InputError(
            f"{places[first]}: unknown role {some(typed[unknown])}. Say what each means, as in "
            f'--role "{typed[first]}=vehicle"; the roles are {", ".join(ROLES)}.'
        )
    for texts in (compound, doses):
        named = each(texts, lambda text: given.get(text.casefold(), ""))
        role = np.where((named != "") & ((role == "") | (role == "sample")), named, role)
    for texts, meaning in ((compound, role_of_name), (doses, role_of_dose)):
        role = np.where(role == "", each(texts, meaning), role)
    return role


def _exclusions(cells: Mapping[str, Cells], places: Cells) -> Cells:
    def reason(text: str) -> str:
        if text.casefold() in _NO | NOTHING | {"ok", "keep", "include", "included"}:
            return ""
        return "excluded in the file" + ("" if text.casefold() in _YES else f": {text}")

    reasons = each(cells.get("exclude", filled(len(places))), reason)
    if "include" in cells:
        answers = each(cells["include"], str.casefold)
        is_no = each(answers, _NO.__contains__, bool)
        if (wrong := (answers == "") | ~(is_no | each(answers, _YES.__contains__, bool))).any():
            raise InputError(
                f"{places[np.argmax(wrong)]}: the include column has "
                f"{quoted(answers[np.argmax(wrong)])}. Write yes or no, or 1 or 0, on every row."
            )
        reasons[is_no & (reasons == "")] = "excluded in the file"
    return reasons
