"""Install a built wheel as a user would, and run it with no conda and no compiler."""

import subprocess
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
SHIPPED = {
    "src/hookfit": "hookfit",
    "stan": "hookfit/stan",
    "data/examples": "hookfit/examples/data",
}
ON_STAN = """
import hookfit, hookfit.simulate
truth, curve = next(hookfit.simulate.simulate_curves(1, seed=1))
fit = hookfit.fit_curve(curve, hookfit.Settings(model="paper", engine="stan"))
assert abs(fit.summary()["dmax"] - truth.dmax) < 20
"""


def run(*command: object, **options) -> str:
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if result.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def build_wheel(folder: Path) -> Path:
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    (wheel,) = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        packed = set(archive.namelist())
    for source, target in SHIPPED.items():
        for name in run("git", "ls-files", cwd=ROOT / source).splitlines():
            assert f"{target}/{name}" in packed, f"{source}/{name} is not in the wheel"
    return wheel


def check_wheel(wheel: Path, folder: Path) -> None:
    run(sys.executable, "-m", "venv", folder / "venv")
    programs = folder / "venv" / "bin"
    # Without wheels for every dependency, a user would need a compiler.
    run(programs / "pip", "install", "--no-compile", "--only-binary", ":all:", wheel)
    bare = {"PATH": str(programs), "HOME": str(folder), "LANG": "C.UTF-8"}
    print(run("python", ROOT / ".ci" / "check_install.py", env=bare), end="")

    # Back in our own environment, which has CmdStan: the shipped programs, with PyPI's cmdstanpy.
    run(programs / "pip", "install", "--no-compile", f"hookfit[stan] @ {wheel.as_uri()}")
    run(programs / "python", "-c", ON_STAN, cwd=folder)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        check_wheel(build_wheel(Path(folder)), Path(folder))
