"""The fits of many curves: those that are stored already, and the rest."""

from collections.abc import Sequence
from contextlib import closing

from hookfit.curves import Curve
from hookfit.models import Model
from hookfit.screening.parallel import fit_batches
from hookfit.screening.progress import progress_bar
from hookfit.settings import Running, Settings
from hookfit.store.chunks import FitStore, Record
from hookfit.store.keys import fit_keys


def fit_curves(
    curves: Sequence[Curve],
    models: Sequence[Model],
    settings: Settings,
    store: FitStore,
    running: Running,
) -> tuple[list[str], list[Record | str]]:
    """Fit each curve with its model: its key in `store`, and its record or why it has none."""
    keys = fit_keys(curves, models, settings)
    outcomes: dict[str, Record | str] = dict(store.recover(keys))
    missing = {
        key: (curve, model)
        for key, curve, model in zip(keys, curves, models, strict=True)
        if key not in outcomes
    }
    with (
        progress_bar("Fitting", len(keys), len(outcomes), show=running.progress) as advance,
        closing(fit_batches(missing, settings, store.directory, running)) as batches,
    ):
        for batch in batches:
            # Failures are not stored, so one with a passing cause is tried again.
            if batch.records:
                store.add(list(batch.records), batch.chunk)
            outcomes |= {**batch.records, **batch.failures}
            advance(len(batch.records) + len(batch.failures))
    return keys, [outcomes[key] for key in keys]
