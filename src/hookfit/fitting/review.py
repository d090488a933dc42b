"""Hold the drawn curves against the wells: read them where they hold, and say what is odd."""

from collections.abc import Callable

import numpy as np

from hookfit.curves import Array, Curve
from hookfit.fitting import artefacts, phases
from hookfit.fitting.calls import call_activity, rests_on_one_well, window_of
from hookfit.fitting.evidence import Evidence, middle
from hookfit.flags import Flag
from hookfit.models.base import Draws
from hookfit.wording import format_dose

Reader = Callable[[Array, Array, Array], Draws]
"""`read_estimates` as a model wants it: from a grid, drawn curves and their baselines."""

_TYPICAL_DRAWS = 125


class Review:
    """`estimates` and `flags` from curves (draw, grid) on the axis where an effect is a fall.

    What the wells do not bear out is kept in the draws, as `artefact` and `seconded_effect`, so
    that it still counts when they are pooled, ranked again or reloaded.
    """

    def __init__(
        self,
        curve: Curve,
        drawn: tuple[Array, Array, Array],
        read: Reader,
        threshold: float,
        rng: np.random.Generator,
    ):
        self._curve, self._evidence = curve, Evidence(curve)
        self._read, self._threshold = read, threshold
        self._goes_wrong_way = phases.moves_wrong_way(self._evidence, threshold)
        self.flags: list[Flag] = []
        self._use(*drawn)
        self._check_shape(rng)
        if self._status == "inactive":
            # It may yet be ranked at a lower threshold.
            self._note_seconded_effect()
            self.estimates["artefact"] = np.zeros(len(self._curves))
            return
        self._check_phases()
        self._note_seconded_effect()
        self._check_artefacts()
        self._respect_bounded_wells()

    def _use(self, grid: Array, curves: Array, baselines: Array) -> None:
        """Read the estimates off these curves from now on."""
        self._grid, self._curves, self._baselines = grid, curves, baselines
        self.estimates = self._read(grid, curves, baselines)
        some = slice(None, None, max(len(curves) // _TYPICAL_DRAWS, 1))
        self._typical = middle(curves[some])
        self._baseline = float(middle(baselines[some]))
        self._effect = float(middle(self.estimates["effect"][some]))
        self._at_doses = np.interp(self._curve.doses, grid, self._typical)

    @property
    def _status(self) -> str:
        return call_activity(self.estimates, self._threshold)[0]

    def _flag(self, kind: str, **figures: str | float) -> None:
        self.flags.append(Flag(kind, direction=self._curve.direction, **figures))

    def _check_shape(self, rng: np.random.Generator) -> None:
        """Flag wells that the model does not follow, and read a fall after a rise off the wells."""
        evidence, doses = self._evidence, self._curve.doses
        if self._goes_wrong_way:
            moves = "rises above" if self._curve.direction == "down" else "falls below"
            self._flag("wrong_way", moves=moves)
            if self._status != "active" and self._wells_fall_clearly:
                curves = evidence.draw_curves(self._grid, len(self._curves), rng)
                self._use(self._grid, curves, np.zeros(len(curves)))
                self._flag("read_off_wells")
        elif misfit := artefacts.worst_misfit(evidence, self._at_doses):
            self._flag("misfit", dose=_dose(doses[misfit[0]]), points=misfit[1])

    @property
    def _wells_fall_clearly(self) -> bool:
        evidence = self._evidence
        reach = evidence.seconded[0] + 2 * evidence.errors
        is_after_rise = np.arange(len(reach)) > evidence.levels.argmax()
        return bool(evidence.counts[is_after_rise & (reach < -self._threshold)].sum() > 1)

    def _check_phases(self) -> None:
        evidence, doses = self._evidence, self._curve.doses
        top = phases.end_of_hook(evidence, self._baseline - self._at_doses, self._threshold)
        if top is not None:
            first = self._grid <= doses[top] + (self._grid[1] - self._grid[0])
            self._use(self._grid[first], self._curves[:, first], self._baselines)
            self.estimates["dmax_censor"][:] = 0
            self._flag("second_fall", dose=_dose(doses[top]))
        elif artefacts.starts_dim(evidence, self._at_doses, self._baseline, self._threshold):
            self._flag("starts_dim", percent=abs(float(self._typical[0])))
            self._use(self._grid, self._curves, self._curves[:, 0])
        elif phase := phases.first_of_two_phases(self._grid, self._baseline - self._typical):
            # In the terms of Dmax, which may be a share of the curve's own baseline.
            share = phase.fall / (self._baseline - self._typical.min())
            depth = float(middle(self.estimates["dmax"]) - (1 - share) * self._effect)
            nm = 10 ** (phase.log10_dose + 9)
            self._flag("two_phases", dose=format_dose(nm), nm=nm, percent=depth)
        points = artefacts.lone_rebound(evidence, self._at_doses)
        if points and top is None and self._status == "active":
            self._flag("lone_rebound", points=points)

    def _note_seconded_effect(self) -> None:
        """Keep what the wells show without the strongest, in percent of the assay's window."""
        evidence, deepest = self._evidence, int(self._at_doses.argmin())
        is_level = artefacts.is_equally_dim(evidence, self._typical, self._effect)
        points = 0.0 if is_level else artefacts.seconded_effect(evidence, self._baseline, deepest)
        share = 100 * points / window_of(self._effect)
        self.estimates["seconded_effect"] = np.full(len(self._curves), share)

    def _check_artefacts(self) -> None:
        evidence, count = self._evidence, len(self._curves)
        is_impossible = artefacts.is_impossible(evidence, self._typical)
        is_dim = artefacts.is_equally_dim(evidence, self._typical, self._effect)
        # A hook stops at vehicle. One that passes it may be the only thing that the compound does.
        only_reverses = self._goes_wrong_way and artefacts.has_no_onset(
            evidence, self._typical, self._effect
        )
        self.estimates["artefact"] = np.full(count, float(is_impossible or is_dim or only_reverses))
        if is_impossible:
            self._flag("impossible", percent=-float(self._typical.min()))
        elif is_dim:
            self._flag("equally_dim", percent=abs(float(self._typical.mean())))
        elif only_reverses:
            self._flag("no_onset", percent=abs(float(self._typical[0])))
        elif self._effect >= self._threshold and rests_on_one_well(self.estimates, self._threshold):
            self._flag("one_well", dose=_dose(self._curve.doses[self._at_doses.argmin()]))
        elif self._curve.no_signal is None and artefacts.passes_floor(evidence, self._typical):
            self._flag("past_control")

    def _respect_bounded_wells(self) -> None:
        """Where the deepest wells are beyond the reader's range, Dmax is at least that deep."""
        curve, evidence = self._curve, self._evidence
        is_beyond = curve.orientation * curve.bound < 0
        is_unread = np.bincount(curve.dose_index, is_beyond) >= evidence.counts / 2
        is_unread &= curve.doses <= self._grid[-1]
        if not is_unread.any():
            return
        limit = evidence.wells[is_beyond & is_unread[curve.dose_index]].min()
        is_reached = self._typical.min() < limit + phases.LEAST_PHASE * window_of(-limit)
        if is_reached and evidence.levels[curve.doses <= self._grid[-1]].min() >= limit:
            seen = self._read(self._grid, np.maximum(self._curves, limit), self._baselines)
            self.estimates |= {"dmax": seen["dmax"], "dmax_censor": np.ones(len(self._curves))}
            self._flag("beyond_range")


def _dose(log10_molar: float) -> str:
    return format_dose(10 ** (log10_molar + 9))
