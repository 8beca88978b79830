"""Each reader gets damaged files, and gives a result that can be used or else a ViseError."""

import io
import json
import os
import random
import zipfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import vise_kg
from tests.conftest import SMALL_ONTOLOGY, ontology_data
from tests.mutations import mutated
from vise_kg.archive.merging import Keywords, with_keywords, without_keywords
from vise_kg.archive.sidecars import edit_sidecar
from vise_kg.errors import ViseError
from vise_kg.files.locations import packaged
from vise_kg.images.labelled import read_splits
from vise_kg.images.preprocessing import Preprocessing
from vise_kg.kg.store import Store
from vise_kg.ontology.backup import _dumped_quads
from vise_kg.ontology.curation import read_curation
from vise_kg.ontology.nodes import hierarchy_of
from vise_kg.ontology.query import read_query, result_table
from vise_kg.scoring.answers import describe
from vise_kg.scoring.folder import About, read_model, write_model
from vise_kg.scoring.ontology_head import OntologyHead
from vise_kg.scoring.outputs import Outputs
from vise_kg.scoring.scorer import Scorer
from vise_kg.sed import recipes as sed_recipes
from vise_kg.sed.posts.classes import ClassNames
from vise_kg.sed.posts.joining import join_files
from vise_kg.sources.classes import read_classes
from vise_kg.sources.graphml import read_graphml
from vise_kg.sources.owl import read_owl
from vise_kg.sources.published import read_published
from vise_kg.sources.rdf_files import read_rdf
from vise_kg.training.recipe import read_recipe, recipe_text

CASES = int(os.environ.get("VISE_KG_FUZZ_CASES", "40"))
SMALL = hierarchy_of(ontology_data(SMALL_ONTOLOGY))

MANIFEST = 'image;label;split\n"a/1.jpg";"tennis";train\n"b\\2.jpg";"Q2736|flood";test\n'
JSON_LINES = '{"image_path": "1.jpg", "leaf_wd_id": ["Q847", "Q1"], "n": 1}\n{"image": "2.jpg", "label": "flood"}\n'
POSTS = """{"id": 1, "title": "a", "tags": ["x", "y"], "date": "2013-04-01 21:00", "lat": 52.5, "lon": 13.4}
{"id": "2", "tags": "#a #b", "date": 1364850000, "label": "concert", "photo": "2.jpg", "user": "u"}
"""
SED_XML = """<?xml version="1.0" encoding="UTF-8"?>
<photos><photo id="1" photo_url="urn:x" username="u" dateTaken="2012-04-27 21:05:00" event_type="concert">
<title>Encore</title> <description>Loud</description>
<tags><tag>live</tag></tags>
<location latitude="41.8875" longitude="12.4833"/>
</photo></photos>"""
SKOS = """@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix : <urn:x#> . @prefix vk: <urn:vise-kg:vocab#> .
:scheme a s:ConceptScheme ; s:hasTopConcept :a .
:a a s:Concept ; s:prefLabel "fair"@en ; s:narrower :b ; vk:sensitive true .
:b a s:Concept ; s:prefLabel "book fair"@en ; s:altLabel "Messe"@de ; vk:leaf true ; vk:id "b" .
:c a s:Concept ; s:broader :a ; s:definition "c" ; vk:eventCount 3 .
"""
XMP = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/">
<dc:subject><rdf:Bag>
<rdf:li>Anna</rdf:li>
</rdf:Bag></dc:subject>
</rdf:Description>
</rdf:RDF></x:xmpmeta>"""
QUERY = """# Leaves
SELECT ?id (vk:power(2, ?n) AS ?p) (STRDT("1", xsd:integer) AS ?one) (1e0 / 3 AS ?third) {
  VALUES ?top { wd:Q349 wd:Q8065 }
  ?type rdfs:subClassOf+ ?top ; vk:id ?id ; vk:leafCount ?n
  OPTIONAL { ?type rdfs:label ?label FILTER (LANG(?label) = "en" && REGEX(SUBSTR(?label, 1, 3), "^t")) }
} ORDER BY DESC(?n) LIMIT 5"""
EXPLORER = json.dumps(
    {
        "nodes": [
            {"id": key, "label": key, "attributes": {"Wikidata ID": item, "Node type": f"{kind} Event Node"}}
            for key, item, kind in [("a", "Q1", "Root"), ("b", "Q2/Q3", "External"), ("c", "Q4", "External")]
        ],
        "edges": [{"source": "b", "target": "a"}, {"source": "c", "target": "a"}],
    }
)


def text(content):
    return lambda file: file.write_text(content, encoding="utf-8")


def copy_of(path):
    return lambda file: file.write_bytes(path.read_bytes())


def exported(file):
    vise_kg.export("small", file)


def statements(file):
    lines = vise_kg.dump(file).read_bytes().splitlines(keepends=True)
    file.write_bytes(b"".join(lines[:12] + lines[-1:]))


def model_card(file):
    outputs = Outputs.of(SMALL)
    head = OntologyHead(np.eye(10, dtype=np.float32), np.zeros(10, np.float32), outputs, event_threshold=-9.0)
    about = About(preprocessing=Preprocessing(8, "crop", "bilinear", (0, 0, 0), (1, 1, 1)))
    write_model(file.parent, about, Scorer(SMALL, head, frozenset(SMALL.index)))


def sheet(file):
    import openpyxl

    book = openpyxl.Workbook()
    for row in (["image", "label"], ["1.jpg", "tennis"], ["2.jpg", 3]):
        book.active.append(row)
    book.save("clean.xlsx")
    with zipfile.ZipFile("clean.xlsx") as archive:
        file.write_bytes(archive.read("xl/worksheets/sheet1.xml"))


def workbook_with(file):
    with zipfile.ZipFile("clean.xlsx") as clean, zipfile.ZipFile("changed.xlsx", "w") as changed:
        for name in clean.namelist():
            changed.writestr(name, file.read_bytes() if name.endswith("sheet1.xml") else clean.read(name))
    return Path("changed.xlsx")


def use_manifest(file):
    for photos in read_splits(file).values():
        for photo in photos:
            with suppress(OSError):
                photo.path.stat()


def use_model(file):
    scorer = read_model(file.parent).scorer
    describe(scorer, scorer.score(np.ones((1, 10), np.float32)), ["photo"], 0.5, 5, "en")


def use_sidecar(file):
    keywords = Keywords(["flood"], ["vise-kg|flood"], {"urn:flood": "flood"})
    edit_sidecar(file, lambda packet: without_keywords(with_keywords(packet, keywords, Keywords)), dry_run=True)


def use_query(file):
    with read_query(file).run() as result:
        result_table(result).write(io.StringIO(), "json")


def use_store(_):
    with Store().read() as database:
        assert len(database)


def use_dump(file):
    from vise_kg.sources.dumps.files import dump_files
    from vise_kg.sources.dumps.statements import REST, literal, statements

    for dump in dump_files(file):
        for table in statements(dump, dump.blocks()):
            table.select(literal(REST)).collect()


def use_posts(file):
    join_files([file], ClassNames(Counter(), None))


def as_ontology(read):
    return lambda file: [node.label() for node in hierarchy_of(read(file))]


# For each file: how a clean one is made, and how it is used.
READERS = {
    "manifest.csv": (text(MANIFEST), use_manifest),
    "manifest.jsonl": (text(JSON_LINES), use_manifest),
    "manifest.lst": (text("a/1.jpg 0\nb\\2 b.jpg 1\n"), use_manifest),
    "sheet.xml": (sheet, lambda file: use_manifest(workbook_with(file))),
    "recipe.toml": (copy_of(packaged("models") / "finetune.toml"), lambda file: recipe_text(read_recipe(file))),
    "sed.toml": (text((packaged("models") / "sed/paper-multimodal.toml").read_text()), sed_recipes.read_recipe),
    "classes.tsv": (copy_of(packaged("ontologies") / "classes/soceid.tsv"), read_classes),
    "curation.tsv": (
        text("decision\tnode\twith\nleaf\tQ8065\nmerge\ttennis\tQ7291\nkeep-all\tsport\n"),
        lambda file: read_curation(file).resolved(SMALL.names, SMALL.index).merges(),
    ),
    "explorer.json": (text(EXPLORER), as_ontology(read_published)),
    "ontology.graphml": (exported, as_ontology(read_graphml)),
    "ontology.owx": (copy_of(Path(__file__).parent / "sources/owl_files/edited.owx"), as_ontology(read_owl)),
    "ontology.owl": (exported, as_ontology(read_owl)),
    "ontology.jsonld": (exported, as_ontology(read_owl)),
    "skos.ttl": (text(SKOS), as_ontology(read_owl)),
    "statements.nq": (statements, lambda file: list(read_rdf(file))),
    "backup.nq": (statements, lambda file: list(_dumped_quads(file))),
    "eventkg.nq": (statements, use_dump),
    "posts.xml": (text(SED_XML), use_posts),
    "posts.jsonl": (text(POSTS), use_posts),
    "photo.xmp": (text(XMP), use_sidecar),
    "model.json": (model_card, use_model),
    "vise-kg.store/store.json": (lambda _: None, use_store),
    "query.rq": (text(QUERY), use_query),
}


@pytest.mark.parametrize("name", READERS)
def test_a_damaged_file_gives_a_result_or_a_message(store, name):
    (make, use), file, chance = READERS[name], Path(name), random.Random(name)
    make(file)
    use(file)
    clean, refused, escaped = file.read_bytes(), 0, {}
    for _ in range(CASES):
        file.write_bytes(damaged := mutated(clean, chance))
        try:
            use(file)
        except ViseError:
            refused += 1
        except Exception as error:
            changed = [line[:200] for line in damaged.splitlines() if line not in clean.splitlines()]
            escaped[repr(error)[:50]] = (repr(error)[:200], changed)
    assert not escaped, "\n".join(map(str, escaped.values()))
    assert refused or name == "eventkg.nq"  # Its bad lines are counted and skipped.


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("manifest.jsonl", '"1.jpg"', '"\\u0000"', "line 1: .* cannot be the path"),
        ("manifest.jsonl", '"2.jpg"', '["2.jpg"]', "line 2: .* cannot be the path"),
        ("manifest.lst", "1.jpg", "\0", "line 1: .* cannot be the path"),
        ("manifest.csv", "train", "train.", r"not 'train\.'"),
        ("recipe.toml", "= 192", "= " + "9" * 5000, "not valid TOML"),
        ("recipe.toml", '"default"', '"DEFAULT"', "Did you mean 'default'"),
        ("recipe.toml", '"default"', f'"{"x" * 300}"', "neither a recipe nor a file"),
        ("explorer.json", "Q4", "Q2-Q3", "Several IDs would stand for"),
        ("explorer.json", "Q4", "Q 4", "without spaces"),
        ("vise-kg.store/store.json", ": 1,", ": " + "[" * 5000, "damaged"),
    ],
    ids=lambda value: value[:24],
)
def test_damage_that_once_got_through(store, name, old, new, message):
    (make, use), file = READERS[name], Path(name)
    make(file)
    file.write_text(file.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    with pytest.raises(ViseError, match=message):
        use(file)


def test_a_workbook_that_understates_its_range_is_read_whole():
    sheet(file := Path("sheet.xml"))
    assert b"A1:B3" in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(b"A1:B3", b"A1:B2"))
    assert len(read_splits(workbook_with(file))["all"]) == 2
