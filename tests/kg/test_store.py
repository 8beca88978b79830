import json
import subprocess
import sys

import pyoxigraph
import pytest
from pyoxigraph import NamedNode, Quad

from vise_kg import ViseError
from vise_kg.kg import store as store_module
from vise_kg.kg.store import Store


def quad(number, graph="urn:g"):
    return Quad(NamedNode(f"urn:s{number}"), NamedNode("urn:p"), NamedNode("urn:o"), NamedNode(graph))


def contents(store):
    with store.read() as database:
        return set(database)


@pytest.fixture
def filled():
    store = Store("store")
    with store.write() as database:
        database.bulk_extend([quad(1), quad(2, "urn:other")])
    return store


def test_reading_never_creates_a_store(tmp_path):
    with pytest.raises(ViseError, match="no store at typo"):
        contents(Store("typo"))
    assert not (tmp_path / "typo").exists()


def test_a_failed_write_changes_nothing(filled):
    before = contents(filled)
    with pytest.raises(KeyError), filled.write(without=[NamedNode("urn:g")]) as database:
        database.bulk_extend([quad(3)])
        raise KeyError
    assert contents(filled) == before
    assert len(list((filled.path / "generations").iterdir())) == 1


def test_a_reader_keeps_its_snapshot_while_writers_come_and_go(filled):
    with filled.read() as reader:
        for number in (3, 4):
            with filled.write() as database:
                database.add(quad(number))
                assert quad(number) not in contents(filled)
        assert len(reader) == 2
    assert len(contents(filled)) == 4
    with filled.write():
        pass
    assert len(list((filled.path / "generations").iterdir())) == 1


def test_a_second_writer_is_told_who_has_the_store(filled):
    with (
        filled.write(),
        pytest.raises(ViseError, match=r"being written by process \d+"),
        Store("store").write(wait=0.1),
    ):
        pass


@pytest.mark.parametrize("limit", [0, 100])
def test_small_and_large_graphs_are_dropped_alike(filled, monkeypatch, limit):
    monkeypatch.setattr(store_module, "_MAX_QUADS_TO_DELETE", limit)
    with filled.write(without=[NamedNode("urn:g"), NamedNode("urn:absent")]) as database:
        assert list(database.named_graphs()) == [NamedNode("urn:other")]
    assert contents(filled) == {quad(2, "urn:other")}


def test_a_killed_writer_leaves_the_store_as_it_was_and_free(filled):
    script = "import os\nfrom vise_kg.kg.store import Store\nwith Store('store').write() as d: d.clear(); os._exit(9)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    with filled.write(wait=0) as database:
        assert len(database) == 2


def test_a_folder_of_other_things_is_not_taken_over(tmp_path):
    (tmp_path / "generations/1950s").mkdir(parents=True)
    with pytest.raises(ViseError, match="not a store"), Store(tmp_path).write():
        pass
    assert (tmp_path / "generations/1950s").exists()


def test_a_newer_format_is_refused(filled):
    (filled.path / "store.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(ViseError, match="Upgrade vise-kg"):
        contents(filled)


@pytest.mark.parametrize("generation", ["0123456789abcdef", "", ".."])
def test_a_damaged_pointer_does_not_get_the_database_deleted(store, generation):
    intact = (store / "store.json").read_bytes()
    (store / "store.json").write_text(f'{{"format": 1, "generation": "{generation}"}}')
    with pytest.raises(ViseError, match="damaged"), Store(store).write():
        pass
    (store / "store.json").write_bytes(intact)
    with Store(store).read() as database:
        assert len(database)


@pytest.mark.parametrize(("unwanted", "kept"), [(1, 50), (50, 1), (50, 0)])
def test_dropping_a_graph_keeps_the_rest_whichever_is_larger(unwanted, kept):
    store, rest = Store("store"), {quad(number, "urn:other") for number in range(kept)}
    with store.write() as database:
        database.add_graph(NamedNode("urn:other"))
        database.bulk_extend([*rest, *map(quad, range(unwanted))])
    with store.write(without=[NamedNode("urn:g")]) as database:
        assert list(database.named_graphs()) == [NamedNode("urn:other")]
    assert contents(store) == rest


def test_a_draft_is_closed_before_it_is_deleted(filled, monkeypatch):
    """Otherwise its compaction fails, and holds up the end of the process for a second."""
    reopened, discard = [], store_module.discard

    def reopen_and_discard(folder):
        if folder.name.endswith("-draft"):
            reopened.append(len(pyoxigraph.Store(folder)))  # It would be refused while another handle has the lock.
        discard(folder)

    monkeypatch.setattr(store_module, "discard", reopen_and_discard)
    with filled.write() as database:
        database.add(quad(3))
    assert reopened == [3]
    with pytest.raises(ValueError, match="closed"):
        database.add(quad(4))
