"""What the usual column names mean."""

import re
from collections.abc import Sequence
from functools import lru_cache

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.sheets import is_number
from hookfit.assay.cells.text import key, quoted, some, words
from hookfit.assay.tables.doses import dose_in, is_dose
from hookfit.assay.tables.units import UNIT_WORDS, unit_words
from hookfit.errors import InputError


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _with_suffixes(stems: str) -> frozenset[str]:
    suffixes = ("", "s", "id", "name", "no", "number", "code")
    return frozenset(stem + suffix for stem in stems.split() for suffix in suffixes)


_SECOND_READS = frozendict(
    {
        "--viability": re.compile(r"(?i)viab|cell ?tit|(?<![a-z])(?:ct[fg]|cells)(?![a-z])"),
        "--divide-by": re.compile(r"(?i)donor|loading|gapdh|actin|tubulin|vinculin"),
    }
)
COMPOUND_WORDS = _with_suffixes("compound cmpd cpd comp drug protac degrader molecule chemical")
_NAMES = {
    "compound": COMPOUND_WORDS | _set("sampleid samplename testarticle testcompound"),
    "unit": _set("unit units concunit concunits concentrationunit concentrationunits doseunit")
    | _set("doseunits"),
    "plate": _with_suffixes("plate barcode platebarcode assayplate"),
    "well": _with_suffixes("well") | _set("wellposition welllocation"),
    "row": _set("row wellrow platerow"),
    "column": _set("column col wellcolumn wellcol platecolumn"),
    "run": _with_suffixes("run experiment exp expt") | _set("biologicalreplicate biorep"),
    "role": _set("role wellrole welltype sampletype controltype"),
    "exclude": _set("exclude excluded exclusion omit omitted mask masked"),
    "include": _set("include included"),
}
# These count only where no header above claims the field.
_FALLBACKS = {
    "compound": _set("name sample treatment ligand inhibitor agent substance"),
    "well": _set("position"),
}
_DOSE_WORDS = _set("concentration concentrations conc concn dose doses")
_DOSE_FILLERS = _set("log final assay test in of g mg ug μg ng ml l kg") | COMPOUND_WORDS
RESPONSE_WORDS = _set(
    "response responses resp activity signal value reading readings measurement result raw "
    "luminescence lum rlu rfu fluorescence absorbance od intensity counts cps ratio effect "
    "degradation degraded remaining viability inhibition normalized normalised poc % percent pct "
    "fraction change"
)
_SUMMARY_WORDS = _set("mean avg average median sd std stdev stddev sem se cv error deviation")
_FACTOR_WORDS = _set(
    "cell cells line cellline target protein gene time timepoint hours hour hr hrs h incubation "
    "duration treatment pretreatment cotreatment condition genotype mutant variant construct "
    "isoform kinase poi ligase assay readout channel donor species tissue heading"
)
_RUN_WORDS = _set(
    "date day batch lot passage instrument reader analyst scientist file site notebook eln"
)
_BYSTANDER_WORDS = _set(
    "replicate replicates rep repeat well row col column note notes comment comments remark "
    "remarks operator user index unnamed source volume smiles description"
)


@lru_cache(maxsize=4096)
def field_of(header: str) -> tuple[str, bool]:
    """The field that a header stands for ("" if none), and whether it plainly does."""
    found = [word for word in unit_words(header) if word not in UNIT_WORDS]
    has_unit = len(found) < len(unit_words(header))
    rest = [word for word in found if word not in _DOSE_FILLERS]
    for field, names in _NAMES.items():
        if key(header) in names:
            return field, True
    if (len(rest) == 1 and rest[0] in _DOSE_WORDS) or (has_unit and not rest):
        return "concentration", True
    is_estimate = re.search(r"(?i)[deig][ci] ?50|stock|source|\btop\b|\bmax|start", header)
    if not (is_estimate or is_dose(dose_in(header))):
        in_brackets = re.search(r"[(\[,_ ] ?(?:[munpµμ?\ufffd]?M)[)\]]?$|^log.*\[|^\[.+\]$", header)
        if key(header) == "x" or in_brackets or _DOSE_WORDS.intersection(found):
            return "concentration", False
    for field, names in _FALLBACKS.items():
        if key(header) in names:
            return field, False
    if RESPONSE_WORDS.intersection(found) and not is_summary(header):
        return "response", not ({"cell", "cells"}.intersection(found) or key(header) == "%dmso")
    return "", False


def summary_word(header: str) -> str:
    """The word that makes a header a mean, spread or count of wells; else empty."""
    if words(header) in (["n"], ["n", "wells"], ["n", "replicates"], ["n", "reps"]):
        return "n"
    # An imager's mean intensity is one well's reading, and SD-36 is a compound.
    if {"intensity", "fluorescence"}.intersection(words(header)):
        return ""
    found = words(re.sub(r"[A-Za-z]+[ -]?\d+", " ", header))
    return next((word for word in found if word in _SUMMARY_WORDS), "")


def is_summary(header: str) -> bool:
    """Whether the header names a mean, spread or count of wells."""
    return bool(summary_word(header))


def is_factor(header: str) -> bool:
    """Whether the header names something like a cell line, target or time point."""
    found = set(words(header))
    return bool(found & _FACTOR_WORDS) and not found & {"count", "counts", "stamp", "read", "date"}


def is_only_a_label(header: str) -> bool:
    """Whether every word of the header is one for labels of wells, as in "Time (h)"."""
    known = _FACTOR_WORDS | _BYSTANDER_WORDS | {"id", "no", "number", "count", "point", "min"}
    return len(header) > 1 and set(words(header)) <= known


def is_about_the_run(header: str) -> bool:
    """Whether the header names something that is expected to differ from run to run."""
    return bool(_RUN_WORDS.intersection(words(header)))


def is_bystander(header: str) -> bool:
    """Whether the header names something that never makes wells a different curve."""
    return bool(_BYSTANDER_WORDS.intersection(words(header)))


def find_fields(headers: Sequence[str], inputs: Inputs) -> dict[str, list[int]]:
    """The columns that could be each field. `--column` comes first, and `--by` is no field."""
    options = inputs.options
    fields: dict[str, list[int]] = {}
    for field, name in options.columns.items():
        named = [i for i, header in enumerate(headers) if header == name]
        if named := named or [i for i, header in enumerate(headers) if key(header) == key(name)]:
            fields[field] = named
            inputs.named_columns_found.add(field)
    taken = {index for indices in fields.values() for index in indices}
    set_aside = {key(name) for name in (*options.by, *options.ignore_columns)}
    labels = [(i, header) for i, header in enumerate(headers) if header and not is_number(header)]
    for plainly in (True, False):
        settled = set(fields)
        for index, header in labels:
            field, is_plain = field_of(header)
            is_free = index not in taken and (key(header) not in set_aside or field == "plate")
            if field and field not in settled and is_plain == plainly and is_free:
                fields.setdefault(field, []).append(index)
    if not {"row", "column"} <= set(fields) or "well" in fields:
        fields = {field: at for field, at in fields.items() if field not in ("row", "column")}
    return fields


def advise_on_reads(names: Sequence[str]) -> str:
    """How to choose among reads. The example is never one that is named like a second read."""
    for option, named_like in _SECOND_READS.items():
        seconds = list(filter(named_like.search, names))
        if seconds and (others := [name for name in names if name not in seconds]):
            return (
                f"Choose the response, as in --read {quoted(others[0])}, and add {option} "
                f"{quoted(seconds[0])} to use that too."
            )
    return (
        f"Choose the response, as in --read {quoted(names[-1])}. A second read of the same wells "
        "can be used too, with --divide-by, or --viability."
    )


def only_column(field: str, indices: list[int], headers: Sequence[str], where: str) -> int:
    """The one column for a field."""
    if len(indices) > 1:
        names = [headers[index] for index in indices]
        advice = f'Choose one, as in --column "{field}={names[0]}".'
        if not names[0] or names.count(names[0]) > 1:
            advice = "Give each a header of its own."
        elif field == "response":
            advice = advise_on_reads(names)
        raise InputError(
            f"{where}: {len(names)} columns could be the {field} ({some(names)}). {advice}"
        )
    return indices[0]
