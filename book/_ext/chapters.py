"""The Sphinx extension that makes `jupyter-book build .` run the chapters through papermill."""

import html
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NoReturn

# On a new machine this says that it is building a cache, which must not land in a chapter.
import matplotlib.font_manager  # noqa: F401
import nbformat
import yaml
from sphinx.application import ENV_PICKLE_FILENAME, Sphinx
from sphinx.util.logging import getLogger

ROOT = Path(__file__).resolve().parents[2]
# The book describes this checkout, whichever copy of hookfit is installed.
sys.path[:0] = [str(ROOT / "src"), str(ROOT)]

from chapter_cache import Chapter  # noqa: E402
from layout import banners  # noqa: E402

from book.common.display import FIGURE, picture  # noqa: E402
from book.page import MATHJAX  # noqa: E402
from hookfit.errors import HookfitError  # noqa: E402
from hookfit.notebooks.execution import default_parameters  # noqa: E402

logger = getLogger(__name__)
_chapters: dict[str, Chapter] = {}


def _stop(reason: str) -> NoReturn:
    """Fail the build. An exception would bury the reason under two tracebacks."""
    sys.exit(f"The book cannot be built:\n{reason}")


def _find_chapters(app: Sphinx) -> dict[str, Chapter]:
    given = app.config.chapter_parameters | (
        yaml.safe_load(os.environ.get("HOOKFIT_BOOK_PARAMETERS", "")) or {}
    )
    root, unused, chapters = Path(app.srcdir), set(given), {}
    for page in app.config.external_site_map:
        docname = page.removesuffix(".ipynb")
        if (source := root / f"{docname}.ipynb").exists():
            try:
                own = {name: given[name] for name in default_parameters(source) if name in given}
            except HookfitError as error:
                _stop(f"{docname}: {error}")
            unused -= set(own)
            folder = Path(app.outdir).parent / "executed" / Path(docname).parent
            chapters[docname] = Chapter(source, own, root, folder)
    if unused:
        _stop(f"No chapter has a parameter called {', '.join(sorted(unused))}.")
    return chapters


def _run_chapters(app: Sphinx) -> None:
    _chapters.clear()
    _chapters.update(_find_chapters(app))
    due = [name for name, chapter in _chapters.items() if not chapter.is_current]
    logger.info(f"Chapters: {len(due)} to run, {len(_chapters) - len(due)} unchanged")

    def run(docname: str) -> str | None:
        logger.info(f"Running {docname}")
        try:
            logger.info(f"Finished {docname} in {_chapters[docname].run():.0f} s")
        except HookfitError as error:
            logger.info(f"Failed {docname}")
            return str(error)
        return None

    pool = ThreadPoolExecutor(os.process_cpu_count())
    try:
        failures = [failure for failure in pool.map(run, due) if failure]
    finally:
        pool.shutdown(cancel_futures=True)
    if failures:
        _stop("\n\n".join(failures))


def _insert_outputs(app: Sphinx, docname: str, source: list[str]) -> None:
    if chapter := _chapters.get(docname):
        notebook = chapter.with_outputs()
        for output in (output for cell in notebook.cells for output in cell.get("outputs", ())):
            if FIGURE in output.get("metadata", {}):
                output.data["text/html"] = picture(output)
        source[0] = nbformat.writes(notebook)
        app.env.note_dependency(str(chapter.executed))


def _finish(app: Sphinx, error: Exception | None) -> None:
    if error:
        return
    if app.builder.format == "html":
        if not MATHJAX.exists():
            _stop("MathJax is missing. Run `make book`, which installs it.")
        shutil.copyfile(MATHJAX, Path(app.outdir, "_static", app.config.mathjax_path))
    for docname, chapter in _chapters.items():
        for notice in banners(chapter.with_outputs()):
            if notice["warning"]:
                text = html.unescape(notice["text"])
                logger.info(f"NOTE {docname}: {notice['title']}. {text}", color="yellow")
    if app._warncount:
        # Otherwise the next build would skip the unchanged page, and pass.
        Path(app.doctreedir, ENV_PICKLE_FILENAME).unlink(missing_ok=True)
        _stop(f"There were warnings ({app._warncount}); see above.")


def setup(app: Sphinx) -> dict[str, Any]:
    app.setup_extension("layout")
    app.add_config_value("chapter_parameters", {}, "")
    app.connect("builder-inited", _run_chapters)
    app.connect("source-read", _insert_outputs)
    app.connect("build-finished", _finish)
    return {"parallel_read_safe": True}
