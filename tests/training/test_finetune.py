import csv
import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file

import vise_kg
from tests.conftest import RESNET18, served
from vise_kg.files.hub import pretrained_folder
from vise_kg.models.backbone import Backbone
from vise_kg.models.pretrained import find_pretrained

SETTINGS = {
    "backbone.name": RESNET18,
    "finetune.steps": 12,
    "finetune.batch_size": 5,
    "finetune.size": 48,
    "finetune.warmup_steps": 2,
    "finetune.lr": 0.002,
    "finetune.warmup_lr": 0.001,
    "finetune.validations": 2,
    "finetune.mixed_precision": "false",
}
STILL_BATCH_NORM = {"finetune.freeze_batch_norm": "true"}


def arguments(photos, out, changes=None):
    options = [word for key, value in (SETTINGS | (changes or {})).items() for word in ("--set", f"{key}={value}")]
    return ["train", "--recipe", "vise-co-cos", "--data", str(photos), "--out", out, "--device", "cpu", *options]


def weights(folder):
    head = load_file(f"{folder}/head.safetensors")
    return load_file(f"{folder}/backbone/model.safetensors") | {name: head[name] for name in ("weight", "bias")}


def torchrun(*command):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launcher = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    loopback = {"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else {}
    done = subprocess.run(
        [sys.executable, *launcher, "-m", "vise_kg", *command],
        capture_output=True,
        text=True,
        env=os.environ | loopback,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_killed_run_resumes_to_the_same_weights(store, photos, cli):
    killed = subprocess.Popen(
        [sys.executable, "-m", "vise_kg", *arguments(photos, "resumed"), "--checkpoint-seconds=0"]
    )
    while not Path("resumed.checkpoint").exists():
        assert killed.poll() is None
        time.sleep(0.01)
    killed.kill()
    killed.wait()
    assert "other settings" in cli(*arguments(photos, "resumed", {"seed": 1})).err
    assert "Resuming at step" in cli(*arguments(photos, "resumed")).err
    assert cli(*arguments(photos, "unbroken")).code == 0
    np.testing.assert_equal(weights("resumed"), weights("unbroken"))
    assert Path("resumed/history.csv").read_text() == Path("unbroken/history.csv").read_text()
    assert not Path("resumed.checkpoint").exists()


def test_two_processes_that_accumulate_match_one_that_does_not(store, photos, cli):
    assert cli(*arguments(photos, "one", STILL_BATCH_NORM)).code == 0
    torchrun(*arguments(photos, "two", STILL_BATCH_NORM | {"finetune.accumulate": 2}))
    one, two = weights("one"), weights("two")
    start = load_file(pretrained_folder(RESNET18) / "model.safetensors")
    assert np.abs(one["conv1.weight"] - start["conv1.weight"]).max() > 1e-4
    for name in one:
        np.testing.assert_allclose(one[name], two[name], atol=1e-5, rtol=1e-4)
    first, second = (
        list(csv.DictReader(Path(f"{run}/history.csv").read_text().splitlines())) for run in ("one", "two")
    )
    assert float(first[-1]["val_loss"]) == pytest.approx(float(second[-1]["val_loss"]), rel=1e-4)


def test_a_compiled_network_learns_the_same_weights(store, photos, cli):
    short = STILL_BATCH_NORM | {"finetune.steps": 3, "finetune.first_trained": "layer4"}
    assert cli(*arguments(photos, "plain", short)).code == 0
    graphs = []
    # This backend needs no C compiler.
    with torch.compiler.set_stance(force_backend=lambda graph, _: graphs.append(graph) or graph.forward):
        assert cli(*arguments(photos, "compiled", short | {"finetune.compile": "true"})).code == 0
    assert graphs
    plain, compiled = weights("plain"), weights("compiled")
    for name in plain:
        np.testing.assert_allclose(plain[name], compiled[name], atol=1e-5)


def test_sharded_prediction_loses_and_repeats_no_photo(model, photos):
    folders = [str(photos / "test"), str(photos / "val/flood/6.jpg")]
    lines = torchrun("predict", *folders, "--model", str(model), "--format", "jsonl").splitlines()
    alone = [(row.image, row.leaves[0].node) for row in vise_kg.predict(folders, model=model)]
    assert [(row["image"], row["leaves"][0]["node"]) for row in map(json.loads, lines)] == alone


def test_the_finetune_recipe_changes_only_the_last_stage(store, photos):
    short = {"backbone.name": RESNET18, "finetune.epochs": 1, "finetune.validations": 1, "finetune.warmup_steps": 0}
    assert vise_kg.train(photos, "model", recipe="finetune", settings=short)["val_top1"] >= 0.8
    start, tuned = load_file(pretrained_folder(RESNET18) / "model.safetensors"), weights("model")
    changed = {name for name in start.keys() & tuned.keys() if not np.array_equal(start[name], tuned[name])}
    assert {name.partition(".")[0] for name in changed} == {"layer4"}


def test_clips_resnet_takes_the_usual_names_of_stages():
    served("timm/resnet50_clip.openai")
    backbone = Backbone(find_pretrained("timm/resnet50_clip.openai", two_blocks=True))
    backbone.freeze(before="layer4")
    assert {name[:8] for name, weight in backbone.network.named_parameters() if weight.requires_grad} == {"stages.3"}
