import math
import tracemalloc
from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookfit.errors import InputError
from hookfit.ranking import Desirability, rank_by_alpha, rank_draws, rank_each, rank_values


def compound(log10_dc50, dmax, *, effect=None, draws=200):
    values = {"log10_dc50": log10_dc50, "dmax": dmax, "effect": dmax if effect is None else effect}
    return {name: np.resize(np.asarray(value, float), draws) for name, value in values.items()}


def overlapping(seed, size=6, draws=40):
    rng = np.random.default_rng(seed)
    return {
        f"c{number}": compound(
            rng.normal(rng.uniform(-8.5, -7), 0.4, draws), rng.uniform(40, 100, draws), draws=draws
        )
        | {"log10_pod": rng.normal(-9, 0.5, draws)}
        for number in range(size)
    }


def brute_force(compounds, score):
    """Count, draw by draw, the compounds that score lower."""
    scores = {
        name: [score({key: v[i] for key, v in draws.items()}) for i in range(len(draws["dmax"]))]
        for name, draws in compounds.items()
    }
    return {
        name: [1 + sum(other[i] < mine for other in scores.values()) for i, mine in enumerate(own)]
        for name, own in scores.items()
    }


def ranks_of(ranking):
    return dict(zip(ranking.compounds, ranking.ranks.tolist(), strict=True))


def desirable(draw):
    potency = min(max(math.log10(1e-5 / 10 ** draw["log10_dc50"]) / 6, 0), 1)
    return -((potency**2 * (draw["dmax"] / 100) ** 3) ** (1 / 4))


@pytest.mark.parametrize(
    ("options", "score"),
    [
        ({"alpha": 1}, lambda d: d["log10_dc50"]),
        ({"alpha": 0}, lambda d: -d["dmax"]),
        ({}, lambda d: 25 * d["log10_dc50"] - d["dmax"]),
        ({"alpha": 0.8}, lambda d: 100 * d["log10_dc50"] - d["dmax"]),
        ({"direction": "up"}, lambda d: d["log10_dc50"] / 4 + 1 / (1 + d["dmax"] / 100)),
        (
            {"weights": {"dc50": 2, "dmax": 1, "pod": 3}},
            lambda d: 50 * d["log10_dc50"] - d["dmax"] + 75 * d["log10_pod"],
        ),
        (
            {
                "desirability": {
                    "dc50_nm": Desirability(worst=10_000, best=0.01, shape=2),
                    "dmax": Desirability(worst=0, best=100, weight=3),
                }
            },
            desirable,
        ),
    ],
)
def test_each_criterion_matches_brute_force(options, score):
    compounds = overlapping(1)
    assert ranks_of(rank_draws(compounds, **options)) == brute_force(compounds, score)


@given(st.lists(st.floats(-1024, 1024, width=16), min_size=2, max_size=9))
def test_scores_of_either_sign_sort_as_numbers_do(values):
    compounds = {str(n): compound(value, 80, draws=2) for n, value in enumerate(values)}
    order = rank_draws(compounds, alpha=1).compounds
    assert [values[int(name)] for name in order] == sorted(values)


def test_the_papers_score_rescales_by_all_draws_of_all_compounds():
    compounds = overlapping(2)

    def rescaled(draw, name):
        everything = [value for draws in compounds.values() for value in draws[name]]
        return (draw[name] - min(everything)) / (max(everything) - min(everything))

    expected = brute_force(
        compounds, lambda d: rescaled(d, "log10_dc50") / 3 + (1 - rescaled(d, "dmax")) * 2 / 3
    )
    assert ranks_of(rank_draws(compounds, alpha=1 / 3, scale="minmax")) == expected


def test_a_wild_compound_reorders_others_on_the_papers_scale_only():
    pair = {"potent": compound(-9, 60), "deep": compound(-8.5, 95)}
    wild = pair | {"wild": compound(-3, 60)}

    def winner(compounds, scale):
        return rank_draws(compounds, alpha=0.6, scale=scale).compounds[0]

    assert (winner(pair, "minmax"), winner(wild, "minmax")) == ("potent", "deep")
    assert (winner(pair, "fixed"), winner(wild, "fixed")) == ("deep", "deep")


@given(st.integers(0, 1000), st.integers(1, 7))
def test_summaries_match_counting(seed, size):
    ranking = rank_draws(overlapping(seed, size, draws=50))
    ranks, table = ranks_of(ranking), ranking.table.set_index("compound")
    assert table["mean_rank"].is_monotonic_increasing
    assert table["rank"].tolist() == list(range(1, size + 1))
    for name, own in ranks.items():
        counts, row = Counter(own), table.loc[name]
        assert row.mean_rank == pytest.approx(sum(own) / 50)
        assert counts[row.modal_rank] == max(counts.values()) == round(row.modal_frequency * 50)
        assert row.rank_lo == min(sorted(own)[1], row["rank"])
        assert row.rank_hi == max(sorted(own)[-2], row["rank"])
        assert row.p_best == counts[1] / 50
        assert ranking.p_top(2)[name] == (counts[1] + counts[2]) / 50
        assert ranking.probabilities().loc[name].to_dict() == {
            rank: counts[rank] / 50 for rank in range(1, size + 1)
        }
        wins = sum(a < b for a, b in zip(own, ranks["c0"], strict=True)) / 50
        expected = math.nan if name == "c0" else wins
        assert ranking.p_better("c0")[name] == pytest.approx(expected, nan_ok=True)
    pd.testing.assert_frame_equal(ranking.probabilities(3), ranking.probabilities().iloc[:3, :3])


def test_ties_at_a_bound_break_evenly_whatever_the_order_of_compounds():
    tied = {name: compound(-10, 80, draws=3000) for name in "abc"}
    ranking = rank_draws(tied, alpha=1)
    np.testing.assert_allclose(ranking.probabilities(), 1 / 3, atol=0.03)
    assert ranks_of(rank_draws(dict(reversed(tied.items())), alpha=1)) == ranks_of(ranking)
    assert ranks_of(rank_draws(tied, alpha=1, seed=2)) != ranks_of(ranking)


CALLS = {
    "dim row": compound(-12, 60, effect=5),
    "flat": compound(-11, 8),
    "doubtful": compound(-10, 90, effect=[30, 2]),
    "weak": compound(-4, 25),
}


@pytest.mark.parametrize("options", [{"alpha": 0}, {"alpha": 1}, {"scale": "minmax"}])
def test_active_then_inconclusive_then_inactive_in_every_draw(options):
    table = rank_draws(CALLS, **options).table
    assert table["compound"].tolist() == ["weak", "doubtful", "flat", "dim row"]
    assert table["status"].tolist() == ["active", "inconclusive", "inactive", "inactive"]
    assert (table["modal_frequency"] == 1).all()


def test_a_trusted_inconclusive_compound_competes_only_where_it_has_an_effect():
    assert ranks_of(rank_draws(CALLS, trust_inconclusive=True))["doubtful"] == [1, 2] * 100


def test_unequal_draw_counts_are_thinned_over_all_chains():
    chains = compound(np.repeat([-9, -7, -7, -7], 2500), 80, draws=10_000)
    long = {name: values.reshape(4, -1) for name, values in chains.items()}
    ranking = rank_draws({"long": long, "short": compound(-8, 80)})
    assert ranking.ranks.shape == (2, 200)
    assert ranking.p_top(1)["long"] == 0.25


def test_alpha_tables_are_the_rankings_stacked():
    compounds = overlapping(3)
    stacked = rank_by_alpha(compounds, scale="minmax")
    assert stacked["alpha"].nunique() == 5
    for alpha, table in stacked.groupby("alpha"):
        pd.testing.assert_frame_equal(
            table.drop(columns="alpha").reset_index(drop=True),
            rank_draws(compounds, alpha=alpha, scale="minmax").table,
        )


def test_no_compounds_give_an_empty_ranking():
    ranking = rank_draws({}, scale="minmax")
    assert ranking.table.empty and ranking.probabilities().empty and ranking.p_top(1).empty


class OnDemand(Mapping):
    reads = 0

    def __len__(self):
        return 4000

    def __iter__(self):
        return map(str, range(len(self)))

    def __getitem__(self, name):
        self.reads += 1
        return compound(-9 + int(name) / 1000, 80, draws=20)


def test_a_large_screen_is_read_once_and_never_squared():
    screen = OnDemand()
    tracemalloc.start()
    ranking = rank_draws(screen)
    assert ranking.table["compound"].tolist() == list(screen)
    assert ranking.p_better("10").sum() == ranking.p_top(10).sum() == 10
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert screen.reads == len(screen)
    assert peak < len(screen) ** 2
    with pytest.raises(InputError, match="top="):
        ranking.probabilities()


def test_names_stay_text_in_a_notebook():
    assert "&lt;b&gt;x" in rank_draws({"<b>x</b>": compound(-8, 80)})._repr_html_()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: rank_draws(CALLS, alpha=1.5), "alpha is 1.5"),
        (lambda: rank_draws(CALLS, alpha=math.nan), "alpha is nan"),
        (lambda: rank_draws(CALLS, alpha=1, weights={"dmax": 1}), "only one"),
        (lambda: rank_draws(CALLS, weights={"ic50": 1}), "dc50, dmax, pod"),
        (lambda: rank_draws(CALLS, weights=(1, 1, 1)), "dictionary"),
        (lambda: rank_draws(CALLS, weights={"dc50": -1, "dmax": 2}), "0 or more"),
        (lambda: rank_draws(CALLS, weights={"pod": 1}), "draws of log10_pod"),
        (lambda: rank_draws(CALLS, scale="z"), "fixed or minmax"),
        (lambda: rank_draws({"x": compound(math.nan, 80)}), "'x' cannot be ranked"),
        (lambda: rank_draws(CALLS, desirability={"pod_nm": Desirability(worst=9, best=0)}), "nM"),
        (lambda: Desirability(worst=1, best=1), "different"),
        (lambda: Desirability(worst=1, best=2, weight=0), "above 0"),
        (lambda: rank_draws(CALLS).p_top(0), "k is 0"),
        (lambda: rank_draws(CALLS).p_better("Weak"), "Did you mean 'weak'"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()


def test_known_values_are_ranked_with_flat_curves_last():
    values = pd.DataFrame({"log10_dc50": [math.nan, -8, -9], "dmax": [0, 95, 40]}, list("abc"))
    assert rank_values(values).tolist() == [3, 1, 2]
    assert rank_values(values, alpha=1).tolist() == [3, 2, 1]


@given(st.integers(0, 1000), st.floats(0, 110))
def test_in_each_draw_those_under_the_floor_on_dmax_rank_below_the_rest(seed, floor):
    compounds = overlapping(seed)
    expected = brute_force(compounds, lambda draw: (draw["dmax"] < floor, draw["log10_dc50"]))
    assert ranks_of(rank_draws(compounds, alpha=1, min_dmax=floor)) == expected


def test_the_floor_on_dmax_does_not_lift_a_doubtful_compound_over_an_active_one():
    compounds = {"sure": compound(-7, 30), "doubtful": compound(-9, [10, 90])}
    assert rank_draws(compounds, min_dmax=50).table["mean_rank"].to_dict() == {0: 1, 1: 2}
    assert rank_draws(compounds, min_dmax=50).compounds[0] == "sure"
    with pytest.raises(InputError, match="min_dmax is nan"):
        rank_draws(compounds, min_dmax=math.nan)


def test_ranking_for_many_choices_at_once_changes_nothing():
    compounds = overlapping(3) | {"tied": compound(-8, 70), "too": compound(-8, 70)}
    choices = [(1, None), (1, 60), (0.25, 80), (1, 80)]
    for (alpha, floor), found in zip(choices, rank_each(compounds, choices), strict=True):
        assert ranks_of(found) == ranks_of(rank_draws(compounds, alpha=alpha, min_dmax=floor))


def test_taking_a_reference_out_is_ranking_the_rest():
    compounds = overlapping(4)
    found = rank_draws(compounds).without("c2")
    del compounds["c2"]
    assert ranks_of(found) == ranks_of(rank_draws(compounds))
