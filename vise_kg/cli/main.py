"""The `vise-kg` command."""

import argparse
import atexit
import gc
import importlib
import io
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from vise_kg.cli.options import add_store
from vise_kg.errors import ViseError
from vise_kg.table import printable
from vise_kg.workers import rank

GROUPS = ("build", "graph", "workbench", "classify", "training", "sed", "dataset", "archive", "serve")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="vise-kg", description="Tell what kind of event a photo or a post shows, with a knowledge graph."
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    add_store(parser, default=None)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for group in GROUPS:
        importlib.import_module(f"vise_kg.cli.{group}").register(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:  # The process is ours. Walking all of torch's objects for garbage would take seconds.
        gc.set_threshold(2000, 10, 200)
        atexit.register(gc.freeze)
    parser = build_parser()
    arguments = parser.parse_args(argv)
    if arguments.version:
        from importlib.metadata import version

        print("vise-kg", version("vise-kg"))
        return 0
    if "handler" not in arguments:
        parser.print_help(sys.stderr)
        return 2
    try:
        with _output():
            return arguments.handler(arguments) or 0
    except BrokenPipeError:  # As under `| head`. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return _fail("Interrupted.", 130)
    except ViseError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        return _fail("Out of memory. Try a smaller input or batch size.")


class _PlainText(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return _lines(record.getMessage())


@contextmanager
def _output() -> Iterator[None]:
    """Results on standard output, in UTF-8, and notes on standard error."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # File names need not be valid text.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    log, handler = logging.getLogger("vise_kg"), logging.StreamHandler()
    handler.setFormatter(_PlainText())
    log.addHandler(handler)
    log.setLevel(logging.INFO if rank() == 0 else logging.ERROR)
    log.propagate = False  # Some libraries put a handler of their own on the root logger.
    try:
        yield
        sys.stdout.flush()
    finally:
        log.removeHandler(handler)
        log.propagate = True


def _lines(message: str) -> str:
    return "\n".join(map(printable, message.split("\n")))


def _fail(message: str, code: int = 1) -> int:
    print("vise-kg:", _lines(message), file=sys.stderr)
    return code
