"""How the results were made, for the page and the workbook, which are sent to other people."""

import re
from collections.abc import Collection

lazy from hookfit.results.results import Results

# The command was quoted for its own shell, perhaps on another system, so it is edited as text.
_WORD = re.compile(r"""(?:'[^']*'(?=['"\s]|$)|"[^"]*"|\S)+""")
_OPTION_AND_VALUE = re.compile(r"""(['"]?(?:--[\w-]+=|-o(?=.))?['"]?)(.*?)(['"]?)""", re.DOTALL)
_LEAVES_THE_FOLDER = re.compile(r"[/\\~]|[A-Za-z]:[/\\]|\.\.[/\\]")
_OUT = ("-o", "--out")


def without_folders(command: str, inputs: Collection[str]) -> str:
    """A command whose full paths are cut down to file names, or to the names of its `inputs`."""
    words: list[str] = []
    for word in _WORD.findall(command):
        parts = _OPTION_AND_VALUE.fullmatch(word)
        assert parts, "every part of the pattern may be empty"
        option, value, quote = parts.groups()
        if _LEAVES_THE_FOLDER.match(value):
            is_out = option.strip("'\"=") in _OUT or (words and words[-1] in _OUT)
            value = "results" if is_out else _file_name(value, inputs)
        words.append(option + value + quote)
    return " ".join(words)


def _file_name(path: str, inputs: Collection[str]) -> str:
    """Inputs that share a name keep as much of their path as tells them apart."""
    path = path.replace("\\", "/")
    known = [name for name in inputs if path.endswith(f"/{name}")]
    return max(known, key=len, default=path.rpartition("/")[2])


def provenance_facts(results: Results) -> list[tuple[str, str]]:
    """The command, input hashes, settings and versions, each under a label."""
    record = results.provenance
    command = without_folders(record["command"] or "", record["inputs"])

    def joined(values: dict[str, object], sign: str) -> str:
        return ", ".join(
            f"{k}{sign}{value}" for k, value in values.items() if value not in (None, [], ())
        )

    return [
        ("Command", command or "none: made with hookfit.fit in Python"),
        ("Fitted (UTC)", record["created"].replace("T", " ").removesuffix("+00:00")),
        *((f"SHA-256 of {name}", digest) for name, digest in record["inputs"].items()),
        ("Settings", joined(record["settings"], " = ")),
        ("Versions", joined(record["versions"], " ")),
    ]
