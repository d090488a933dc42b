"""What to do next: the compounds that need a look, and those worth a retest."""

from hookfit.design.retest import describe_cost, describe_series, plan_retest
from hookfit.fitting.calls import ACTIVE
from hookfit.report.markup import Cell, Section, lines, number, section, table
from hookfit.report.view import ScreenView
from hookfit.wording import Row

RETEST_TOP = 3


def _rank(row: Row) -> Cell:
    return number(row["rank"])._replace(kind="rank")


def _why_and_what(screen: ScreenView, row: Row) -> dict[str, Cell | str]:
    """A compound's unsettled call and flags, and what can be done about them."""
    found = {str(flag): flag.advice for flag in screen.flags(row)}
    # Where the curve itself is clear, a flag says why the call is not.
    if row["status"] == "inconclusive" and row["p_active"] < ACTIVE:
        found = {"activity is in doubt": "Add replicates to settle whether it is active."} | found
    return {"Why": lines(found), "What to do": lines(dict.fromkeys(found.values()))}


def attention(screen: ScreenView) -> Section:
    """The compounds with a flag or an unsettled call, best first."""
    flagged = [row for row in screen.rows if row["flags"] or row["status"] == "inconclusive"]
    rows = [
        {"Rank": _rank(row), **screen.name_cells(row), **_why_and_what(screen, row)}
        for row in flagged
    ]
    return section("attention.html", table=table(rows, "Need a look", page_length=10))


def retest(screen: ScreenView) -> Section:
    """The compounds whose place among the best is in doubt, with the doses that would settle it."""
    rows = []
    for group in (group for group in screen.groups if group.has_contest):
        rivals = [row for row in group.rows if row["dc50_nm"] > 0 and not screen.is_reference(row)]
        # Among three compounds, all are sure to be in the top three.
        top = RETEST_TOP if len(rivals) > RETEST_TOP else 1
        rows += [
            {
                "Rank": _rank(row),
                **screen.name_cells(row),
                "Why": lines(row["reason"].split("; ")),
                "Series to add": lines([describe_series(row)]),
                "Against the best doses": lines([describe_cost(row)]),
            }
            for row in plan_retest(screen.results, top=top, **group.values).table.to_dict("records")
        ]
    return section("retest.html", screen=screen, table=table(rows, "Retest", page_length=10))
