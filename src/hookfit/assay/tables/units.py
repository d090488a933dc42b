"""Units of concentration, as headers, cells and titles spell them."""

import re
from functools import lru_cache
from typing import NamedTuple

from hookfit.assay.cells.text import quoted, words
from hookfit.errors import InputError

CHOICES = "M, mM, uM, nM, pM or log10M"


class Unit(NamedTuple):
    """What a label says about its numbers.

    Attributes:
        power: The unit as a power of ten of mol/L, or of g/L; `None` if none is stated.
        is_log: Whether the numbers are logarithms.
        is_mass: Whether the unit is one of g/L.
    """

    power: int | None = None
    is_log: bool = False
    is_mass: bool = False


_PREFIXES = frozendict({"": 0, "m": -3, "u": -6, "μ": -6, "n": -9, "p": -12, "f": -15})
_PREFIX_WORDS = frozendict({"": 0, "milli": -3, "micro": -6, "nano": -9, "pico": -12})
_LOST = "lostprefix"
UNIT_WORDS = frozendict(
    {p + name: Unit(power) for p, power in _PREFIXES.items() for name in ("m", "moll")}
    | {f"{prefix}molar": Unit(power) for prefix, power in _PREFIX_WORDS.items()}
    | {
        f"{mass}gper{volume}l": Unit(power - _PREFIXES[volume], is_mass=True)
        for mass, power in (_PREFIXES | {"mc": -6}).items()
        for volume in ("", "m", "u", "μ")
    }
    | {_LOST + name: Unit() for name in ("m", "moll", "gperml", "gperl")}
)
"""By the word that `unit_words` makes of each."""

# What is left of µ after a trip through the wrong encoding.
_DAMAGED_MU = re.compile(r"(?:[?\ufffd□]+|ï¿½|Âµ|Î¼|¬µ|Œº|æ|ｵ)(?=M\b|mol|g ?/)")
_MASS = re.compile(r"(?i)g\s*(?:/|_|\bper\b|\s)\s*([muµμ]?l)(?![^\W_])")
_NO_CONCENTRATION = re.compile(r"(?i)g\s*[/_ ]\s*(?:kg|dl)\b|\bpp[mb]\b")
_UNIT_ALONE = re.compile(r"(?:^|[(\[]|\bin |, )([munpµμ]M)(?:[)\]]|\.?$)")


def unit_words(label: str) -> list[str]:
    """A label's words, with `mol/L` and `ng/mL` as one each and `log10M` as `log` and `m`."""
    label = _DAMAGED_MU.sub(f" {_LOST}", label).replace(f"{_LOST}M", f"{_LOST}m")
    label = re.sub(r"(?i)mol\s*[/_ ]\s*l\b", "moll", label)
    label = _MASS.sub(lambda found: f"gper{found[1].lower()}", label)
    label = re.sub(r"(?i)(?<![^\W_])([munpµμ])[ _](m)(?![^\W_])", r"\1\2", label)
    return words(re.sub(r"(?i)(?<![a-z])log(?:10|₁₀|(?=conc|dose|[munp]?m\b))", "log ", label))


@lru_cache(maxsize=4096)
def unit_in(label: str) -> Unit:
    """The unit that a header or cell states."""
    found = unit_words(label)
    units = {UNIT_WORDS[word] for word in found if word in UNIT_WORDS}
    return (units.pop() if len(units) == 1 else Unit())._replace(is_log="log" in found)


@lru_cache(maxsize=4096)
def is_unit(text: str) -> bool:
    """Whether the text is a unit of concentration and nothing else."""
    found = [word for word in unit_words(text) if word != "log"]
    return len(found) == 1 and found[0] in UNIT_WORDS


def has_lost_prefix(label: str) -> bool:
    """Whether the label has a unit such as `?M`."""
    return bool(_DAMAGED_MU.search(label))


def unit_mentioned(text: str) -> str:
    """The unit in a title or name such as `MZ1 (µM)`, but not that of `+ 10 µM MG132`."""
    found = _UNIT_ALONE.search(text)
    return found[1] if found and not re.search(r"(?i)stock|source", text) else ""


def stated_unit(header: str, option: str | None, where: str) -> Unit:
    """The unit of a column, from its header and `--unit`, which must agree."""
    if _NO_CONCENTRATION.search(header):
        raise InputError(
            f"{where}: {quoted(header)} is not molar. Convert the doses to {CHOICES}, or to a "
            "mass in a volume, such as ng/mL."
        )
    if option is not None and (not is_unit(option) or has_lost_prefix(option)):
        raise InputError(f"--unit has {quoted(option)}; choose {CHOICES}, or the like of ng/mL.")
    own, given = unit_in(header), unit_in(option or "")
    is_log = own.is_log or given.is_log
    if own.power is None:
        return given._replace(is_log=is_log)
    if given.power is not None and (own.power, own.is_mass) != (given.power, given.is_mass):
        raise InputError(
            f"{where}: the header {quoted(header)} and --unit {option} disagree. Drop --unit, and "
            "put the right unit in every header."
        )
    return own._replace(is_log=is_log)


def without_unit(text: str) -> str:
    """`MZ1` for `MZ1 (µM)`."""
    return re.sub(r"\s*[(\[][munpµμ]M[)\]]", "", text)
