import json
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

import vise_kg
from tests.conftest import RESNET18, served
from vise_kg.kg.store import Store
from vise_kg.training.recipe import read_recipe, with_one_backbone

QUICK = {"backbone.name": RESNET18, "frozen.steps": 60, "frozen.lr": 0.01, "frozen.weight_decay": 0}
QUICK_OPTIONS = [word for key, value in QUICK.items() for word in ("--set", f"{key}={value}")]


def test_a_model_folder_holds_its_record_and_neither_paths_nor_pickles(model, photos):
    files = {file.relative_to(model).as_posix() for file in model.rglob("*.*")}
    assert files == {
        *("model.json", "head.safetensors", "backbone/config.json", "backbone/model.safetensors"),
        *("recipe.toml", "history.csv", "curves.png"),
    }
    for name in ("model.json", "recipe.toml"):
        assert photos.parent.name not in (model / name).read_text(encoding="utf-8")
    assert read_recipe(model / "recipe.toml").frozen.steps == 60


def test_an_unsplit_folder_is_trained_on_whole_and_missing_leaves_are_reported(store, photos, cli):
    shutil.copytree(photos / "train", "mine", ignore=shutil.ignore_patterns("flood"))
    Path("mine/tennis/broken.jpg").write_text("<html>")
    outcome = cli("train", "--data", "mine", "--out", "model", "--format", "json", *QUICK_OPTIONS)
    assert (outcome.json["images"], outcome.json["skipped"], outcome.json["val_top1"]) == (24, 1, 1)
    assert "only the 4 of 5 leaves" in outcome.err
    assert "broken.jpg: not a picture" in outcome.err
    assert json.loads(Path("model/model.json").read_bytes())["about"]["photos"]["Q2736"] == 6


def test_unknown_class_folders_are_all_listed_and_nothing_is_written(store, photos, cli):
    for name in ("tenniss", "knitting", "Flood"):
        shutil.copytree(photos / "test/tennis", f"mine/{name}")
    outcome = cli("train", "--data", "mine", "--out", "model")
    assert outcome.code == 1
    assert "'tenniss'. Did you mean 'tennis'?" in outcome.err
    assert "'knitting'" in outcome.err
    assert not Path("model").exists()


def test_only_a_model_is_replaced_and_only_on_request(store, photos, model, cli):
    shutil.copytree(model, "model")
    assert "--replace" in cli("train", "--data", photos, "--out", "model").err
    assert "not a model folder" in cli("train", "--data", photos, "--out", store, "--replace").err
    assert cli("train", "--data", photos, "--out", "model", "--replace", *QUICK_OPTIONS, "--set", "seed=5").code == 0
    assert tomllib.loads(Path("model/recipe.toml").read_text())["seed"] == 5


def test_labels_may_be_several_or_name_a_branch(store, photos):
    labels = {"tennis": "tennis", "badminton": "racket sport", "flood": "flood; tornado"}
    rows = [f"{photo},{labels[kind]}" for kind in labels for photo in photos.glob(f"train/{kind}/*")]
    Path("list.csv").write_text("\n".join(["file,label", *rows]))
    vise_kg.train("list.csv", "model", settings=QUICK)
    classifier = vise_kg.load_classifier("model")
    features = np.stack(list(classifier.encoder.encode([photos / f"test/{kind}/8.jpg" for kind in labels])))
    _, badminton, flood = (
        {node.id for node, probability in zip(classifier.hierarchy, row, strict=True) if probability > 0.5}
        for row in classifier.scorer.head.node_probabilities(features)
    )
    assert "Q2426135" in badminton
    assert {"Q8068", "Q79602/Q8081"} <= flood


def test_int8_travels_with_the_model_and_can_be_overridden(store, photos):
    vise_kg.train(photos, "model", settings=QUICK | {"backbone.precision": "int8"})
    assert vise_kg.load_classifier("model").encoder.precision == "int8"
    assert vise_kg.load_classifier("model", precision="fp32").encoder.precision == "fp32"
    assert vise_kg.evaluate(photos, model="model")["top1"] == 1


@pytest.mark.parametrize(("allowed_loss", "kept"), [(0.005, True), (-1, False)])
def test_int8_is_the_default_only_where_it_holds_accuracy(store, photos, monkeypatch, allowed_loss, kept):
    monkeypatch.setattr("vise_kg.training.quantising.MIN_VALIDATION_PHOTOS", 10)
    monkeypatch.setattr("vise_kg.training.quantising.MAX_TOP1_LOSS", allowed_loss)
    vise_kg.train(photos, "model", settings=QUICK, device="cpu")
    assert (vise_kg.load_classifier("model", device="cpu").encoder.precision == "int8") == kept


def test_a_loss_of_ones_own_is_used_but_never_named_for_import(store, photos, cli):
    Path("my_losses.py").write_text("def still(logits, targets):\n    return logits.sum() * 0\n")
    assert cli("train", "--data", photos, "--out", "model", "--loss", "my_losses:still", *QUICK_OPTIONS).code == 0
    assert not load_file("model/head.safetensors")["weight"].any()
    assert "my_losses" not in Path("model/recipe.toml").read_text() + Path("model/model.json").read_text(
        encoding="utf-8"
    )
    assert "module:function" in cli("train", "--data", photos, "--out", "other", "--loss", "my_losses:absent").err


def test_the_gcn_ranks_a_leaf_without_photos_by_its_place_in_the_graph(store, photos):
    shutil.copytree(photos, "mine", ignore=shutil.ignore_patterns("badminton"))
    vise_kg.train("mine", "model", recipe="gcn", settings=QUICK | {"frozen.lr": 0.003, "head.decoding": "leaf"})
    classifier = vise_kg.load_classifier("model")
    features = np.stack(list(classifier.encoder.encode([photos / "test/tennis/8.jpg", photos / "test/flood/8.jpg"])))
    badminton = classifier.hierarchy.leaves.index(classifier.hierarchy.find("badminton"))
    on_tennis, on_flood = classifier.scorer.head.leaf_logits(features)[:, badminton]
    assert on_tennis > on_flood + 1
    assert vise_kg.evaluate("mine", model="model")["top3"] == 1


def test_without_edges_the_gcn_learns_another_head(store, photos):
    for recipe in ("gcn", "gcn-identity"):
        vise_kg.train(photos, recipe, recipe=recipe, settings=QUICK | {"frozen.lr": 0.003})
    assert not np.allclose(*(load_file(f"{recipe}/head.safetensors")["weight"] for recipe in ("gcn", "gcn-identity")))


def test_training_leaves_the_store_free_for_writers(store, photos):
    def writing(logits, targets):
        with Store(store).write(wait=0):
            assert not list((store / "readers").iterdir())
        return logits.sum() * 0

    before = Store(store).generation()
    vise_kg.train(photos, "model", settings=QUICK | {"frozen.steps": 1, "frozen.epochs": 0}, loss=writing)
    assert Store(store).generation() != before


def test_a_transformers_backbone_works_under_the_same_head(store, photos):
    vise_kg.train(photos, "model", settings=QUICK | {"backbone.name": "facebook/dinov2-small"})
    shutil.move("model", "moved")
    assert vise_kg.evaluate(photos, model="moved")["top1"] == 1


def test_the_default_is_clips_resnet_at_a_smaller_size(store, photos):
    served("timm/resnet50_clip.openai")
    assert vise_kg.train(photos, "model")["val_top1"] == 1
    classifier = vise_kg.load_classifier("model")
    [features] = classifier.encoder.encode([photos / "test/flood/8.jpg"])
    assert (classifier.about.preprocessing.size, len(features)) == (160, 2 * 2048)
    with pytest.raises(vise_kg.ViseError, match="multiple of 32"):
        vise_kg.train(photos, "other", settings={"backbone.name": "timm/resnet50_clip.openai@200"})


def test_the_next_backbone_serves_where_one_cannot_be_had(store, photos, cli):
    Path("empty").mkdir()
    options = ["--data", photos, *QUICK_OPTIONS, "--set"]
    assert "next backbone" in cli("train", "--out", "model", *options, f'backbone.name=["empty", "{RESNET18}"]').err
    assert read_recipe("model/recipe.toml").backbone.name == RESNET18
    assert cli("train", "--out", "other", *options, 'backbone.name=["empty", "empty"]').code == 1


@pytest.mark.parametrize("backbone", [f"{RESNET18}@0", f"{RESNET18}@99999", "facebook/dinov2-small@112"])
def test_a_size_that_a_backbone_cannot_take_is_refused(store, photos, cli, backbone):
    assert "only a timm ResNet" in cli("train", "--data", photos, "--out", "model", "--backbone", backbone).err


def test_processes_agree_on_a_backbone(monkeypatch):
    monkeypatch.setattr("vise_kg.workers.gather", lambda own: [own, "spare"])
    recipe = read_recipe("default", {"backbone.name": [RESNET18, "spare"]})
    assert with_one_backbone(recipe).backbone.name == "spare"


def test_a_text_head_refuses_a_loss(store, photos):
    with pytest.raises(vise_kg.ViseError, match="without a loss"):
        vise_kg.train(photos, "model", recipe="accurate", loss=lambda logits, targets: logits.sum())


def test_compare_gives_a_row_for_each_recipe_and_for_ones_own_loss(store, photos):
    def still(logits, targets):
        return logits.sum() * 0

    recipes = ["vise-co-*", "vise-c", "shuffled"]
    table = vise_kg.compare(photos, recipes, frozen=True, seeds=2, settings=QUICK, loss=still)
    assert table.recipe.tolist() == ["vise-co-cel", "vise-co-cos", "vise-c", "shuffled", "vise-co-cel with still"]
    assert table.top1.tolist() == pytest.approx([1, 1, 1, 1, 0.2])
    assert table.top1_low.iloc[-1] < 0.2 < table.top1_high.iloc[-1]


def test_a_ratio_holds_out_the_same_test_photos_for_evaluation(store, photos):
    trained = vise_kg.train(photos / "train", "model", settings=QUICK | {"data.test_fraction": 0.3})
    result = vise_kg.evaluate(photos / "train", model="model")
    assert (trained["images"], result["images"], result["duplicates"]) == (20, 10, 0)


@pytest.mark.parametrize("cache_is_warm", [True, False])
def test_a_full_disk_gets_a_message_and_keeps_the_old_model(store, photos, model, cli, monkeypatch, cache_is_warm):
    resource = pytest.importorskip("resource")
    shutil.copytree(model, "model")
    if not cache_is_warm:
        monkeypatch.setenv("VISE_KG_CACHE", "cache")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000_000, limits[1]))
    try:
        outcome = cli("train", "--data", photos, "--out", "model", "--replace", "--device", "cpu", *QUICK_OPTIONS)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (outcome.code, "Cannot write" in outcome.err) == (1, True)
    assert vise_kg.evaluate(photos, model="model")["top1"] == 1
