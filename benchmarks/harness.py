"""Running a job as a whole process, for its time and peak memory. It needs a POSIX system."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
SHARED = HERE.parents[1] / "shared"
VISE_KG = [sys.executable, "-m", "vise_kg"]

Process = Sequence[object]
"""A program with its arguments."""

_FUNCTIONS = {"list": "list_ontologies", "sed import": "sed.import_posts"}
_FLAGS = {"start": "--from", "end": "--to", "types": "--type", "recipes": ""}
_PYTHON = """import collections.abc, vise_kg
result = vise_kg.{}(*{!r}, **{!r})
if isinstance(result, collections.abc.Iterator):
    collections.deque(result, maxlen=0)"""


class JobError(Exception):
    """A job failed, or gave a wrong answer."""


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mb: float | None = None
    """The peak resident memory of the largest single process."""
    output: str = ""
    """The start of what it printed."""


class Call:
    """A command with the arguments of its Python call, from which both are written."""

    def __init__(self, command: str, *arguments: object, **options: object) -> None:
        self.command = command
        self._arguments = _plain(arguments)
        self._options = {name: _plain(value) for name, value in options.items()}

    def as_command(self) -> list[object]:
        words = [*VISE_KG, *self.command.split(), *(word for value in self._arguments for word in _words(value))]
        for name, value in self._options.items():
            if name == "settings":
                words += [f"--set={key}={setting}" for key, setting in value.items()]
            else:
                flag = _FLAGS.get(name, "--" + name.strip("_").replace("_", "-"))
                words += [*flag.split(), *([] if value is True else _words(value))]
        return words

    def as_python(self) -> list[object]:
        name = _FUNCTIONS.get(self.command, self.command.replace(" ", ".").replace("-", "_"))
        return [sys.executable, "-c", _PYTHON.format(name, self._arguments, self._options)]


def apart(function: Callable[..., object], *arguments: object) -> Process:
    """One of the benchmarks' functions as a process. Heavy work needs one, since children inherit peak memory."""
    paths, module = [str(HERE), str(HERE.parent)], function.__module__
    code = f"import sys; sys.path += {paths!r}; import {module}; {module}.{function.__name__}(*{_plain(arguments)!r})"
    return [sys.executable, "-c", code]


def measure(process: Process, folder: Path | None = None, env: Mapping[str, str] | None = None) -> Timing:
    """Run a process to its end. Raises JobError if it fails."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        begun = time.perf_counter()
        child = start(process, folder, env, stdout=output, stderr=errors)
        peak_mb = finish(child)
        seconds = time.perf_counter() - begun
        output.seek(0)
        errors.seek(0)
        # `check` exits with 1 for its findings, but only a failure leaves a message.
        if child.returncode and ((message := errors.read().strip()) or child.returncode != 1):
            raise JobError(message[-600:] or f"The exit code was {child.returncode}.")
        return Timing(seconds, peak_mb, output.read(1 << 16))


def start(process: Process, folder: Path | None, env: Mapping[str, str] | None, **streams: object) -> subprocess.Popen:
    environment = {**os.environ, **(env or {})}
    return subprocess.Popen(list(map(str, process)), cwd=folder, env=environment, stdin=subprocess.DEVNULL, **streams)


def finish(child: subprocess.Popen) -> float:
    """Wait for a process, and return its peak memory in MB."""
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def _plain(value: object) -> object:
    """The same with paths as text, so that its `repr` is Python that needs no import."""
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return str(value) if isinstance(value, Path) else value


def _words(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]
