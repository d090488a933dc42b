import pandas as pd
import pytest

from studies import design_layouts, design_retest


def test_the_retest_gain_is_paired_curve_by_curve():
    widths = {("a", "even"): 1.0, ("b", "even"): 3.0, ("b", "new"): 2.5, ("a", "new"): 0.5}
    arms = {"even": design_retest.EVEN, "new": design_retest.CHOSEN}
    others = ["dc50_error", "dc50_covered", "dmax_width", "dmax_error", "dmax_covered"]
    records = pd.DataFrame(
        {"curve": curve, "arm": arms[arm], "dc50_width": width} | dict.fromkeys(others, 1)
        for (curve, arm), width in widths.items()
    )
    chosen = design_retest.summarise(records).set_index("arm").loc[design_retest.CHOSEN]
    assert (chosen.narrower, chosen.narrower_se, chosen.dc50_width_se) == pytest.approx((0.5, 0, 1))


def test_every_layout_finds_the_clear_leader_of_the_series():
    outcomes = design_layouts.close_series(2, seed=1).set_index("layout")
    assert outcomes["best_right"].to_dict() == {"12 × 1": 1, "12 × 2": 1, "18 × 4": 1}
