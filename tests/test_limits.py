"""Input past a limit of docs/limits.md is refused by name, in a process that may take 2 GB."""

import gzip
import json
import struct
import sys
import zipfile
import zlib
from pathlib import Path

import pytest

from tests.faults import Fault, run
from tests.test_fuzz import sheet, workbook_with
from vise_kg.errors import ViseError
from vise_kg.kg.query_outline import MAX_QUERY_NESTING, MAX_QUERY_TOKENS
from vise_kg.ontology.hierarchy import Hierarchy
from vise_kg.ontology.node import Node

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX resource limits")

CAP = Fault(memory_bytes=2 << 30)
OWL = "build-ontology --source owl --from"
EXPLORER = "build-ontology --source vise --from"
MANIFEST = "dataset split --out split"


def endless(file):
    """Four gigabytes without a line end, which take no room on the disk."""
    with file.open("wb") as stream:
        stream.truncate(4 << 30)


def endless_xml(file):
    endless(file)
    with file.open("r+b") as stream:
        stream.write(b"<?xml ")


def text(make):
    return lambda file: file.write_text(make())


def ontology(edges, leaves):
    def node(key):
        kind = "External Event Node" if key in leaves else "Branch"
        return {"id": str(key), "label": "", "attributes": {"Wikidata ID": f"Q{key + 1}", "Node type": kind}}

    def content():
        links = [{"source": str(child), "target": str(parent)} for child, parent in edges()]
        return json.dumps({"nodes": [node(key) for key in range(leaves.stop)], "edges": links})

    return text(content)


def chain(length, leaves):
    def edges():
        return [(key, min(key, length) - 1) for key in range(1, length + leaves)]

    return ontology(edges, range(length, length + leaves))


def swelling_workbook(file):
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(8 << 20))


def far_row(file):
    sheet(xml := Path("sheet.xml"))
    xml.write_bytes(xml.read_bytes().replace(b'<row r="3"', b'<row r="3000000000"'))
    workbook_with(xml).rename(file)


def huge_picture(file):
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    size = chunk(b"IHDR" + struct.pack(">IIBBBBB", 60_000, 60_000, 8, 2, 0, 0, 0))
    Path(file).write_bytes(b"\x89PNG\r\n\x1a\n" + size + chunk(b"IDAT"))


def entities(body):
    return text(lambda: f'<!DOCTYPE a [<!ENTITY e "{"x" * 1900}"><!ATTLIST b c CDATA "{"x" * 10**6}">]><a {body}</a>')


PAST_A_LIMIT = {
    "line.csv": (MANIFEST, endless, "characters a line"),
    "swelling.xlsx": (MANIFEST, swelling_workbook, "unpacks to over the limit"),
    "rows.xlsx": (MANIFEST, far_row, "1,048,576 rows"),
    "huge.png": ("index", huge_picture, "178,000,000 pixels"),
    "long.rq": ("query", endless, "67,108,864 characters"),
    "long.ttl": (OWL, endless, "67,108,864 characters"),
    "long.owl": (OWL, endless_xml, "64 MB"),
    "line.nq": ("load", endless, "line of more than 32 MB"),
    "swelling.nq.gz": ("load", lambda f: f.write_bytes(gzip.compress((b"#" * 65535 + b"\n") * 16) * 4000), "500 times"),
    "deep.owl": (OWL, text(lambda: "<a >" * 10**5), "100 levels"),
    "deep.jsonld": (OWL, text(lambda: '{"a":' * 10**5), "100 levels"),
    "deep.ttl": (OWL, text(lambda: "<<( wd:Q1 a " * 10**5), "100 levels"),
    "deep.xml": ("sed import --name posts", text(lambda: "<a>" * 10**5), "limit of 16"),
    "attribute.xml": ("sed import --name posts", text(lambda: '<photo id="' + "1" * 10**7), "a tag or a comment"),
    "text.xml": ("sed import --name posts", text(lambda: "<title>" + "x" * 10**7), "a text is over the limit"),
    "tags.csv": (
        "sed import --name posts",
        text(lambda: "id,tag\n" + "\n1,".join(map(str, range(1002)))),
        "1,000 tags",
    ),
    "cell.csv": (MANIFEST, text(lambda: 'image,label\n"' + ("x" * 999 + "\n") * 2000), "field limit"),
    "urls.csv": ("dataset download --out photos", text(lambda: "url\n" + "x\n" * 5_000_001), "5,000,000 rows"),
    "extends.toml": ("sed train posts --out m --recipe", text(lambda: 'extends = "extends.toml"'), "more than 8"),
    "elements.owl": (OWL, text(lambda: "<a >" + "<b/>" * 2_000_001), "2,000,000 XML elements"),
    "entities.owl": (OWL, entities('d="' + ("&e;" + " " * 30) * 10**6 + '">'), "may expand past"),
    "defaults.owl": (OWL, entities(">" + "<b/>" * 10**4), "may expand past"),
    "types.json": (EXPLORER, ontology(list, range(100_001)), "limit of 100,000"),
    "levels.json": (EXPLORER, chain(201, 1), "200 levels"),
    "pairs.json": (EXPLORER, chain(199, 5100), "pairs of a leaf and an ancestor"),
    "brackets.rq": ("query", text(lambda: "ASK " + "{" * 10**5), "50 levels"),
    "sum.rq": ("query", text(lambda: "ASK { FILTER (1" + "+1" * 10**5 + ") }"), "terms and operators"),
    "negation.rq": ("query", text(lambda: "ASK { FILTER (" + "!" * 10**5 + "1) }"), "terms and operators"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused(store, name):
    command, make, message = PAST_A_LIMIT[name]
    make(Path(name))
    try:
        outcome = run([*command.split(), name], CAP)
    finally:
        Path(name).unlink()
    assert message in outcome.err
    assert outcome.code == (0 if command == "index" else 1)  # One bad photo does not end a run.


@pytest.mark.parametrize(
    "condition",
    [
        "!" * (MAX_QUERY_TOKENS - 10) + "1",
        "1" + "+1" * (MAX_QUERY_TOKENS // 2 - 10),
        "STR(" * (MAX_QUERY_NESTING - 2) + "1" + ")" * (MAX_QUERY_NESTING - 2),
    ],
    ids=["negation", "sum", "calls"],
)
def test_a_query_just_within_the_limits_runs(store, condition):
    assert run(["query", f"ASK {{ FILTER ({condition}) }}"], CAP).code == 0


def test_subgraph_vectors_that_would_fill_the_memory_are_refused():
    leaves = tuple(Node(id=str(key), iri="", leaf=True) for key in range(10_001))
    with pytest.raises(ViseError, match="limit of 100,000,000"):
        _ = Hierarchy("flat", leaves).subgraphs
