"""Processes for users' SPARQL. Oxigraph cannot stop a query, but a process can be killed."""

import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any, TypeAlias, TypeVar

from vise_kg.errors import ViseError

MAX_SECONDS = 86_400
Result = TypeVar("Result")
Process: TypeAlias = "subprocess.Popen[bytes]"


class OutOfTimeError(Exception):
    """The work was stopped at its limit."""


class CrashError(Exception):
    """The process died, most likely of a full stack or memory."""


def check_seconds(seconds: float, option: str) -> None:
    if not 0 < seconds <= MAX_SECONDS:
        raise ViseError(f"{option} must be above 0 and at most {MAX_SECONDS:,}, not {seconds}.")


class QueryProcesses:
    """Starts a process for each call that finds none idle. `close` ends them, as does the end of this object."""

    def __init__(self) -> None:
        self._idle: list[Process] = []
        self._all: set[Process] = set()
        self.close = weakref.finalize(self, _stop_all, self._all)

    def call(self, work: Callable[[], Result], seconds: float | None) -> Result:
        """What some work returns or raises. It must be picklable, such as a `partial` of a module's function."""
        process, start = self._take(), time.monotonic()
        assert process.stdin and process.stdout
        try:
            _send((work, seconds), process.stdin)
            result, error = pickle.load(process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self._stop(process)
            raise OutOfTimeError if seconds and time.monotonic() - start >= seconds else CrashError from None
        except BaseException:  # Above all Ctrl-C.
            self._stop(process)
            raise
        self._idle.append(process)
        if error:
            raise error
        return result  # type: ignore[no-any-return]

    def _take(self) -> Process:
        with suppress(IndexError):
            while (process := self._idle.pop()).poll() is not None:
                self._stop(process)
            return process
        # -P: a Python file in the working folder must not pass for one of our imports.
        command = [sys.executable, "-P", "-m", __name__]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self._all.add(process)
        return process

    def _stop(self, process: Process) -> None:
        self._all.discard(process)
        _stop_all({process})


def _stop_all(processes: set[Process]) -> None:
    for process in list(processes):
        with suppress(OSError), process:
            process.kill()


def _send(message: object, stream: IO[bytes]) -> None:
    pickle.dump(message, stream)
    stream.flush()


def _read_calls(calls: "SimpleQueue[Any]") -> None:
    """It ends the process once the caller is gone, even in the middle of a query."""
    try:
        while True:
            calls.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _answer_calls() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the caller, which then ends this process.
    calls: SimpleQueue[Any] = SimpleQueue()
    reply: tuple[Any, Exception | None]
    threading.Thread(target=_read_calls, args=(calls,), daemon=True).start()
    while True:
        work, seconds = calls.get()
        if seconds:  # This timer needs no interpreter lock.
            faulthandler.dump_traceback_later(seconds, exit=True)
        try:
            reply = work(), None
        except Exception as error:
            reply = None, error
        faulthandler.cancel_dump_traceback_later()
        _send(reply, sys.stdout.buffer)
        del reply  # It may be large, and the next call far off.


if __name__ == "__main__":
    _answer_calls()
