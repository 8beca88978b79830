import json
import math
from datetime import date
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import vise_kg
from tests.conftest import SMALL_ONTOLOGY, ontology_data
from tests.dataset.files import contents, read_rows
from tests.dataset.wikimedia import Wikimedia
from tests.faults import full_disk
from vise_kg.dataset.journal import open_journal
from vise_kg.dataset.network.client import Policy, open_client
from vise_kg.dataset.network.tasks import run_to_end
from vise_kg.dataset.planning import Quotas, event_quotas
from vise_kg.dataset.subjects import Event
from vise_kg.dataset.wikimedia.api import Services
from vise_kg.dataset.wikimedia.items import Items
from vise_kg.kg.terms import iri, type_iri
from vise_kg.ontology.storage import save_ontology
from vise_kg.sources.data import OntologyData

YEAR = date.today().year
FLOOD, TENNIS, STORM = "Q8068", "Q847", "Q79602/Q8081"
# ID, name, types, year, stored title, views a day
EVENTS = [
    ("Q101", "Recent flood", [FLOOD], YEAR, "Recent flood", 150),
    ("Q102", "Flood 2/3: AND -storm", [FLOOD, STORM], YEAR - 100, None, 120),
    ("Q103", "Ancient flood", [FLOOD], -3000, "Ancient flood", 50000),
    ("Q104", "Undated flood", [FLOOD], None, "Undated flood", 900),
    ("Q105", "Small flood", [FLOOD], YEAR, "Small flood", 99),
    ("Q106", "Unread flood", [FLOOD], YEAR, "Unread flood", None),
    ("Q107", "Never issued", [FLOOD], YEAR, None, None),
    ("Q108", "Old storm", [STORM], 1900, "Old storm", 3000),
]


def event_lines(item, name, types, year, title, _):
    values = [("rdfs:label", f'"{name}"@en'), ("rdfs:label", '"Anders"@de')]
    values += [("sem:eventType", type_iri(kind)) for kind in types]
    values += [("sem:hasBeginTimeStamp", f'"{year:04}-06-01"^^{iri("xsd:date")}')] if year else []
    values += [("vk:wikipediaTitle", f'"{title}"')] if title else []
    return "".join(f"{type_iri(item)} {iri(predicate)} {value} .\n" for predicate, value in values).encode()


def files(name, count, kind="ok"):
    return [f"{kind} {name} {number:03}" for number in range(count)]


@pytest.fixture
def world(host):
    data = OntologyData(ontology_data(SMALL_ONTOLOGY).triples, [event_lines(*event) for event in EVENTS])
    save_ontology(data, "small")
    upload = host(3)
    wiki = Wikimedia(upload.url)
    wiki.redirects, wiki.titles, wiki.never_issued = {"Q102": "Q902"}, {"Q902": "Flood 2/3?"}, {"Q107"}
    wiki.daily_views = {title or "Flood 2/3?": views for *_, title, views in EVENTS if views}
    wiki.item_categories = {FLOOD: "Floods", "Q101": "Recent", "Q8081": "Tornadoes", "Q7291": "Bad|name"}
    wiki.subcategories = {"Floods": ["Near", "Floods"], "Near": ["Floods", "Far"], "Far": ["Too far"]}
    wiki.files = {name: files(name, 4) for name in ("Floods", "Near", "Far", "Too far", "Recent", "Tornadoes")}
    wiki.files["Floods"] += ["video a", "unlicensed a"]
    failing = [f"{kind} a" for kind in ("404", "html", "endless", "drop", "429", "429-once", "drop-once")]
    wiki.results = {
        "flood": [*files("Floods", 4), *failing],
        "tennis": files("tennis", 70)[::-1],
        "cyclone": files("cyclone", 40),
        "flood 2 3 and storm": files("both", 30),
    }
    api = host(2, wiki)
    options = {f"{service}_api": f"{api.url}/{service}" for service in ("commons", "wikidata", "pageviews")}
    options |= {"requests_per_minute": 1e9, "per_leaf": 60, "per_event": 50}
    command = [word for name, value in options.items() for word in (f"--{name.replace('_', '-')}", value)]
    command = ["dataset", "gather", *command, "--format", "json", "--allow-network", "127.0.0.2"]
    return SimpleNamespace(
        wiki=wiki,
        api=api,
        upload=upload,
        options=options,
        apis_only=command,
        command=[*command, "--allow-network", "127.0.0.3"],
    )


def all_rows(folder):
    return {row["title"][5:-4]: row for path in Path(folder).glob("*.jsonl") for row in read_rows(path)}


def test_the_plan_has_each_leafs_name_and_its_popular_events(world):
    plan = vise_kg.dataset.gather(
        "out", root=["disaster"], plan_only=True, allow_network=["127.0.0.2"], **world.options
    )
    assert plan.values.tolist() == [
        ["Q79602", "leaf", "cyclone", "", STORM, 30],
        ["Q8081", "leaf", "tornado", "Tornadoes", STORM, 30],
        [FLOOD, "leaf", "flood", "Floods", FLOOD, 60],
        ["Q101", "event", "Recent flood", "Recent", FLOOD, 50],
        ["Q102", "event", "Flood 2/3: AND -storm", "", f"{STORM};{FLOOD}", 15],  # 40000 * 120 / (100 * 3120)
    ]
    assert not world.upload.requests and not any(path.startswith("/commons") for path in world.api.requests)


def test_photos_come_by_category_and_by_search_with_their_credits(cli, world, monkeypatch):
    monkeypatch.setenv("VISE_KG_CONTACT", "me@example.org")
    world.upload.latency = 0.002
    outcome = cli(*world.command, "--out", "out")
    counts = {row["label"]: (row["saved"], row["gone"], row["failed"]) for row in outcome.json}
    assert counts["flood"] == (12 + 2 + 4 + 15, 3, 2) and counts["cyclone/tornado"] == (30 + 4 + 15, 0, 0)
    assert "2 leaves have no photo" in outcome.err
    rows = all_rows("out")
    assert sorted(name for name in rows if "tennis" in name) == files("tennis", 70)[10:]
    assert not any("Too far" in name for name in rows)
    photo = rows["ok both 000"]
    assert (photo["leaf_wd_id"], photo["events"], photo["licence"]) == ([STORM, FLOOD], ["Q102"], "CC BY-SA 4.0")
    assert photo["author"].startswith("Author & co no. ") and (Path("out") / photo["image_path"]).is_file()
    tested = read_rows("out/test.jsonl")
    assert len(tested) == 6 and all(isinstance(row["leaf_wd_id"], str) for row in tested)
    assert world.upload.most_at_once <= 2 and all("(me@example.org)" in agent for agent in world.api.agents)


def test_killed_and_resumed_against_failing_services_it_ends_with_the_same_set(cli, world, run_until_killed):
    unbroken = cli(*world.command, "--out", "unbroken").json
    world.wiki.unreliable = True
    world.api.requests.clear()
    world.upload.requests.clear()
    for server, requests in ((world.api, 16), (world.api, 30), (world.upload, 60)):
        run_until_killed([*world.command, "--out", "resumed"], server, requests)
    world.api.requests.clear()
    assert cli(*world.command, "--out", "resumed").json == unbroken
    assert contents("resumed") == contents("unbroken") and not world.api.requests


def test_after_a_full_disk_at_any_stage_it_ends_with_the_same_set(world):
    def gather(out):
        return vise_kg.dataset.gather(out, root="flood", allow_network=["127.0.0.2", "127.0.0.3"], **world.options)

    unbroken, reached = gather("unbroken"), set()
    for room in (100, 30_000, 110_000, 200_000):
        world.api.requests.clear()
        world.upload.requests.clear()
        with pytest.raises(vise_kg.ViseError, match="Cannot write"), full_disk(room):
            gather(f"room-{room}")
        reached.add((bool(world.api.requests), bool(world.upload.requests)))
        assert gather(f"room-{room}").equals(unbroken)
        assert contents(f"room-{room}") == contents("unbroken")
    assert reached == {(False, False), (True, False), (True, True)}


def test_a_service_that_stays_down_stops_the_run(cli, world):
    world.api.respond = lambda request: request.reply(b"<html>")
    outcome = cli(*world.command, "--out", "out")
    assert outcome.code == 1 and f"No answer from {world.api.url}/wikidata" in outcome.err and not contents("out")


def test_photo_addresses_from_commons_are_guarded(cli, world):
    assert "not a public address" in cli(*world.apis_only, "--out", "out").err
    assert world.upload.connections == 0


def test_fewer_events_and_one_source_can_be_chosen(cli, world):
    cli(
        *world.command, "--out", "out", "--events-per-leaf", 1, "--sources", "category", "--depth", 0, "--root", "flood"
    )
    assert set(all_rows("out")) == {*files("Floods", 4), *files("Recent", 4)}
    assert sum(path.startswith("/pageviews") for path in world.api.requests) == 1


def test_wikimedias_rules_are_checked_before_any_request():
    with pytest.raises(vise_kg.ViseError, match="VISE_KG_CONTACT"):
        Services().check(Policy(contact=None, requests_per_minute=200))
    with pytest.raises(vise_kg.ViseError, match="200 requests"):
        Services().check(Policy(contact="me@example.org", requests_per_minute=201))
    with pytest.raises(vise_kg.ViseError, match="one line"):
        Policy(contact="me\r\nCookie: x")


@given(st.lists(st.tuples(st.integers(1, 9000), st.integers(1890, 2032), st.sets(st.sampled_from("AB"), min_size=1))))
def test_the_quota_query_follows_the_papers_formula(facts):
    events = [Event(f"urn:e{i}", None, year, None, None, sorted(leaves)) for i, (_, year, leaves) in enumerate(facts)]
    daily = {event.iri: views for event, (views, *_) in zip(events, facts, strict=True)}
    totals = {leaf: sum(views for views, _, leaves in facts if leaf in leaves) for leaf in "AB"}
    expected = {
        event.iri: quota
        for event, (views, year, leaves) in zip(events, facts, strict=True)
        if year > 1900 and views >= 100
        if (quota := min(1000, math.floor(40000 * views / (max(1, 2030 - year) * min(map(totals.get, leaves))))))
    }
    assert event_quotas(events, daily, 2030, Quotas(1000, 1000, 100)) == expected


def test_real_wikidata_replies_are_understood(shared, host):
    replies = shared / "data/wikidata/api-replies"

    def replay(request):
        name = "bogus" if "Q999" in request.query["ids"] else "Q6-Q42-P31"
        file = "error-maxlag-full.json" if request.is_first else f"wbgetentities-{name}.json"
        request.reply(json.dumps(json.loads((replies / file).read_bytes())).encode())

    async def look_up(ids):
        with open_journal(Path("out")) as journal:
            async with open_client(Policy(allow_network=["127.0.0.2"])) as client:
                items = Items(client, journal, host(2, replay).url)
                return await items.titles(ids), await items.categories(ids)

    found = {"Q42": "Douglas Adams", "Q6": "", "Q999": ""}
    assert run_to_end(look_up([*found, "not an ID"])) == (found, found)
