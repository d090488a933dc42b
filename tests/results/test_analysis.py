import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import hookfit
from hookfit import Curve, InputError, fitting
from hookfit.simulate import Noise, Truth, hill, measure, ternary
from hookfit.store.precision import STEPS

DESIGN_COLUMNS = (
    "compound status p_active flags dc50_qualifier dc50_nm dc50_nm_lo dc50_nm_hi dmax_qualifier "
    "dmax dmax_lo dmax_hi pod_nm pod_nm_lo pod_nm_hi p_hook abs_dc50_nm pdc50 conc_at_dmax_nm hook "
    "rank rank_lo rank_hi r_hat ess"
)
EFFECTS = {
    "007": hill(90, -8),
    "hooked": ternary(80, -7, 0.6, 1),
    "falling": hill(95, -4.6),
    "saturated": hill(90, -11.5),
    "flat": np.zeros_like,
    "rising": hill(-70, -7),
}


def curve_of(name, effect, seed=0, **labels):
    rng = np.random.default_rng([seed, *name.encode()])
    return replace(measure(Truth("", effect), Noise(sd=3), rng, compound=name), **labels)


@pytest.fixture(scope="module")
def curves():
    doses = np.linspace(-9, -5, 8)
    return [
        *(curve_of(name, effect) for name, effect in EFFECTS.items()),
        Curve("short", doses[:2], [0, -50], flags=("plate P1 failed",)),
        Curve("constant", doses, np.zeros(8)),
        Curve("empty", [], []),
    ]


@pytest.fixture(scope="module")
def results(curves):
    return hookfit.fit(curves, reference="hooked")


def test_every_curve_has_a_row_with_its_story_in_words(results):
    assert set(DESIGN_COLUMNS.split()) <= set(results.summary)
    rows = results.summary.set_index("compound")
    for compound, status, words in [
        ("007", "active", ""),
        ("hooked", "active", "hook effect"),
        ("falling", "active", "Dmax not reached"),
        ("saturated", "active", "below the lowest dose"),
        ("flat", "inactive", ""),
        ("rising", "inactive", "against the assay's direction"),
        ("short", "failed", "too few doses"),
        ("short", "failed", "plate P1 failed"),
        ("constant", "failed", "constant readings"),
        ("empty", "failed", "too few doses"),
    ]:
        assert rows.status[compound] == status
        assert words in rows["flags"][compound] if words else not rows["flags"][compound]
    assert list(rows.index[:4]) == ["saturated", "007", "hooked", "falling"]
    assert rows["rank"].tolist()[:6] == [1, 2, 3, 4, 5, 6]
    assert rows["rank"][rows.status == "failed"].isna().all()
    assert rows.dc50_nm[rows.status != "active"].isna().all()
    assert rows.p_better["007"] > 0.9 > 0.1 > rows.p_better["falling"]


def test_all_that_a_fit_reports_reaches_the_tables(results):
    assert results.fits("007")[0].summary().keys() <= set(results.summary) & set(results.runs)


def test_order_and_company_do_not_change_a_result(curves, results):
    assert_frame_equal(
        hookfit.fit(curves[::-1], reference="hooked").summary, results.summary, check_exact=True
    )
    assert np.array_equal(hookfit.fit(curves[0]).draws("007")["dmax"], results.draws("007")["dmax"])


def test_stored_fits_are_those_of_fit_curve(curves, results):
    (stored,), direct = results.fits("007"), hookfit.fit_curve(curves[0])
    for name, drawn in direct.estimates.items():
        assert stored.estimates[name] == pytest.approx(drawn, abs=np.ptp(drawn) / STEPS + 1e-5)
    kept, drawn = (np.quantile(f.predict(), [0.025, 0.5, 0.975], axis=0) for f in (stored, direct))
    assert kept == pytest.approx(drawn, abs=0.2)
    assert stored.to_arviz().posterior["log10_dc50"].dims == ("chain", "draw")


def test_ranking_again_follows_the_new_weights(results):
    assert results.rank().table.compound.tolist() == results.summary.compound.tolist()[:6]
    assert results.rank(weights={"dmax": 1}).table.compound[3] == "falling"


def test_a_crashing_sampler_fails_one_row_but_a_full_disk_stops_the_run(curves, monkeypatch):
    real, trouble = fitting.fit_curve, ZeroDivisionError("division by zero")

    def fit_curve(curve, settings, model):
        if curve.compound == "007":
            raise trouble
        return real(curve, settings, model=model)

    monkeypatch.setattr(fitting, "fit_curve", fit_curve)
    summary = hookfit.fit(curves[:2]).summary
    assert summary.status.tolist() == ["active", "failed"]
    assert "division by zero" in summary["flags"][1]
    trouble = OSError(28, "No space left on device")
    with pytest.raises(OSError, match="No space"):
        hookfit.fit(curves[:2])


def test_a_screen_in_which_everything_fails_still_has_its_tables(curves, tmp_path):
    hookfit.fit(curves[-3:], out=tmp_path)
    loaded = hookfit.load(tmp_path)
    assert set(loaded.summary.status) == {"failed"}
    assert "3 failed" in repr(loaded)


def test_rising_assays_say_ec50_and_keep_the_usual_columns():
    found = hookfit.fit(curve_of("ternary", hill(-300, -7), direction="up"))
    row = found.summary.iloc[0]
    assert (row.ec50_nm, row.emax) == (row.dc50_nm, row.dmax)
    assert (row.ec50_nm, row.emax) == pytest.approx((100, 300), rel=0.2)
    assert "EC50" in repr(found)
    assert "DC50" not in repr(found) + "".join(found.notes)


def test_a_dataframe_gives_what_its_file_gives(curves, tmp_path):
    nm = 10 ** (curves[0].log10_conc + 9)
    frame = pd.DataFrame(
        {"compound": "007", "concentration_nM": nm, "response": curves[0].response}
    )
    frame.to_csv(tmp_path / "wells.csv", index=False)
    each = [
        hookfit.fit(frame, response="change"),
        hookfit.fit(tmp_path / "wells.csv", response="change"),
        hookfit.fit(hookfit.read(frame, response="change")),
    ]
    for other in each[1:]:
        assert_frame_equal(other.summary, each[0].summary, check_exact=True)


def test_names_are_text_in_a_notebook(curves):
    page = hookfit.fit(replace(curves[0], compound="<b>x</b>"))._repr_html_()
    assert "&lt;b&gt;x" in page
    assert "<b>" not in page


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"reference": "hoked"}, "Did you mean 'hooked'"),
        ({"alpha": 2}, "alpha is 2"),
        ({"alpha": float("nan")}, "alpha is nan"),
        ({"jobs": 0}, "jobs is 0"),
        ({"model": "hill"}, "choose one of"),
        ({"primary": "KIN1"}, "--by"),
        ({"units": "nM"}, "no option units"),
        ({"unit": "nM"}, "already read"),
    ],
)
def test_mistakes_are_refused_before_any_fit(curves, monkeypatch, tmp_path, options, words):
    monkeypatch.delattr(fitting, "fit_curve")
    with pytest.raises(InputError, match=words):
        hookfit.fit(curves, out=tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_curves_that_cannot_go_together_are_refused(curves):
    first = curves[0]
    for others, words in [
        ([first], "2 curves are named"),
        ([replace(first, run="2", direction="up")], "same direction"),
        ([replace(first, run=str(run)) for run in range(500)], "at most 500"),
    ]:
        with pytest.raises(InputError, match=words):
            hookfit.fit([first, *others])


def test_asking_for_a_missing_fit_says_why(results):
    with pytest.raises(InputError, match="too few doses"):
        results.fits("short")
    with pytest.raises(InputError, match="Did you mean 'flat'"):
        results.plot("flats")


def test_importing_hookfit_and_its_command_loads_no_heavy_library():
    code = "import sys, hookfit.cli; print({'numpy', 'pandas', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_every_public_name_exists():
    assert [getattr(hookfit, name).__name__ for name in hookfit.__all__] == hookfit.__all__
