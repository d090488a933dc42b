"""Plan the next experiment: how to lay out its wells, and what to retest."""

from hookfit.design.comparison import LayoutComparison
from hookfit.design.doses import choose_doses
from hookfit.design.layouts import candidate_layouts, compare_layouts
from hookfit.design.learning import learn_noise
from hookfit.design.retest import RetestPlan, plan_retest
from hookfit.design.wells import merge_runs, thin

__all__ = [
    "LayoutComparison",
    "RetestPlan",
    "candidate_layouts",
    "choose_doses",
    "compare_layouts",
    "learn_noise",
    "merge_runs",
    "plan_retest",
    "thin",
]
