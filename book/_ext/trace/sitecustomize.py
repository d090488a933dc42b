"""Logs what a chapter reads. Python imports this at start-up, in the kernel and its workers."""

import json
import os
import sys

_ROOT = os.environ["HOOKFIT_TRACE_ROOT"] + os.sep
_LOG = os.open(os.environ["HOOKFIT_TRACE_LOG"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
_seen = set()


def _note(*entry):
    if entry not in _seen:
        _seen.add(entry)
        os.write(_LOG, json.dumps(entry).encode() + b"\n")


def _note_path(name):
    path = os.fsdecode(os.path.abspath(name))  # noqa: PTH100 (pathlib is not yet imported)
    if path.startswith(_ROOT):
        _note("path", path[len(_ROOT) :], None)


def _listen(event, arguments):
    if event == "hookfit.dataset":
        _note("dataset", *arguments)
    elif event == "subprocess.Popen":
        # What another program reads cannot be seen, but Stan's compiler is told its source.
        for argument in arguments[1]:
            if str(argument).endswith(".stan"):
                _note_path(argument)
    elif event in ("open", "os.scandir", "os.listdir"):
        if not isinstance(arguments[0], (str, os.PathLike)):
            return
        if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
            return
        # The import system lists whole packages, though only the modules it then opens matter.
        if event == "os.listdir" and "importlib" in sys._getframe(1).f_globals.get("__name__", ""):
            return
        _note_path(arguments[0])


sys.addaudithook(_listen)
