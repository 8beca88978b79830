"""Stores and model folders of released formats must open in every later version. Never write a fixture again."""

import json
import tarfile
from pathlib import Path

import pytest

import vise_kg
from vise_kg.scoring.folder import FORMAT

GRAPH_SIZES = {
    "collection:corrections:all": 7,
    "collection:photos:photos": 13,
    "collection:post-predictions:posts": 87,
    "collection:posts:posts": 188,
    "collection:tags:example": 39,
    "derived:events": 2077,
    "derived:example": 155,
    "events:example": 419,
    "ontology:events": 3410,
    "ontology:example": 98,
}


def unpack(name, folder):
    with tarfile.open(Path(__file__).parent / f"fixtures/{name}.tar.xz") as archive:
        archive.extractall(folder, filter="data")


@pytest.fixture(autouse=True)
def format_1(tmp_path, monkeypatch):
    unpack("format-1", tmp_path)
    monkeypatch.setenv("VISE_KG_STORE", "store")


def test_the_store_opens_whole_and_takes_writes():
    sizes = vise_kg.query("SELECT ?g (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } } GROUP BY ?g", all_graphs=True)
    assert {graph.removeprefix("urn:vise-kg:"): size for graph, size in sizes.to_numpy()} == GRAPH_SIZES
    vise_kg.build_ontology("subset", "example", root="sport")
    assert vise_kg.nodes("example").set_index("node").events["Q1190554"] == 99
    found = vise_kg.find("Q1190554", ontology="example")
    assert list(zip(found.label, found.confirmed, strict=True)) == [("film festival", True), ("war", False)]


@pytest.mark.parametrize(
    ("folder", "expected"), [("model", {"Q178561": 0.7953, "Q198": 0.7835}), ("text-model", {"Q4504495": 0.9891})]
)
def test_models_for_photos_give_the_same_answers(folder, expected):
    predictions = vise_kg.predict("photos", model=folder, precision="fp32")
    assert {row.leaves[0].node: row.leaves[0].probability for row in predictions} == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("blocks-model", {"Q198": 0.7061, "Q178561": 0.2783, "Q220505": 0.0022}),
        ("example-model", {"Q198": 0.8578, "Q40231": 0.089, "Q7944": 0.0532}),
    ],
)
def test_models_of_format_2_give_the_same_answers(folder, expected):
    unpack("format-2", "second")
    [prediction] = vise_kg.predict("second/photos/soccer.jpg", model=f"second/{folder}", top=3)
    assert {leaf.node: leaf.probability for leaf in prediction.leaves} == pytest.approx(expected, abs=0.002)


def test_the_int8_network_opens():
    # Processors round int8 differently, and this network is too small to be steady under that.
    predictions = list(vise_kg.predict("photos", model="model", precision="int8"))
    assert [{leaf.node for leaf in row.leaves[:2]} for row in predictions] == [{"Q178561", "Q198"}] * 2


def test_a_model_for_posts_gives_the_same_answers(cli):
    first = cli("sed", "predict", "posts", "--model", "post-model", "--format", "json").json[0]
    assert (first["class"], first["probability"]) == ("concert", pytest.approx(0.991, abs=0.001))


def test_a_newer_model_format_is_refused(cli):
    Path("model/model.json").write_text(json.dumps({"format": FORMAT + 1}))
    assert "Upgrade vise-kg" in cli("predict", "photos", "--model", "model").err


def test_removing_a_collection_leaves_nothing_that_points_at_it(cli):
    vise_kg.remove("posts:posts")
    assert not vise_kg.list_ontologies().name.str.startswith("post").any()
    assert "prune photos --whole" in cli("remove", "photos:photos").err
