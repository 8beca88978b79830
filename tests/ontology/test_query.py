import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pyoxigraph as ox
import pytest
import rdflib

import vise_kg
from tests.conftest import ontology_data
from vise_kg.files.drafts import is_held
from vise_kg.kg.queries import View
from vise_kg.ontology.storage import save_ontology, write_collections
from vise_kg.sources.data import EventType

LEAVES = "SELECT ?id ?n { ?type vk:leaf true ; vk:id ?id ; vk:leafCount ?n } ORDER BY ?id"
ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l . ?m ?o ?p }"
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


def test_each_form_of_query_has_its_python_type(store):
    assert vise_kg.query(LEAVES).iloc[0].tolist() == ["Q2736", 1]
    assert vise_kg.query("ASK { wd:Q847 rdfs:subClassOf+ wd:Q349 }") is True
    assert len(vise_kg.query("CONSTRUCT WHERE { ?type vk:leaf ?leaf }")) == 5
    tennis = rdflib.URIRef("http://www.wikidata.org/entity/Q847")
    fact = (tennis, rdflib.RDFS.label, rdflib.Literal("tennis", lang="en"))
    assert fact in vise_kg.query("DESCRIBE wd:Q847")
    assert fact in vise_kg.graph()


def test_a_query_sees_one_ontology_unless_all_are_asked_for(store, cli):
    save_ontology(ontology_data([EventType("Q1", leaf=True)]), "second")
    assert "several ontologies: second, small" in cli("query", LEAVES).err
    assert len(vise_kg.query(LEAVES, ontology="second")) == 1
    assert len(vise_kg.query("SELECT ?t { GRAPH ?g { ?t vk:leaf true } }", ontology="second")) == 1
    assert len(cli("query", LEAVES, "--all-graphs", "--format", "json").json) == 6


def test_a_query_says_which_ontology_it_sees(store, cli):
    assert "the ontology small" in cli("query", "ASK {}").err


def test_bound_text_stays_text():
    text = '" } DROP ALL # \\'
    rows = View(ox.Store()).run("SELECT ?text { FILTER (isLiteral(?text)) }", {"text": text})
    assert [row["text"].value for row in rows] == [text]


def test_from_chooses_the_graphs_but_the_word_alone_does_not(store):
    save_ontology(ontology_data([EventType("Q1", leaf=True)]), "second")
    named = "SELECT ?t from <urn:vise-kg:ontology:second> { ?t vk:leaf true }"
    assert len(vise_kg.query(named, ontology="small")) == 1
    mentioned = "SELECT ?from { ?from vk:leaf true FILTER (?from NOT IN ('from', <urn:from>, vk:from)) } # from"
    assert len(vise_kg.query(mentioned, ontology="small")) == 5


def test_brackets_in_text_and_long_lists_of_values_are_within_the_limits(store):
    values = " ".join(f"(wd:Q{number} '((')" for number in range(1, 5000))
    assert len(vise_kg.query(f"SELECT * {{ VALUES (?t ?text) {{ {values} }} ?t vk:leaf true }}")) == 2


def test_a_query_file_may_come_from_windows(store, cli, tmp_path):
    (tmp_path / "leaves.rq").write_bytes(b"\xef\xbb\xbf# leaves\r\n" + LEAVES.encode())
    assert cli("query", "leaves.rq", "--format", "csv").out.splitlines()[:2] == ["id,n", "Q2736,1"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["query", "SELECT ?x { ?x"], "not a valid SELECT"),
        (["query", "DELETE WHERE { ?s ?p ?o }"], "not a valid SELECT"),
        (["query", "."], "is a folder"),
        (["query", "x" * 300], "does not exist"),
        (["query", "ASK { ?s ?p 'caf\udce9' }"], "not UTF-8"),
        (["query", "absent.rq"], "absent.rq does not exist"),
        (["query", LEAVES, "--store", "typo"], "no store at typo"),
        (["query", LEAVES, "--timeout", "0"], "--timeout must be above 0"),
        (["query", "SELECT ?x { ?x", "--timeout", "60"], "not a valid SELECT"),
        (["nodes", "smal"], "Did you mean 'small'"),
    ],
)
def test_mistakes_get_a_short_message(store, cli, arguments, message):
    outcome = cli(*arguments)
    assert outcome.code == 1
    assert message in outcome.err
    assert len(outcome.err) < 400


def test_replacing_an_ontology_must_be_asked_for(store):
    other = ontology_data([EventType("Q1", leaf=True)])
    with pytest.raises(vise_kg.ViseError, match="--replace"):
        save_ontology(other, "small")
    assert len(vise_kg.nodes()) == 10
    save_ontology(other, "small", replace=True)
    assert vise_kg.nodes().node.tolist() == ["Q1"]


def test_the_copy_of_the_bundled_ontology_does_not_change_the_default(store):
    with write_collections():
        pass
    assert vise_kg.load_hierarchy().name == "small"
    assert vise_kg.load_hierarchy("events") == vise_kg.load_hierarchy("events", store="none")


def test_a_query_file_may_have_a_fence_and_a_name_that_reads_like_a_query(store):
    Path("select leaves.rq").write_text(f"```sparql\n{LEAVES}\n```\n")
    assert len(vise_kg.query("select leaves.rq")) == 5


def test_a_query_is_stopped_at_its_timeout_and_the_next_one_runs(store, cli):
    with pytest.raises(vise_kg.ViseError, match=r"stopped at the limit of 0\.1 s"):
        vise_kg.query(ENDLESS, timeout=0.1)
    assert len(vise_kg.query(LEAVES, timeout=60)) == 5
    stopped = cli("query", ENDLESS, "--timeout", "0.1")
    assert (stopped.code, stopped.out) == (1, "")


def test_a_result_from_another_process_is_the_same(store, cli):
    odd = r"""'a\tb\n"' 'é'@fr 1.50 1e0 -0 true '' 'x'^^xsd:integer '2024-01-31'^^xsd:date UNDEF wd:Q1 UNDEF"""
    for sparql in (
        f"SELECT ?x {{ VALUES ?x {{ {odd} }} }}",
        "SELECT * {}",
        "SELECT ?true { FILTER (false) }",
        "ASK {}",
    ):
        arguments = ["query", sparql, "--format", "json"]
        assert cli(*arguments, "--timeout", "60").json == cli(*arguments).json
    for form in ("table", "csv"):
        arguments = ["query", "DESCRIBE wd:Q847", "--format", form]
        assert cli(*arguments, "--timeout", "60").out == cli(*arguments).out != ""


def test_a_query_follows_the_working_folder_and_the_environment(store, monkeypatch):
    assert len(vise_kg.query(LEAVES)) == 5
    Path("empty").mkdir()
    monkeypatch.chdir("empty")
    assert len(vise_kg.query(LEAVES)) > 100  # The bundled ontology
    monkeypatch.setenv("VISE_KG_STORE", str(store))
    assert len(vise_kg.query(LEAVES)) == 5


def wait_for_readers(store, count):
    """A query holds a lease on the store for as long as its process lives. The pauses only spare the processor."""
    for _ in range(1200):
        if sum(map(is_held, (store / "readers").glob("*"))) == count:
            return
        time.sleep(0.05)
    pytest.fail(f"The store never had {count} readers.")


@posix
@pytest.mark.parametrize(
    ("program", "stop", "said"),
    [
        ("exit(main(['query', QUERY]))", "SIGINT", ""),
        ("exit(main(['query', QUERY, '--timeout', '600']))", "SIGINT", "Interrupted"),
        ("try: vise_kg.query(QUERY)\nexcept KeyboardInterrupt: exit(f'Then {vise_kg.query(ASK)}')", "SIGINT", "True"),
        ("vise_kg.query(QUERY)", "SIGKILL", ""),
    ],
    ids=["command", "command with a limit", "python", "python killed"],
)
def test_a_runaway_query_ends_with_ctrl_c_or_its_caller(store, program, stop, said):
    setup = "import signal, vise_kg; from vise_kg.cli.main import main; "
    setup += f"signal.signal(signal.SIGINT, signal.default_int_handler); QUERY, ASK = {ENDLESS!r}, 'ASK {{}}'"
    with subprocess.Popen([sys.executable, "-c", f"{setup}\n{program}"], stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_for_readers(store, 1)
            time.sleep(0.2)  # Let it get into Oxigraph.
            os.kill(process.pid, getattr(signal, stop))
            errors = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert process.returncode != 0 and said in errors and "Traceback" not in errors
    wait_for_readers(store, 0)


def test_graph_commands_import_nothing_heavy(store):
    script = (
        "import sys; from vise_kg.cli.main import main; main(['nodes']); main(['query', 'ASK {}']); "
        "assert not {'torch', 'pandas', 'sklearn', 'rdflib', 'openvino', 'polars'} & sys.modules.keys()"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0
