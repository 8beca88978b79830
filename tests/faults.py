"""Running a command in a process that is killed, or whose writes fail. Each is forked from one warm process."""

import io
import multiprocessing
import os
import re
import signal
import sys
import time
import traceback
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import vise_kg.archive.index
from vise_kg.cli.main import main
from vise_kg.images.loader import load_image
from vise_kg.inference.classifier import Classifier
from vise_kg.kg.store import Store
from vise_kg.ontology.nodes import load_hierarchy
from vise_kg.scoring.ontology_head import OntologyHead
from vise_kg.scoring.outputs import Outputs
from vise_kg.scoring.scorer import Scorer

_WARM = ["pytest", "vise_kg.archive.index", "vise_kg.archive.keywords", "vise_kg.archive.corrections"]
_WARM += ["vise_kg.dataset.splitting", "vise_kg.sed.posts.importing", "vise_kg.ontology.curate", __name__]
_WARM += ["vise_kg.ontology.build", "vise_kg.ontology.manage", "vise_kg.ontology.export", "vise_kg.sources.owl"]
_WARM += [
    "vise_kg.ontology.backup",
    "vise_kg.sed.training",
    "vise_kg.sed.prediction",
    "vise_kg.archive.collections",
    "vise_kg.dataset.downloading",
]
_CHANGES = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "fcntl.flock"}


@dataclass
class Fault:
    kill_at_step: int = 0
    """Kill it just before it changes the disk from Python for this many-th time."""
    kill_after_seconds: float = 0
    """Of processor time, which also reaches the moments inside the database."""
    file_bytes: int | None = None
    memory_bytes: int | None = None


@dataclass
class Run:
    code: int | None = None
    """None if it was killed, and -1 after a traceback."""
    err: str = ""
    steps: int = 0
    seconds: float = 0


def run(arguments, fault=None):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_WARM)
    answers, sender = context.Pipe(duplex=False)
    process = context.Process(target=_child, args=(arguments, fault or Fault(), dict(os.environ), sender))
    process.start()
    sender.close()
    try:
        return answers.recv()
    except EOFError:
        process.join()
        assert process.exitcode in (-signal.SIGKILL, -signal.SIGPROF), f"{arguments} crashed with {process.exitcode}"
        return Run()
    finally:
        process.join()


def _child(arguments, fault, environment, sender):
    import resource

    os.environ.update(environment)
    vise_kg.archive.index.load_classifier = colour_classifier
    sys.stdin = io.StringIO("k\n" * 100)
    outcome, errors, start = Run(), io.StringIO(), time.process_time()

    def count_step(event, details):
        if changes_the_disk(event, details):
            outcome.steps += 1
            if outcome.steps == fault.kill_at_step:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.dont_write_bytecode = True
    sys.addaudithook(count_step)
    for kind, most in ((resource.RLIMIT_FSIZE, fault.file_bytes), (resource.RLIMIT_DATA, fault.memory_bytes)):
        if most is not None:
            resource.setrlimit(kind, (most, most))
    signal.setitimer(signal.ITIMER_PROF, fault.kill_after_seconds)
    with redirect_stdout(io.StringIO()), redirect_stderr(errors):
        try:
            outcome.code = main(arguments)
        except BaseException:
            outcome.code = -1
            traceback.print_exc()
    signal.setitimer(signal.ITIMER_PROF, 0)
    outcome.err, outcome.seconds = errors.getvalue(), time.process_time() - start
    sender.send(outcome)


@contextmanager
def full_disk(file_bytes):
    """Let no file of this process grow larger, for a job that would take seconds to start in another."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (file_bytes, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def changes_the_disk(event, details):
    """Of an audit event."""
    return event in _CHANGES or (event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR))


def colour_classifier(*_, store=None, **__):
    """A classifier whose features are a photo's mean colour, so that indexing needs no network."""
    hierarchy = load_hierarchy("small", store=store)
    outputs = Outputs.of(hierarchy)
    head = OntologyHead(np.zeros((len(outputs.positions), 3), np.float32), 40 * outputs.subgraphs[0] - 20, outputs)

    def encode(sources):
        return (np.asarray(load_image(source), np.float32).mean((0, 1)) for source in sources)

    scorer = Scorer(hierarchy, head, frozenset(hierarchy.index))
    return Classifier("colours", SimpleNamespace(key="colours", encode=encode), scorer, None)


def state(folder):
    """What a user has in a folder: the statements of its store, and each visible file."""
    with Store(folder / "vise-kg.store").read() as database:
        statements = {re.sub(r'"\d{4}-\d\d-\d\dT[^"]*"', "TIME", str(quad)) for quad in database}
    return {"store": statements} | visible_files(folder)


def visible_files(folder):
    files = {path.relative_to(folder): path for path in folder.rglob("*") if path.is_file()}
    visible = (name for name in files if not any(part.startswith((".", "vise-kg.store")) for part in name.parts))
    return {name.as_posix(): files[name].read_bytes() for name in visible}


def litter(folder):
    """Hidden files, and the store's drafts. One earlier generation may wait for the next write, since it was read."""
    generations = sorted(Path(folder, "vise-kg.store/generations").iterdir())
    return [*folder.rglob(".*"), *folder.rglob("*-draft"), *generations[2:]]
