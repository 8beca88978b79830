import select
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
import rdflib
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from SPARQLWrapper import JSON, POST, SPARQLWrapper

from tests.web.conftest import running
from vise_kg.files.drafts import is_held
from vise_kg.files.locations import packaged
from vise_kg.kg.store import Store

FLOOD = rdflib.URIRef("http://www.wikidata.org/entity/Q8068")
LEAVES = "SELECT ?id { ?type vk:leaf true ; vk:id ?id } ORDER BY ?id"
ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l . ?m ?o ?p }"


def ask(server, sparql, **parameters):
    headers = {"content-type": "application/sparql-query"}
    return server.client.post("/sparql", content=sparql, headers=headers, params=parameters)


def values(reply):
    return [term["value"] for row in reply.raise_for_status().json()["results"]["bindings"] for term in row.values()]


def test_sparqlwrapper_queries_it(server):
    wrapper = SPARQLWrapper(f"{server.url}/sparql")
    wrapper.setCredentials("anyone", server.token)
    wrapper.setQuery(LEAVES)
    assert len(wrapper.queryAndConvert().getElementsByTagName("result")) == 5
    wrapper.setQuery("DESCRIBE wd:Q8068")
    assert (FLOOD, rdflib.RDFS.label, rdflib.Literal("flood", "en")) in wrapper.queryAndConvert()
    wrapper.setMethod(POST)
    wrapper.setReturnFormat(JSON)
    wrapper.setQuery('ASK { ?photo vk:path "flood-0.jpg" }')
    assert wrapper.queryAndConvert()["boolean"] is True


@pytest.mark.parametrize("method", ["GET", "POST", "POST_FORM"])
def test_rdflib_queries_it(server, method):
    store = SPARQLStore(f"{server.url}/sparql", auth=("anyone", server.token), method=method)
    assert {str(label) for label in rdflib.Graph(store).objects(FLOOD, rdflib.RDFS.label)} == {"flood", "Hochwasser"}
    assert len(rdflib.Graph(store).query(LEAVES)) == 5
    bundled = rdflib.Graph(store, identifier="urn:vise-kg:ontology:events")
    assert len(bundled.query(LEAVES)) > 100


def test_from_chooses_a_graph_of_the_store(server):
    assert len(values(ask(server, LEAVES.replace("{", "FROM <urn:vise-kg:ontology:events> {")))) > 100
    assert len(values(ask(server, LEAVES + " # from"))) == 5


def test_formats_follow_the_accept_header(server):
    def reply(accept):
        return server.client.get("/sparql", params={"query": LEAVES}, headers={"accept": accept})

    assert reply("application/sparql-results+xml;q=0.5, text/csv").text.split()[:2] == ["id", "Q2736"]
    assert reply("image/png").status_code == 406


def test_every_example_runs(server):
    examples = server.client.get("/api/examples").json()["examples"]
    assert len(examples) == len(list((packaged("sparql") / "web").glob("example-*")))
    assert all(ask(server, text).is_success for text in examples.values())
    assert values(ask(server, examples["Photos of natural disasters, by year"])) == ["3"]


@pytest.mark.parametrize(
    "template",
    [
        "SELECT * {{ SERVICE <{}> {{ ?s ?p ?o }} }}",
        "ASK {{ service silent <{}> {{ ?s ?p ?o }} }}",
        "ASK {{ BIND(<{}> AS ?service)SERVICE?service{{}} }}",
        "PREFIX : <{}> ASK {{ SERVICE:x {{}} }}",
        "PREFIX : <{}> ASK {{ FILTER(1<2)SERVICE:x#>\n{{}} }}",
        "ASK {{ \\u0053ERVICE <{}> {{}} }}",
        "ASK {{ FILTER EXISTS {{ SERVICE <{}> {{}} }} }}",
        "LOAD <{}>",
    ],
)
def test_a_query_cannot_make_a_request(server, template):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        reply = ask(server, template.format(f"http://127.0.0.1:{listener.getsockname()[1]}/"))
        assert reply.status_code == 400
        assert select.select([listener], [], [], 0) == ([], [], [])


def test_the_word_service_is_allowed_as_text(server):
    sparql = 'SELECT ?service { BIND("church SERVICE <x> {}" AS ?service) FILTER(vk:power(2, 2) = 4) } # service'
    assert values(ask(server, sparql)) == ["church SERVICE <x> {}"]


def test_it_is_read_only(server):
    update = {"content-type": "application/sparql-update"}
    assert server.client.post("/sparql", data={"update": "CLEAR ALL"}).status_code == 403
    assert server.client.post("/sparql", content="CLEAR ALL", headers=update).status_code == 403
    assert ask(server, "CLEAR ALL").status_code == 400
    assert len(values(ask(server, LEAVES))) == 5


def test_queries_past_a_limit_fail_and_the_server_goes_on(server):
    assert ask(server, "#" * (2 << 20)).status_code == 413
    assert ask(server, "ASK " + "{" * 200_000).status_code in (400, 503)
    huge = f'SELECT * {{ ?a ?b ?c . ?d ?e ?f BIND("{"x" * 100_000}" AS ?text) }}'
    assert "Add a LIMIT" in ask(server, huge).json()["detail"]
    with running(server.store, query_seconds=0.5) as impatient:
        assert "stopped at the limit of 0.5 s" in ask(impatient, ENDLESS).json()["detail"]
    assert len(values(ask(server, LEAVES))) == 5


def test_twenty_clients_at_once_get_their_own_answers(server, pictures):
    labels = {"flood": "flood", "storm": "cyclone/tornado", "tennis": "tennis"}

    def client(number):
        name = sorted(pictures)[number % len(pictures)]
        prediction = server.client.post("/api/predict", content=pictures[name].read_bytes()).json()
        assert prediction["leaves"][0]["label"] == labels[name.partition("-")[0]]
        assert values(ask(server, f"SELECT (COUNT(*) * {number} AS ?n) {{ ?t vk:leaf true }}")) == [str(5 * number)]
        assert (
            len(server.client.get("/api/photos", params={"limit": 1 + number % 4}).json()["photos"]) == 1 + number % 4
        )

    with ThreadPoolExecutor(20) as clients:
        list(clients.map(client, range(20)))


def test_serving_leaves_the_store_free_for_writers(server):
    assert ask(server, LEAVES).is_success and server.client.get("/api/photos").is_success
    assert not any(map(is_held, (server.store / "readers").iterdir()))
    before = server.client.get("/api/generation").json()
    with Store(server.store).write(wait=0):
        assert len(values(ask(server, LEAVES))) == 5
    assert server.client.get("/api/generation").json() != before
