import numpy as np
import pytest

from book.common import screens
from hookfit import Curve, InputError
from hookfit.notebooks import prose

DOSES = np.arange(-9.0, -4)
CURVES = [
    Curve(name, DOSES, 10 * DOSES, group=(("target", target),))
    for target in ("KIN1", "KIN2")
    for name in ("007", "B")
]


@pytest.fixture
def shown(monkeypatch):
    texts = []
    monkeypatch.setattr(prose, "_display", lambda text, _: texts.append(text))
    return texts


def test_compounds_are_chosen_by_name_or_with_their_group_and_the_rest_are_named(shown):
    chosen = screens.some_curves(CURVES, "B (KIN2); 007", otherwise=[])
    assert [curve.compound for curve in chosen] == ["B (KIN2)", "007 (KIN1)"]
    assert prose.as_text("B (KIN1) and 007 (KIN2)") in shown[0]
    with pytest.raises(InputError, match=r"no compound 'D'.*'007 \(KIN1\)'"):
        screens.some_curves(CURVES, "D", otherwise=[])


def test_a_large_screen_says_how_many_of_its_compounds_are_drawn(shown):
    figures = list(screens.in_figures([f"C{number}" for number in range(50)]))
    assert [len(names) for names in figures] == [12] * 4
    assert shown == ["Of 50 compounds, the first 48 are drawn."]
