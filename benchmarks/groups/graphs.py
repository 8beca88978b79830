"""The commands that need no model."""

import re
import sys
from pathlib import Path

import alternatives
from bench import Bench
from harness import HERE, SHARED, Call, JobError, apart
from inputs import ONTOLOGIES, import_ontology, reference

LABELS = "SELECT ?type ?label { ?type rdfs:subClassOf* wd:Q349 ; rdfs:label ?label }"
OCCURRENCE = "Q1190554"


def ontologies(bench: Bench) -> None:
    for name, size in list(ONTOLOGIES.items())[: bench.size(2, 1)]:
        bench.clear()
        turtle = bench.input(f"{name}.ttl", lambda file, name=name: _export(bench, name, file))
        counting = {"rdflib, only counting leaves": apart(alternatives.rdflib_query, turtle, alternatives.LEAF_COUNTS)}
        bench.time(import_ontology(name), f"{size}, with all derived facts", against=counting, runs=3)
        bench.time(Call("nodes"), size, against=counting)
        bench.time(Call("query", LABELS), size, against={"rdflib": apart(alternatives.rdflib_query, turtle, LABELS)})
        bench.time(Call("cookbook", "subtypes", "Q349"), size)
        bench.time(Call("tree"), size)
        shacl = apart(alternatives.pyshacl_check, turtle, HERE.parent / "kg/shapes.ttl")
        bench.time(Call("check"), size, against={"pySHACL, only the shapes": shacl})
        converting = apart(alternatives.rdflib_convert, turtle, "plain.owl")
        bench.time(Call("export", name, "types.owl"), size, against={"rdflib": converting})
        comparing = apart(alternatives.rdflib_diff, turtle, "types.owl")
        bench.time(Call("diff", name, "types.owl"), size, against={"rdflib": comparing})
        bench.time(Call("curate", name, "decisions.tsv"), f"{size}, up to the first question")
        bench.time(Call("build-ontology", source="owl", from_="types.owl"), f"{size} in OWL")
        bench.time(Call("load", turtle, name="mine"), f"{size} in Turtle")
        bench.time(Call("remove", "types"), size)


def events(bench: Bench) -> None:
    for count in [1000] if bench.smoke else [10_000, 100_000]:
        bench.clear()
        size = _build(bench, count)
        bench.time(Call("list"), size)
        bench.time(Call("cookbook", "events", OCCURRENCE, "2000", "2000"), f"{size}, for those of one year")
        bench.time(Call("export", "eventkg", "events.ttl", events=True), size, long=count > 10_000)
        bench.time(Call("dump", "all.nq.gz"), size)
        bench.time(Call("restore", "all.nq.gz", store="restored"), size)


def million_events(bench: Bench) -> None:
    _build(bench, bench.size(1_000_000, 1000))


def _export(bench: Bench, name: str, file: Path) -> None:
    bench.run(import_ontology(name))
    bench.run(Call("export", name, file))
    bench.clear()


def _build(bench: Bench, count: int) -> str:
    """Time a build from synthetic dumps, check its count of events, and return how its input is described."""

    def make_dumps(folder: Path) -> None:
        made = bench.run([sys.executable, SHARED / "tools/make_eventkg.py", folder, "--events", count])
        (folder / "expected.txt").write_text(made.output)

    dumps, size = bench.input(f"dumps-{count}", make_dumps), f"{count:,} events"
    build = Call("build-ontology", source="eventkg", eventkg=dumps / "eventkg", wikidata=dumps / "truthy.nt")
    baseline = {"Oxigraph, loading and counting": reference("build", dumps)}
    timing = bench.time(build, f"{size}, empty cache", against=baseline, cold=True, long=count > 100_000)
    expected = int((dumps / "expected.txt").read_text())
    if not timing or not re.search(rf"^eventkg +{expected} ", timing.output, re.MULTILINE):
        raise JobError(f"The build should have {expected} events.")
    return size
