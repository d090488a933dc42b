"""What the report opens on: the leaders, the ranking, and what needs a look or a retest."""

import math
from typing import Any

from hookfit.design import plan_retest
from hookfit.report import drawings
from hookfit.report.markup import Cell, Section, call, chance, estimate, lines, section, table
from hookfit.report.view import MOST_GROUPS, Group, ScreenView
from hookfit.wording import Row, count, format_dose

RETEST_TOP = 3
CLEAR_LEAD = 0.8
"""The chance of being the best above which the leader is not said to have a rival."""
_MOST_VERDICTS = 4
_CALLS = ("active", "inconclusive", "inactive", "failed")


def overview(screen: ScreenView) -> Section:
    """What was screened, who leads each group, and what to know before trusting that."""
    results = screen.results
    sizes = [count(results.summary["compound"].nunique(), "compound")]
    if screen.by:
        sizes.append(
            f"{count(len(screen.groups), 'group')} by {' and '.join(screen.by).replace('_', ' ')}"
        )
    sizes.append(count(results.runs["run"].nunique(), "run"))
    if results.assay and (plates := set(results.assay.wells["plate"]) - {""}):
        sizes.append(count(len(plates), "plate"))
    verdicts = [_verdict(screen, group) for group in screen.groups]
    many = len(verdicts) > _MOST_VERDICTS
    return section(
        "overview.html",
        screen=screen,
        sizes=sizes,
        created=results.provenance["created"][:10],
        verdicts=[] if many else verdicts,
        leaders=table([_leader_cells(screen, v) for v in verdicts], "Leaders", page_length=10)
        if many
        else "",
        warnings=_warnings(screen),
    )


def _verdict(screen: ScreenView, group: Group) -> dict[str, Any]:
    rows = group.summary.head(1).to_dict("records")
    statuses = group.summary["status"].value_counts()
    verdict: dict[str, Any] = {
        "group": group,
        "calls": ", ".join(f"{statuses[name]:,} {name}" for name in _CALLS if name in statuses),
        "leader": rows[0] if rows[0]["status"] == "active" else None,
        "fitted": group.ranking is not None,
        "p_best": None,
        "rival": None,
    }
    if leader := verdict["leader"]:
        verdict |= {"potency": estimate(leader, "dc50"), "depth": estimate(leader, "dmax")}
        verdict |= {
            "flags": lines(screen.flags(leader), 1).text,
            "curve": _thumbnail(screen, leader).text,
        }
        if group.has_contest:
            others = group.p_best.drop(leader["compound"])
            verdict["p_best"] = group.p_best[leader["compound"]]
            if verdict["p_best"] < CLEAR_LEAD:
                rival = {"compound": others.idxmax(), **group.values}
                verdict["rival"] = (rival, others.max())
    return verdict


def _leader_cells(screen: ScreenView, verdict: dict[str, Any]) -> dict[str, Cell | str]:
    leader, missing = verdict["leader"], Cell("", math.nan)
    return screen.group_cells(verdict["group"].values) | {
        "Ranks first": screen.name_cells(leader)["Compound"] if leader else "none is active",
        screen.potency: verdict.get("potency", missing),
        screen.depth: verdict.get("depth", missing),
        "Chance best": missing if verdict["p_best"] is None else chance(verdict["p_best"]),
        "Calls": verdict["calls"],
    }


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


def _rank(row: Row) -> Cell:
    if math.isnan(row["rank"]):
        return Cell("", math.nan)
    low, high = row["rank_lo"], row["rank_hi"]
    span = f"{low:.0f} to {high:.0f}" if low < high else ""
    return Cell(f"{row['rank']:.0f}", row["rank"], span, kind="rank")


def _thumbnail(screen: ScreenView, row: Row) -> Cell:
    picture = drawings.thumbnail(
        screen.wells(row), screen.bands(row), screen.results.direction, screen.dose_range
    )
    return Cell(picture, link=screen.anchor(row), kind="picture")


def ranking(screen: ScreenView) -> Section:
    """Every compound, best first within its group."""
    rows, labels, reference = [], [], screen.results.reference
    for group in screen.groups:
        for row in group.summary.to_dict("records"):
            cells = {
                "Rank": _rank(row),
                **screen.name_cells(row),
                "Curve": _thumbnail(screen, row),
                screen.potency: estimate(row, "dc50"),
                screen.depth: estimate(row, "dmax"),
                "Call": call(row["status"]),
            }
            if len(screen.rows) > len(screen.groups):
                p_best = group.p_best.get(row["compound"], math.nan)
                cells["Chance best"] = chance(p_best if group.has_contest else math.nan)
            if reference is not None:
                own = Cell("", math.nan, note="reference")
                is_own = row["compound"] == reference
                cells["Beats reference"] = own if is_own else chance(row["p_better"])
            rows.append(cells | {"Flags": lines(screen.flags(row))})
            labels.append(group.label)
    listing = table(rows, "Ranking", groups=labels if len(screen.groups) > 1 else ())
    return section("ranking.html", screen=screen, table=listing)


def _advice(screen: ScreenView, row: Row) -> list[str]:
    """What can be done about a compound's call and flags."""
    advice = [flag.advice for flag in screen.flags(row)]
    if row["status"] == "inconclusive":
        advice.insert(0, "Add replicates to settle whether it is active.")
    return list(dict.fromkeys(advice))


def attention(screen: ScreenView) -> Section:
    """The compounds with a flag or an unsettled call, best first."""
    flagged = [row for row in screen.rows if row["flags"] or row["status"] == "inconclusive"]
    rows = [
        {
            "Rank": _rank(row)._replace(note=""),
            **screen.name_cells(row),
            "Why": lines(
                ["activity is in doubt" * (row["status"] == "inconclusive"), *screen.flags(row)]
            ),
            "What to do": lines(_advice(screen, row)),
        }
        for row in flagged
    ]
    return section("attention.html", table=table(rows, "Need a look", page_length=10))


def retest(screen: ScreenView) -> Section:
    """The compounds whose place among the best is in doubt, with the doses that would settle it."""
    rows = []
    for group in screen.groups[:MOST_GROUPS]:
        if not group.has_contest:
            continue
        # Among three compounds, all are sure to be in the top three.
        top = RETEST_TOP if group.summary["dc50_nm"].count() > RETEST_TOP else 1
        plan = plan_retest(screen.results, top=top, **group.values)
        rows += [
            {
                "Rank": Cell(f"{row['rank']:.0f}", row["rank"], kind="rank"),
                **screen.name_cells(row),
                "Why": lines(row["reason"].split("; ")),
                "Doses to add": ", ".join(
                    format_dose(float(nm), 3) for nm in row["doses_nm"].split(",")
                ),
            }
            for row in plan.table.to_dict("records")
        ]
    return section(
        "retest.html",
        screen=screen,
        table=table(rows, "Retest", page_length=10),
        top=RETEST_TOP,
        most_groups=MOST_GROUPS,
    )
