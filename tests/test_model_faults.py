"""Kills and full disks for the commands that need torch, which are too slow to start again for each fault.

They run in this process. A copy of the folder just before a change to the disk is what a kill there would leave.
"""

import os
import shutil
import sys
import tarfile
from contextlib import contextmanager
from pathlib import Path

import pytest
import torch

import vise_kg
from tests.faults import changes_the_disk, visible_files
from tests.training.test_authors import AuthorsNetwork, write_config, write_graph
from vise_kg.files.atomic import recover_folder

resource = pytest.importorskip("resource")


def export_model():
    with tarfile.open(Path(__file__).parent / "fixtures/format-1.tar.xz") as archive:
        archive.extractall(filter="data")
    Path("out/model.onnx").write_text("the earlier export")
    return ["export-model", "model", "out/model.onnx"]


def import_model():
    network = AuthorsNetwork(len(write_graph(vise_kg.load_hierarchy())["class_idx"]))
    torch.save({"model": network.state_dict()}, "weights.pth")
    write_config("model_type: classification")
    export_model()
    shutil.copytree("model", "out/model")
    return ["import-model", "model.yml", "--out", "out/model", "--replace"]


def copy_or_link(source, target):
    (os.link if Path(source).stat().st_size > 10**6 else shutil.copy)(source, target)


@contextmanager
def copies_at_each_step(folder):
    copies, watching = [], True

    def copy(event, details):
        nonlocal watching
        if watching and changes_the_disk(event, details) and str(details[0]).startswith(str(folder)):
            watching = False
            copies.append(shutil.copytree(folder, Path(f"killed/{len(copies)}").absolute(), copy_function=copy_or_link))
            watching = True

    sys.addaudithook(copy)  # It cannot be removed again.
    try:
        yield copies
    finally:
        watching = False


@pytest.mark.parametrize("prepare", [export_model, import_model])
def test_a_command_survives_a_full_disk_and_a_kill_at_any_step(store, cli, prepare):
    (out := Path("out").resolve()).mkdir()
    arguments = prepare()
    before, limits = visible_files(out), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        full = cli(*arguments)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (full.code, "Cannot write" in full.err) == (1, True)
    assert visible_files(out) == before and not list(out.rglob(".*"))

    with copies_at_each_step(out) as killed:
        assert cli(*arguments).code == 0
    after = visible_files(out)
    assert after != before
    for folder in killed:
        recover_folder(folder / "model")
    states = [[before, after].index(visible_files(folder)) for folder in killed]
    assert states == sorted(states) and set(states) == {0, 1}

    last_chance = killed[states.count(0) - 1]
    assert list(last_chance.glob(".draft-*"))
    assert cli(*(argument.replace("out/", f"{last_chance}/") for argument in arguments)).code == 0
    assert visible_files(last_chance) == after and not list(last_chance.rglob(".*"))
    shutil.rmtree("killed")
