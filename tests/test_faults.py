"""Each writing command is killed, and runs out of disk. Nothing stored is lost, and running it again finishes."""

import os
import random
import shutil
import sys
from pathlib import Path

import pytest

import vise_kg
from tests.conftest import SMALL_ONTOLOGY, draw_photo, ontology_data
from tests.faults import Fault, litter, run, state
from vise_kg.files.atomic import finish_files, recover_folder
from vise_kg.ontology.storage import save_ontology

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and resource limits")

ROUNDS = int(os.environ.get("VISE_KG_FAULT_ROUNDS", "1"))
COMMANDS = {
    "build-ontology": "build-ontology --source owl --from small.ttl --name other --replace",
    "build from dumps": "build-ontology --source example --name other --replace",
    "load": "load small.ttl --name mine --replace",
    "remove": "remove other",
    "restore": "restore backup.nq --replace",
    "dump": "dump backup.nq",
    "export": "export other small.ttl",
    "curate": "curate small decisions.tsv",
    "sed import": "sed import posts.csv --name posts",
    "sed train": "sed train labelled --out post-model --recipe light --set grid_folds=2 --set seed=1 --replace",
    "sed predict": "sed predict labelled --model post-model --submission run.txt",
    "dataset split": "dataset split split --out split --val 0.3 --test 0.3 --seed 1 --replace",
    "index": "index pictures",
    "correct": "correct pictures/flood/0.jpg --type tennis --ontology small",
    "keywords": "keywords --ontology small",
    "keywords table": "keywords --ontology small --csv keywords.csv",
    "keywords undo": "keywords --undo",
    "export-corrections": "export-corrections corrections.csv --ontology small",
    "prune": "prune pictures --whole",
}
SIDECAR = '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><r:Description r:about=""/></r:RDF>'


class Workplace:
    """A folder in use, which can be put back as it was. It stays in one place, since an index holds its path."""

    def __init__(self, folder, copy):
        self.folder, self._copy = folder, copy
        folder.mkdir()
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(folder)
            self._fill()
        shutil.copytree(folder, copy)
        self.before = state(folder)

    def _fill(self):
        save_ontology(ontology_data(SMALL_ONTOLOGY), "small")
        # In place of the bundled ontology, which would be copied in and is slow to compare.
        save_ontology(ontology_data(SMALL_ONTOLOGY), "events")
        vise_kg.dump("backup.nq")
        vise_kg.export("small", "small.ttl")
        save_ontology(ontology_data(SMALL_ONTOLOGY[:4]), "other")
        for seed in range(4):
            for kind in ("flood", "tennis"):
                draw_photo(Path(f"pictures/{kind}/{seed}.jpg"), kind, seed)
        posts = (f"{n},{title} {n},{label}\n" for n, (title, label) in enumerate([("Ace", "a"), ("Rain", "b")] * 5))
        Path("posts.csv").write_text("id,title,label\n" + "".join(posts))
        for command in (
            "index pictures",
            "correct pictures/tennis/0.jpg --type tennis --ontology small",
            "keywords pictures/tennis --ontology small",
            "dataset split pictures --out split --val 0.3 --test 0.3",
            "sed import posts.csv --name labelled",
            "sed train labelled --out post-model --recipe light --set grid_folds=2",
        ):
            outcome = run(command.split())
            assert outcome.code == 0, outcome.err
        draw_photo(Path("pictures/flood/new.jpg"), "flood", 9)
        Path("pictures/flood/1.jpg.xmp").write_text(SIDECAR)
        Path("posts.csv").write_text("id,title,label\n1,Match point,tennis\n2,High water,flood\n")

    def reset(self):
        os.chdir(self.folder.parent)
        shutil.rmtree(self.folder)
        shutil.copytree(self._copy, self.folder)
        os.chdir(self.folder)

    def undisturbed(self, arguments):
        self.reset()
        outcome, after = run(arguments), state(self.folder)
        assert outcome.code == 0, outcome.err
        assert after != self.before
        return outcome, after

    def check_recovery(self, arguments, outcome, after):
        """Each thing is as it was or as it would be, and a second run makes all of them as they would be."""
        assert "Traceback" not in outcome.err, outcome.err
        finish_files(self.folder / "split")
        recover_folder(self.folder / "post-model")
        now = state(self.folder)
        assert outcome.code != 0 or now == after
        for name in now.keys() | self.before.keys():
            answers_so_far = name == "decisions.tsv" and after[name].startswith(now[name])
            assert answers_so_far or now.get(name) in (self.before.get(name), after.get(name)), name
        # The first two save as they go, and the last writes both a file and the store.
        if arguments[0] not in ("keywords", "curate") and "--submission" not in arguments:
            assert now in (self.before, after)
        again = run(arguments)
        assert again.code == 0 or (arguments[0] in ("remove", "prune") and now == after), again.err
        assert state(self.folder) == after
        # Litter goes with the next write, and a job that was finished before the kill needs none.
        assert now == after or not litter(self.folder)


@pytest.fixture(scope="module")
def workplace(tmp_path_factory, private_cache):
    root = tmp_path_factory.mktemp("faults")
    return Workplace(root / "work", root / "copy")


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_survives_kills_and_failing_writes(workplace, name):
    arguments, chance = COMMANDS[name].split(), random.Random(name)
    whole, after = workplace.undisturbed(arguments)
    for _ in range(ROUNDS):
        for fault in (
            Fault(kill_at_step=chance.randint(1, whole.steps)),
            Fault(kill_after_seconds=chance.uniform(0.2, 0.9) * whole.seconds),
            Fault(file_bytes=int(2 ** chance.uniform(0, 6 if ROUNDS == 1 else 17))),
        ):
            workplace.reset()
            outcome = run(arguments, fault)
            assert not 0 < fault.kill_at_step <= outcome.steps  # The number of steps varies a little.
            assert outcome.code in (None, 0) or "Cannot write" in outcome.err, outcome.err
            workplace.check_recovery(arguments, outcome, after)


def test_a_split_that_is_killed_between_its_files_is_never_read_as_a_mixture(workplace):
    arguments = COMMANDS["dataset split"].split()
    whole, after = workplace.undisturbed(arguments)
    workplace.reset()
    assert run(arguments, Fault(kill_at_step=whole.steps - 2)).code is None
    assert state(workplace.folder) not in (workplace.before, after)
    assert run(["dataset", "stats", "split"]).code == 0
    assert state(workplace.folder) == after


def test_a_model_that_had_stepped_aside_is_still_replaced_only_on_request(workplace):
    workplace.reset()
    Path("post-model").rename(".post-model.previous")
    assert "Add --replace" in run(COMMANDS["sed train"].split()[:-1]).err
    assert state(workplace.folder) == workplace.before
    assert len({file.stat().st_mode for file in Path("post-model").iterdir()}) == 1  # Whoever reads one can read all.
