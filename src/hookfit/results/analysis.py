"""`hookfit.fit`: from files to results, resuming whatever was left unfinished."""

from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from hookfit.assay import Assay, read
from hookfit.assay.options import ReadOptions
from hookfit.curves import Curve
from hookfit.engines import choose_engine
from hookfit.errors import InputError
from hookfit.kinetics.assays import choose_times
from hookfit.models import get_model
from hookfit.pooling.runs import group_key, natural_key, pool_groups
from hookfit.results.batches import usual_batch
from hookfit.results.options import OPTIONS, given_for
from hookfit.results.protocol import follow_protocol, matching_files, protocol_text
from hookfit.results.provenance import describe_request, record_provenance
from hookfit.results.results import Results, unknown_compound
from hookfit.results.selectivity import choose_primary
from hookfit.results.summary import RESERVED, run_rows, runs_table, summary_table
from hookfit.results.time_courses import add_time_course
from hookfit.results.toxicity import with_toxicity
from hookfit.screening.fits import fit_curves
from hookfit.screening.learning import choose_models, learnt_table
from hookfit.settings import Analysis, Running, RunPriors, Settings, takes_options
from hookfit.store.chunks import FitStore
from hookfit.store.folder import FILES, Folder
from hookfit.store.keys import curve_digest
from hookfit.store.record import ScreenRecord, unpack_record

MAX_RUNS = 500
"""In one group. Pooling takes time in proportion to the cube of their number."""
_QUICK_CURVES = 100


@takes_options(OPTIONS)
def fit(
    *sources: Any, protocol: str | Path | Mapping[str, Any] | None = None, **keywords: Any
) -> Results:
    """Fit every curve, pool each compound's runs, and rank the compounds of each group.

    Args:
        sources: Paths, patterns or DataFrames; or an `Assay`; or a list of `Curve` objects.
        protocol: A YAML file, or a dictionary, with `data` and options. Those given here win.
    """
    data, options = follow_protocol(sources, keywords, protocol)
    settings = Settings(**given_for(Settings, options))
    settings = replace(
        settings, engine=choose_engine(get_model(settings.model).name, settings.engine)
    )
    analysis = Analysis(**given_for(Analysis, options))
    running = Running(**given_for(Running, options))
    folder = None if running.out is None else Folder(running.out, overwrite=running.overwrite)
    assay, curves = _gather(matching_files(data), given_for(ReadOptions, options), folder)
    asked = analysis  # the reference's batch may change as weeks are added
    if analysis.reference is not None:
        analysis = replace(analysis, reference=usual_batch(analysis.reference, curves))
    _check(curves, analysis)
    times = choose_times(assay, analysis.at)

    cells = _in_order(assay.viability_curves()) if assay and assay.has_viability else []
    request = describe_request(curves + cells, settings, asked)
    inputs = assay.inputs if assay else {}
    with ExitStack() as stack:
        if folder:
            grows = protocol is not None and _only_adds(folder, curves, inputs)
            stack.enter_context(
                folder.claiming(request, FILES, may_differ=["data"] if grows else [])
            )
        store = FitStore(folder.draws if folder else None)
        record = replace(
            analyse(curves, settings, analysis, store, running),
            request=request,
            assay=assay,
            provenance=record_provenance(inputs, settings, analysis, running.command),
        )
        if assay and times:
            # Each time would have a bar of its own, which for a plate or two is only clutter.
            each = replace(running, progress=running.progress and len(curves) > _QUICK_CURVES)
            record = add_time_course(
                record, assay, times, lambda own: analyse(own, settings, analysis, store, each)
            )
        if cells:
            record = with_toxicity(record, analyse(cells, settings, Analysis(), store, running))
        results = Results(record, store)
        if folder:
            results.write_into(folder, protocol_text(data, options, folder.path))
    return results


def analyse(
    curves: list[Curve], settings: Settings, analysis: Analysis, store: FitStore, running: Running
) -> ScreenRecord:
    """Fit, pool and rank one set of curves, which are in the order of `_in_order`."""
    models = choose_models(curves, settings, store, running)
    keys, outcomes = fit_curves(curves, models, settings, store, running)
    rows, priors = run_rows(curves, outcomes), RunPriors()
    runs = runs_table(curves, rows)
    pools = pool_groups(curves, runs, lambda at: store.estimates(keys[at]), settings.seed, priors)
    return ScreenRecord(
        curves=curves,
        keys=keys,
        settings=settings,
        analysis=analysis,
        run_priors=priors,
        runs=runs,
        summary=summary_table(curves, rows, pools, settings, analysis),
        tables={"learnt": learnt_table(curves, models)},
    )


def _only_adds(folder: Folder, curves: list[Curve], inputs: dict[str, str]) -> bool:
    """Do these data hold all the files, or all the curves, of the results in the folder?"""
    if not folder.manifest["screen"]:
        return True
    earlier_files = set(folder.manifest["screen"]["provenance"]["inputs"].values())
    if earlier_files and earlier_files <= set(inputs.values()):
        return True
    earlier, _ = unpack_record(folder.screen)
    return set(map(curve_digest, earlier.curves)) <= set(map(curve_digest, curves))


def _gather(
    given: list[Any], options: dict[str, Any], folder: Folder | None
) -> tuple[Assay | None, list[Curve]]:
    """The assay, if there is one, and the curves in an order of their own."""
    if not given:
        raise InputError("There is nothing to fit: give files, a DataFrame, an Assay or Curves.")
    if not any(isinstance(item, Assay | Curve) for item in given):
        if folder:
            options.setdefault("plates_template", folder.path / "plates-to-fill.csv")
        given, options = [read(*given, **options)], {}
    if options:
        raise InputError(
            f"The wells are already read: give {', '.join(options)} to read() instead."
        )
    assay = given[0] if isinstance(given[0], Assay) and len(given) == 1 else None
    curves = assay.curves() if assay else given
    if not all(isinstance(curve, Curve) for curve in curves):
        raise InputError("Give fit() files and DataFrames, or one Assay, or Curves; not a mixture.")
    return assay, _in_order(curves)


def _in_order(curves: list[Curve]) -> list[Curve]:
    return sorted(curves, key=lambda c: (group_key(c.group), c.compound, natural_key(c.run)))


def _check(curves: list[Curve], analysis: Analysis) -> None:
    """Refuse now what would otherwise fail after all the fitting."""
    if not curves:
        raise InputError("There is nothing to fit: no well holds a compound at a dose above 0.")
    if len({(tuple(dict(curve.group)), curve.direction) for curve in curves}) > 1:
        raise InputError("Curves fitted together need the same direction and group columns.")
    (twice, count), *_ = Counter((c.compound, c.group, c.run) for c in curves).most_common(1)
    if count > 1:
        raise InputError(f"{count} curves are named {twice[0]!r}; give each its own run or group.")
    if clash := RESERVED.intersection(dict(curves[0].group)):
        raise InputError(f"The --by column {min(clash)!r} has the name of a result. Rename it.")
    runs = Counter(group for group, _ in {(curve.group, curve.run) for curve in curves})
    if (most := max(runs.values())) > MAX_RUNS:
        raise InputError(
            f"There are {most:,} runs, and at most {MAX_RUNS} can be pooled. A run is one whole "
            "experiment: is the run column really a plate or sample number?"
        )
    compounds = sorted({curve.compound for curve in curves})
    if analysis.reference is not None and analysis.reference not in compounds:
        raise InputError(f"--reference: {unknown_compound(analysis.reference, compounds)}")
    if analysis.primary is not None:
        choose_primary(sorted(runs, key=group_key), analysis.primary, None)
