"""Commands for people to paste into their shell."""

import os
import re
import shlex
from collections.abc import Iterable

_PLAIN = re.compile(r"[\w./:\\*?+-]+")


def shell_command(words: Iterable[object], *, windows: bool = os.name == "nt") -> str:
    """One line for sh on Linux and macOS, or for PowerShell and the Command Prompt on Windows."""
    quote = _quote_for_windows if windows else shlex.quote
    return " ".join(quote(str(word)) for word in words)


def _quote_for_windows(word: str) -> str:
    if _PLAIN.fullmatch(word):
        return word
    # Only double quotes work in both shells. What either would act on within them goes into
    # single quotes, for PowerShell, which takes curly quotes for straight ones.
    if re.search(r'[$`"“”„]|%[^%\s]+%', word):
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
    # A backslash just before the closing quote would escape it.
    return '"' + re.sub(r"\\+\Z", r"\g<0>\g<0>", word) + '"'
