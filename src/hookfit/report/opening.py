"""What the report opens on: who leads each group and why, and what to know before trusting that."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from markupsafe import Markup

from hookfit.report.differences import difference
from hookfit.report.markup import (
    Cell,
    Section,
    chance,
    estimate,
    html,
    lines,
    number,
    section,
    table,
)
from hookfit.report.ranking import leader_of, thumbnail
from hookfit.report.view import Group, ScreenView
from hookfit.wording import Row, count, format_chance, qualifier

CLEAR_LEAD = 0.8
"""The chance of being the best under which a lead is called close."""
_MOST_VERDICTS = 4


@dataclass(frozen=True)
class Verdict:
    """A group's leader, which is its best active compound other than the reference."""

    screen: ScreenView
    group: Group

    @cached_property
    def _position(self) -> int | None:
        return leader_of(self.screen, self.group, self.group.standing())

    @property
    def leader(self) -> Row | None:
        return None if self._position is None else self.group.rows[self._position]

    @cached_property
    def reference(self) -> Row | None:
        fitted = (row for row in self.group.rows if row["runs"])
        return next((r for r in fitted if r["compound"] == self.screen.results.reference), None)

    @property
    def calls(self) -> str:
        counts = self.group.summary["status"].value_counts(sort=False)
        return ", ".join(f"{number:,} {status}" for status, number in counts.items())

    @property
    def p_best(self) -> float:
        return math.nan if self._position is None else self.group.standing().p_best[self._position]

    @property
    def headline(self) -> Markup:
        assert self.leader
        if self.leader["rank"] > 1:
            place = "is active" if math.isnan(self.p_best) else "leads the rest"
            place += ", behind the reference"
        else:
            place = "ranks first" if self.group.has_contest else "is active"
        close = ", but it is close" if self.p_best < CLEAR_LEAD else ""
        return html(t"{self._link(self.leader)} {place}{close}")

    @cached_property
    def reasons(self) -> list[Markup]:
        """Sentences on the leader against the next compound, the reference and the floor."""
        if self.leader is None:
            return []
        said = (self._against_next, self._likelier_best, self._against_reference, self._floor)
        return [sentence for say in said if (sentence := say(self.leader))]

    def _link(self, row: Row) -> Markup:
        return html(t'<a href="#{self.screen.anchor(row)}">{row["compound"]}</a>')

    def _difference(self, one: Row, other: Row) -> str:
        pool = self.screen.results.posteriors(**self.group.values)
        return difference(one, other, pool[one["compound"]], pool[other["compound"]])

    @property
    def _second(self) -> Row | None:
        others = (row for row in self.group.rows if row is not self.leader)
        return next((row for row in others if not self.screen.is_reference(row)), None)

    def _against_next(self, leader: Row) -> Markup | None:
        if (second := self._second) is None or self.group.standings is None:
            return None
        if second["status"] != "active":
            aside = ", the reference aside" if self.reference else ""
            return html(t"No other compound is clearly active{aside}.")
        odds = _odds(self.group.standings.p_first_beats_second, leader, second)
        return html(
            t"Against the next, {self._link(second)}, it is {self._difference(leader, second)}, "
            t"{odds} to be the better of the two."
        )

    def _likelier_best(self, leader: Row) -> Markup | None:
        """Ranks go by the mean, so a compound that is less well known can be likelier to win."""
        p_best = np.nan_to_num(self.group.standing().p_best)
        rival, odds = self.group.rows[p_best.argmax()], format_chance(float(p_best.max()))
        if not p_best.max() > self.p_best or odds == format_chance(self.p_best):
            return None
        return html(
            t"{self._link(rival)} is likelier to be the very best ({odds}), but could rank as low "
            t"as {rival['rank_hi']:.0f}; {leader['compound']} ranks higher on average."
        )

    def _against_reference(self, leader: Row) -> Markup | None:
        if (reference := self.reference) is None:
            return None
        if reference["status"] != "active":
            return html(t"The reference, {self._link(reference)}, is {reference['status']} here.")
        return html(
            t"Against the reference, {self._link(reference)}, it is "
            t"{self._difference(leader, reference)}, "
            t"{_odds(leader['p_better'], leader, reference)} to beat it."
        )

    def _floor(self, leader: Row) -> Markup | None:
        if not (floor := self.screen.choices.own.floor):
            return None
        if leader["dmax"] < floor:
            return html(t"It does not reach the floor of {floor:g}% on {self.screen.depth}.")
        return html(t"Compounds under the floor of {floor:g}% on {self.screen.depth} rank lower.")

    @property
    def cells(self) -> dict[str, Cell | str]:
        """Its row in the table of leaders, which stands in for the cards when groups are many."""
        screen, leader, missing = self.screen, self.leader, Cell("", math.nan)
        active = sum(row["status"] == "active" for row in self.group.rows)
        return screen.group_cells(self.group.values) | {
            "Leads": screen.name_cells(leader)["Compound"] if leader else "none",
            screen.potency: estimate(leader, "dc50") if leader else missing,
            screen.depth: estimate(leader, "dmax") if leader else missing,
            "Chance best": chance(self.p_best),
            "Beats reference": chance(leader.get("p_better", math.nan)) if leader else missing,
            "Against the next": lines(self._in_brief(leader) if leader else ()),
            "Flags": lines(screen.flags(leader) if leader else (), 1),
            "Active": number(active, ",", note=f"of {len(self.group.rows):,}"),
        }

    def _in_brief(self, leader: Row) -> list[str]:
        if (second := self._second) is None or second["status"] != "active":
            return []
        against = html(t"{self._link(second)}: {self._difference(leader, second)}")
        return [against, self._likelier_best(leader) or ""]


def _odds(probability: float, *rows: Row) -> str:
    """A bound is ranked at its number, so a chance that rests on one says so."""
    has_bound = any(qualifier(row, name) for row in rows for name in ("dc50", "dmax"))
    taking = ", taking bounds at face value," if has_bound else ""
    return f"and{taking} {format_chance(probability)} likely"


def overview(screen: ScreenView) -> Section:
    """What was screened, who leads each group, and the troubles with the whole screen."""
    results = screen.results
    sizes = [count(results.summary["compound"].nunique(), "compound")]
    if (batches := screen.summary["compound"].nunique()) > results.summary["compound"].nunique():
        sizes[0] += f" in {batches:,} batches"
    if screen.by:
        columns = " and ".join(screen.by).replace("_", " ")
        sizes.append(f"{count(len(screen.groups), 'group')} by {columns}")
    sizes.append(count(results.runs["run"].nunique(), "run"))
    if results.assay:
        plates = results.assay.qc.query("plate != ''").drop_duplicates(["plate", "run"])
        sizes += [count(len(plates), "plate")] if len(plates) else []
    verdicts = [Verdict(screen, group) for group in screen.groups]
    many = len(verdicts) > _MOST_VERDICTS
    return section(
        "overview.html",
        screen=screen,
        sizes=sizes,
        created=results.provenance["created"][:10],
        verdicts=[] if many else verdicts,
        thumbnail=thumbnail,
        leaders=table([v.cells for v in verdicts], "Leaders", page_length=10) if many else "",
        warnings=_warnings(screen),
    )


def _warnings(screen: ScreenView) -> list[tuple[str, str]]:
    """Troubles with the whole screen, each with the anchor of the section that has more."""
    results, runs = screen.results, screen.results.runs
    wrong_way = sum(flag.kind == "wrong_way" for flags in results.run_flags for flag in flags)
    found = [
        (wrong_way, "curve", "moved against the assay's direction", "need-a-look"),
        ((runs["status"] == "failed").sum(), "curve", "could not be fitted", "need-a-look"),
        (len(screen.unconverged), "fit", "did not converge", "diagnostics"),
    ]
    if assay := results.assay:
        lost = (assay.wells["left_out"] != "") & (assay.wells["role"] != "ignore")
        found += [
            ((assay.qc["status"] == "fail").sum(), "plate", "failed QC", "plate-qc"),
            (lost.sum(), "dosed or control well", "left out", "wells-left-out"),
        ]
    warnings = [(f"{count(n, noun)} {what}", anchor) for n, noun, what, anchor in found if n]
    if results.settings.curve == "mean":
        warnings.append(("Intervals are too narrow: they come from --curve mean", "provenance"))
    return warnings
