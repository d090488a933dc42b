"""The manual's commands and Python, run in order as a reader of one page would run them."""

import ast
import re
import shlex
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from typer.testing import CliRunner

from hookfit.cli import app
from hookfit.examples import write_examples

ROOT = Path(__file__).parents[2]
# The public screens take minutes to fit, so tests/assay/test_manual.py only reads them.
PAGES = [page for page in sorted(ROOT.glob("book/manual/*.md")) if page.stem != "public-data"]
# A block that needs an installer or a cluster is marked `console` or `py`, and is not run.
BLOCKS = re.compile(
    r"^```(sh|bash|python|\{code-block\}[^\n]*\n:caption: \S+)\n(.*?)^```", re.S | re.M
)
QUICKER = {
    "--wells 24": "--wells 6 --curves 20",
    "compare_layouts(24,": "compare_layouts(6, curves=20,",
    "three-part": "step",
    "simulated-nine-compounds.csv": "simulated-rescue.csv --by cotreatment",
}


def blocks(page):
    return BLOCKS.findall(page.read_text(encoding="utf-8"))


def run_command(line):
    program, *arguments = shlex.split(line, comments=True)
    if program == "hookfit":
        expanded = [str(path) for a in arguments for path in _matches(a) or [a]]
        result = CliRunner().invoke(app, expanded, catch_exceptions=False)
        assert result.exit_code == 0, f"{line}\n{result.output}"
    else:
        module = {"python": [], "papermill": ["-m", "papermill"]}[program]
        subprocess.run([sys.executable, *module, *arguments], check=True)


def _matches(argument):
    return sorted(Path().glob(argument)) if "*" in argument else []


@pytest.mark.stan
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda p: p.stem)
def test_a_page_can_be_followed(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "book").symlink_to(ROOT / "book")
    write_examples("demo")
    for kind, content in blocks(page):
        if ":caption:" in kind:
            Path(kind.split()[-1]).write_text(content, encoding="utf-8")
    names = {}
    for kind, code in blocks(page):
        for slow, quick in QUICKER.items():
            code = code.replace(slow, quick)
        if kind == "python":
            exec(code, names)
        elif kind in ("sh", "bash"):
            for line in filter(str.strip, code.replace("\\\n", " ").splitlines()):
                run_command(line)
    plt.close("all")


def test_the_messages_that_troubleshooting_quotes_exist():
    trees = (ast.parse(path.read_bytes()) for path in ROOT.glob("src/**/*.py"))
    constants = (n.value for tree in trees for n in ast.walk(tree) if isinstance(n, ast.Constant))
    messages = "\n".join(map(str, constants))
    page = (ROOT / "book" / "manual" / "troubleshooting.md").read_text(encoding="utf-8")
    tables = re.findall(r"\| The message says .*\n.*\n((?:\|.*\n)+)", page)
    quoted = [row.split("|")[1] for table in tables for row in table.splitlines()]
    phrases = [phrase.strip() for cell in quoted for phrase in re.split("[;…]", cell)]
    assert len(phrases) > 20
    assert [phrase for phrase in phrases if phrase not in messages] == []
