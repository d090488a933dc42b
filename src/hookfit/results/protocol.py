"""A protocol: a lab's files and options in YAML, under the names of the report's parameters."""

import glob
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml
lazy from charset_normalizer import from_bytes

from hookfit.assay.options import listed
from hookfit.errors import InputError
from hookfit.results.options import OPTIONS, check_names
from hookfit.settings import Option

PROTOCOLS = ("protocol.yaml", "protocol-as-run.yaml")
"""What a run calls the protocol that repeats it: the first name that is free."""
DATA = Option("The files to fit.", None, Path, None, True, (), False)
_NOTEBOOK_ONLY = ("results", "figures")
_NOT_REPEATED = ("overwrite", "jobs", "scheduler")
_KINDS = frozendict({int: "a whole number", float: "a number", bool: "true or false"})
_HEADING = "# Repeats this analysis: hookfit report --protocol THIS_FILE\n"


def follow_protocol(
    sources: Iterable[Any],
    keywords: Mapping[str, Any],
    protocol: str | Path | Mapping[str, Any] | None,
) -> tuple[list[Any], dict[str, Any]]:
    """The data and the options of an analysis: those given, and the protocol's for the rest."""
    options = read_protocol(protocol) if isinstance(protocol, str | Path) else dict(protocol or {})
    options |= {name: value for name, value in keywords.items() if value is not None}
    usual_data = listed(options.pop("data", None))
    check_names(options, "fit()")
    return [item for source in sources for item in listed(source)] or list(usual_data), options


def read_protocol(file: str | Path) -> dict[str, Any]:
    """`data` and the options that a protocol sets, with paths taken from the file's folder."""
    file = Path(file).expanduser()
    found = {name: value for name, value in _load(file).items() if value not in (None, "", [])}
    for name in _NOTEBOOK_ONLY:
        found.pop(name, None)
    check_names({name: value for name, value in found.items() if name != "data"}, str(file))
    return {name: _convert(name, value, file) for name, value in found.items()}


class _TextLoader(yaml.SafeLoader):
    """Leaves every value but null as typed: YAML would read 007 as 7, and NO as false."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        names = [name.value for name, _ in node.value]
        for place, (name, _) in enumerate(node.value):
            if name.value in names[:place]:
                problem = f"{name.value} is given twice; list its values as [one, other]"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=name.start_mark)
        return super().construct_mapping(node, deep)


for _tag in ("bool", "int", "float", "timestamp", "value"):
    _TextLoader.add_constructor(f"tag:yaml.org,2002:{_tag}", _TextLoader.construct_yaml_str)


def _load(file: Path) -> dict[str, Any]:
    if not file.is_file():
        raise InputError(f"There is no protocol {file}. Check its name and folder.")
    text = from_bytes(file.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    try:
        found = yaml.load(str(text), _TextLoader)
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        raise InputError(
            f"{file}{f', line {mark.line + 1}' if mark else ''}: {problem}. Write one option a "
            "line, with no tabs, and put patterns and paths in single quotes: data: '*.csv'"
        ) from None
    if not isinstance(found, dict):
        raise InputError(f"{file} is not a protocol. Write one option a line, as in unit: nM")
    return {str(name): value for name, value in found.items()}


def _convert(name: str, value: Any, file: Path) -> Any:
    declared = OPTIONS.get(name, DATA)
    if (
        declared.kind is str
        and not isinstance(value, str)
        and (declared.repeatable or name == "doses")
    ):
        return value
    if not declared.repeatable and not isinstance(value, str):
        raise InputError(f"{file}: {name} takes one value, but has {value!r}.")
    try:
        values = [_one_value(declared.kind, text, file.parent) for text in listed(value)]
    except ValueError, KeyError, TypeError:
        kind = _KINDS.get(declared.kind, "a file's name")
        raise InputError(f"{file}: {name} is {value!r}, but must be {kind}.") from None
    return values if declared.repeatable else values[0]


def _one_value(kind: type, text: str, folder: Path) -> Any:
    if kind is Path:
        return folder / Path(text).expanduser()
    return yaml.SafeLoader.bool_values[text.lower()] if kind is bool else kind(text)


def matching_files(names: Iterable[Any]) -> list[Any]:
    """Each pattern, such as *.xlsx, replaced by its files, as a Unix shell would have done."""
    return [file for name in names for file in _matches(name)]


def _matches(name: Any) -> list[Any]:
    if not isinstance(name, str | os.PathLike) or (path := Path(name)).exists():
        return [name]
    # Only what does not exist is a pattern: a real folder may well be called "Assay [old]".
    folder = next((parent for parent in path.parents if parent.is_dir()), Path())
    pattern = Path(glob.escape(str(folder)), path.relative_to(folder))
    return sorted(glob.glob(str(pattern), recursive=True)) or [name]  # noqa: PTH207


def protocol_text(data: Iterable[Any], options: Mapping[str, Any], folder: Path) -> str:
    """The protocol, to be kept in `folder`, that repeats an analysis."""
    entries: dict[str, Any] = {}
    lacking = []
    for name, value in {"data": list(data), **options}.items():
        declared = OPTIONS.get(name, DATA)
        if name in _NOT_REPEATED or declared.python_only:
            continue
        values = listed(value)
        if declared.kind is Path and not all(isinstance(v, str | os.PathLike) for v in values):
            lacking.append(name)
        elif isinstance(value, Mapping):
            entries[name] = {str(key): str(meaning) for key, meaning in value.items()}
        elif values:
            plain = [_plain(declared.kind, one, folder) for one in values]
            entries[name] = plain if declared.repeatable or len(plain) > 1 else plain[0]
    note = (
        f"# Python gave {' and '.join(lacking)} from memory: name the files.\n" if lacking else ""
    )
    return _HEADING + note + yaml.safe_dump(entries, sort_keys=False, allow_unicode=True)


def _plain(kind: type, value: Any, folder: Path) -> Any:
    if kind is not Path:
        return kind(value)
    path = Path(value).expanduser()
    # A path that was relative stays so, and the project's folder can be moved.
    if not path.is_absolute() and (path := path.resolve()).anchor == folder.anchor:
        path = path.relative_to(folder, walk_up=True)
    return path.as_posix()
