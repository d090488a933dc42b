import json
import shutil
import subprocess
import sys

import pytest

from hookfit.results.shell import shell_command

WORDS = [
    r"C:\Data\week 1\plate.csv",
    "C:\\My results\\",
    "target=KIN1",
    "0,0.1,1",
    "a&b (old);c|d",
    "5% DMSO",
    "it's",
    "$HOME",
    "`id`",
    "%PATH%",
    "@file",
    "#7",
    "µM",
    "“quoted” ‘too’",
]
ECHO = "import json, sys; print(json.dumps(sys.argv[1:]))"


def pasted(shell, line):
    return json.loads(subprocess.check_output([*shell, line]))


@pytest.mark.skipif(not shutil.which("sh"), reason="needs sh")
def test_a_command_reaches_the_program_as_it_was_through_sh():
    line = shell_command([sys.executable, "-c", ECHO, *WORDS], windows=False)
    assert pasted(["sh", "-c"], line) == WORDS


@pytest.mark.skipif(not shutil.which("pwsh"), reason="needs PowerShell")
def test_a_command_reaches_the_program_as_it_was_through_powershell():
    line = shell_command([sys.executable, "-c", ECHO, *WORDS], windows=True)
    found = pasted(["pwsh", "-NoProfile", "-Command"], f"& {line}")
    # A folder's last backslash is doubled for the Command Prompt, and names the same folder.
    assert [word.rstrip("\\") for word in found] == [word.rstrip("\\") for word in WORDS]


def test_windows_paths_get_the_quotes_that_both_of_its_shells_take():
    words = ["hookfit", "fit", r"C:\Data\week 1\*.csv", "-o", r"C:\out"]
    assert shell_command(words, windows=True) == subprocess.list2cmdline(words)
