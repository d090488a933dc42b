"""What a reader should know about a curve: each kind of flag, and the words that it is put in."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

from hookfit.wording import terms

Figure = str | float


class Kind(NamedTuple):
    """A kind of flag: a short label, which like kinds share, its words, and what to do about it.

    Words and advice are filled in from a flag's figures. Given a `direction`, they may also use
    `{potency}` and `{depth}`, which are DC50 and Dmax, or EC50 and Emax.
    """

    label: str
    words: str
    advice: str = "Look at its wells before relying on it."


_PEAKS = "Its effect peaks near {dose}; more does less."
_HIGHER = "Test higher doses, if it dissolves."
_PURITY = "Check the purity and the stock concentration of each batch."
_REMEASURE = "Check its wells, and measure a new series."

KINDS = frozendict(
    note=Kind("note", "{text}"),
    # From the estimates
    hook=Kind("hook", "hook effect ({points:.0f} points lost by the top dose)", _PEAKS),
    possible_hook=Kind(
        "hook", "possible hook effect ({points:.0f} points lost by the top dose)", _PEAKS
    ),
    unfinished=Kind(
        "still growing",
        "{depth} not reached (the effect is still growing at the top dose)",
        _HIGHER,
    ),
    starting=Kind("still growing", "a small effect is still growing at the top dose", _HIGHER),
    below_range=Kind(
        "below the lowest dose",
        "{potency} is below the lowest dose",
        "Test lower doses to measure its {potency}.",
    ),
    # From the wells of one curve
    wrong_way=Kind(
        "wrong direction", "signal {moves} vehicle, against the assay's direction ({direction})"
    ),
    read_off_wells=Kind(
        "poor fit", "the model cannot follow both moves, so its estimates are read off the wells"
    ),
    misfit=Kind("poor fit", "the fitted curve misses the wells by {points:.0f} points at {dose}"),
    one_well=Kind(
        "one well",
        "the effect rests on one well, at {dose}",
        "Repeat that dose and its neighbours.",
    ),
    lone_rebound=Kind(
        "one well",
        "one well at the top dose loses {points:.0f} points of the effect: a hook or an outlier",
        "Repeat the top dose.",
    ),
    equally_dim=Kind(
        "same at every dose",
        "{percent:.0f}% off vehicle at every dose, as an uneven plate would be",
        "Repeat it in another row, with lower doses.",
    ),
    no_onset=Kind(
        "starts off vehicle",
        "already {percent:.0f}% off vehicle at the lowest dose, and only reverses from there",
        "Repeat it in another row, with lower doses.",
    ),
    starts_dim=Kind(
        "starts off vehicle",
        "level at {percent:.0f}% off vehicle over its lowest doses, so it is read from that level",
        "Repeat it in another row, with lower doses.",
    ),
    impossible=Kind(
        "impossible level",
        "{percent:.0f}% of the signal is lost, which is impossible",
        "Check its wells, the blanks and the scale (--response).",
    ),
    past_control=Kind(
        "past the control",
        "{depth} is well over 100%, so the scale's 100% is not complete loss",
        "Check the control that set 100%.",
    ),
    second_fall=Kind(
        "second phase",
        "the effect returns above {dose}, after a hook, so only its first phase is read",
        "Check the top doses for toxicity or precipitation.",
    ),
    two_phases=Kind(
        "second phase",
        "two phases (the first has its {potency} at {dose}, and reaches {percent:.0f}%)",
        "Its {potency} and {depth} span both phases. Check the second for toxicity.",
    ),
    beyond_range=Kind(
        "out of range",
        "{depth} is a bound (its strongest wells are out of the reader's range)",
        "Read the plate again at another gain.",
    ),
    # From its plates
    plate_failed=Kind("plate fails QC", "{plate} fails QC ({problems})"),
    more_plates_failed=Kind("plate fails QC", "{plates} more of its plates fail QC"),
    uneven_line=Kind("uneven plate", "{line} of {plate} is out of line with like wells"),
    inert_offset=Kind(
        "uneven plate",
        "the lowest doses of {plate} read {percent:+.0f}% against vehicle, as under a gradient",
        "Look at the plate's map, and put vehicle wells at both ends of the doses.",
    ),
    plates_disagree=Kind(
        "plates disagree", "plates {plates} disagree about it by up to {points:.0f} points"
    ),
    no_vehicle=Kind(
        "no vehicle",
        "no vehicle wells, so 100% is its own lowest doses",
        "Any effect that it has at those doses is missed. Repeat it with vehicle wells.",
    ),
    no_wells=Kind("not fitted", "every well was left out ({reasons})", _REMEASURE),
    # From a time course
    recovers=Kind(
        "recovers",
        "recovers ({percent:.0f}% of the effect at {dose} is gone by the last read)",
        "Check its stability in medium; a late end point would understate it.",
    ),
    unfinished_in_time=Kind(
        "still growing",
        "the effect is still growing late in the time course",
        "Read for longer to reach its {depth}.",
    ),
    cut_short=Kind(
        "read for less time",
        "read for only {hours:.3g} h on some plates, which may understate its effect",
        "Compare it with the others at a time that all plates reached, in times.csv.",
    ),
    faster_than_reads=Kind(
        "faster than the reads",
        "most of the effect comes before the read at {hours:.2g} h, so its rate is a bound",
        "Read sooner and more often to measure its rate.",
    ),
    acted_before_first_read=Kind(
        "acted before the first read",
        "it had acted before the first read, so it has no rate and no correction for cells",
        "Count time from dosing, and check that it does not itself change the signal.",
    ),
    # From a viability read
    toxic=Kind(
        "toxic",
        "kills cells ({loss}), and loses no more signal than cells",
        "Its loss of signal is explained by cell death. A shorter treatment may show otherwise.",
    ),
    kills=Kind(
        "kills cells",
        "also kills cells ({loss})",
        "That is expected if the cells need the target. Compare a line that does not.",
    ),
    too_few_cells=Kind(
        "too few cells",
        "too few cells to tell in {wells}",
        "Those wells were left out, so nothing is known of the protein there.",
    ),
    # From the sampler
    not_fitted=Kind("not fitted", "not fitted: {reason}", _REMEASURE),
    not_converged=Kind("not converged", "not converged (R-hat {r_hat:.3f}, ESS {ess:.0f})"),
    divergences=Kind("not converged", "divergent transitions ({count})"),
    # From its runs
    runs_disagree_on_activity=Kind(
        "runs disagree", "runs disagree on activity (inactive in run {inactive})"
    ),
    runs_disagree_on_potency=Kind("runs disagree", "runs disagree on {potency} ({fold:,.0f}-fold)"),
    runs_disagree_on_depth=Kind("runs disagree", "runs disagree on {depth} ({points:.0f} points)"),
    batches_differ_in_activity=Kind(
        "batches differ", "batches differ in activity (batch {inactive} is inactive)", _PURITY
    ),
    batches_differ_in_potency=Kind(
        "batches differ", "batches differ in {potency} ({fold:,.0f}-fold)", _PURITY
    ),
    batches_differ_in_depth=Kind(
        "batches differ", "batches differ in {depth} ({points:.0f} points)", _PURITY
    ),
    one_run=Kind("one run only", "measured in run {run} only", "Repeat it on another day."),
)


class Flag(str):
    """A `kind` from KINDS with its `figures`, and the `runs` that it holds for, if only for some.

    It is also its own sentence, so it can be printed, joined and searched like any text:

    >>> flag = Flag("divergences", count=3).in_runs(["2"])
    >>> flag, flag.kind, flag.figures
    ('run 2: divergent transitions (3)', 'divergences', {'count': 3})
    """

    kind: str
    runs: tuple[str, ...]
    figures: dict[str, Figure]

    def __new__(cls, kind: str, runs: Sequence[str] = (), /, **figures: Figure) -> Self:
        words = _fill(KINDS[kind].words, figures)
        flag = super().__new__(cls, f"run {', '.join(runs)}: {words}" if runs else words)
        flag.kind, flag.runs, flag.figures = kind, tuple(runs), figures
        return flag

    def __getnewargs_ex__(self) -> tuple[tuple[Any, ...], dict[str, Figure]]:
        return (self.kind, self.runs), self.figures

    @property
    def label(self) -> str:
        """Its kind in a few words, to filter or count by."""
        return KINDS[self.kind].label

    @property
    def advice(self) -> str:
        """What to do about it, as a sentence."""
        return _fill(KINDS[self.kind].advice, self.figures)

    def in_runs(self, runs: Sequence[str]) -> Self:
        """The same flag, said of these runs alone."""
        return type(self)(self.kind, runs, **self.figures)


def _fill(template: str, figures: dict[str, Figure]) -> str:
    names = terms(str(figures["direction"]))._asdict() if "direction" in figures else {}
    return template.format_map(names | figures)


def as_flag(text: str) -> Flag:
    """A flag as it is, and any other text, such as a user's own, as a `note`."""
    return text if isinstance(text, Flag) else Flag("note", text=text)


def flags_to_json(flags: Iterable[str]) -> str:
    """Flags as stored: their data, without their words."""
    return json.dumps([[flag.kind, flag.runs, flag.figures] for flag in map(as_flag, flags)])


def flags_from_json(stored: str) -> tuple[Flag, ...]:
    """What `flags_to_json` was given."""
    return tuple(Flag(kind, runs, **figures) for kind, runs, figures in json.loads(stored))
