import shutil
from pathlib import Path

import numpy as np
import pytest
import skimage.data
from safetensors.numpy import load_file

import vise_kg
from tests.conftest import RESNET18, SMALL_ONTOLOGY, ontology_data
from vise_kg.files.locations import packaged
from vise_kg.files.vectors import digest
from vise_kg.inference.bundled_texts import bundled_sentences
from vise_kg.inference.texts import text_features
from vise_kg.models.text import encode_texts
from vise_kg.ontology.nodes import hierarchy_of
from vise_kg.ontology.prompts import leaf_prompts, other_event_prompts
from vise_kg.ontology.storage import save_ontology
from vise_kg.sources.data import EventType

ROCKET, CAT, COFFEE = (Path(skimage.data.data_dir, name) for name in ("rocket.jpg", "chelsea.png", "coffee.png"))


def test_texts_are_borrowed_by_wikidata_id_and_own_classes_speak_for_themselves():
    padel = EventType("padel", ["Q2426135"], True, {"en": "Padel"}, definitions={"en": "Tennis in a glass cage."})
    hierarchy = hierarchy_of(ontology_data([*SMALL_ONTOLOGY, padel]))
    prompts = dict(zip((leaf.id for leaf in hierarchy.leaves), leaf_prompts(hierarchy), strict=True))
    assert "a photo of flash flood." in prompts["Q8068"]
    assert prompts["padel"] == [
        "a photo of padel.",
        "a photo of padel, a kind of racket sport.",
        "a photo of padel: tennis in a glass cage.",
    ]


def test_a_broad_leaf_has_no_rival_among_the_events_below_it():
    hierarchy = hierarchy_of(ontology_data([EventType("mine", leaf=True, labels={"en": "Sport"})]))
    rivals = {concept[0] for concept in other_event_prompts(hierarchy)}
    assert "a photo of flood." in rivals
    assert "a photo of tennis." not in rivals


def test_every_bundled_sentence_ships_embedded():
    [file] = (packaged("ontologies") / "embeddings").glob("*.safetensors")
    shipped = [key.tobytes().hex() for key in load_file(file)["keys"]]
    assert shipped == [digest(text) for text in bundled_sentences()], "Run `make embeddings`."


def test_shipped_embeddings_are_the_models(siglip):
    texts = bundled_sentences()[::500]
    assert text_features(texts, siglip) == pytest.approx(np.stack(list(encode_texts(siglip, texts))), abs=1e-3)


def test_prediction_works_with_no_store_no_model_and_no_text_model(siglip, cli, monkeypatch):
    monkeypatch.delattr("vise_kg.models.text.encode_texts")
    rocket, cat = cli("predict", ROCKET, CAT, "--format", "json").json
    assert (rocket["answer"]["node"], cat["answer"]) == ("Q5916", None)


def test_a_new_class_is_recognised_at_once_and_other_events_are_turned_away(siglip, store):
    coffee = EventType("coffee-break", ["Q1190554"], True, {"en": "coffee break with an espresso"})
    save_ontology(ontology_data([*SMALL_ONTOLOGY, coffee]), "small", replace=True)
    cup, rocket = vise_kg.predict([COFFEE, ROCKET])
    assert (cup.answer.node, rocket.answer) == ("coffee-break", None)


def test_accurate_learns_from_two_photos_and_still_names_leaves_without_any(siglip, photos):
    for kind in ("tennis", "flood"):
        shutil.copytree(photos / "val" / kind, f"few/{kind}")
    vise_kg.train("few", "model", recipe="accurate")
    tennis, rocket = vise_kg.predict([photos / "test/tennis/8.jpg", ROCKET], model="model")
    assert (tennis.leaves[0].node, rocket.answer.node) == ("Q847", "Q5916")


def test_a_backbone_that_reads_no_text_is_refused(photos, cli):
    assert "reads text too" in cli("predict", photos, "--backbone", RESNET18).err
