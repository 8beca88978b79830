import os
import shutil
import sys
from pathlib import Path

import pytest
from PIL import Image

from tests.archive.conftest import fill_folder, found, nonzero
from tests.conftest import SMALL_ONTOLOGY, ontology_data
from vise_kg import ViseError, query
from vise_kg.archive import index as indexing
from vise_kg.archive.collections import collections, prune
from vise_kg.archive.corrections import correct
from vise_kg.archive.index import index
from vise_kg.archive.tagging import Tagging
from vise_kg.inference.classifier import load_classifier
from vise_kg.kg.store import Store
from vise_kg.ontology.storage import save_ontology, write_collections
from vise_kg.sources.data import EventType

DISASTERS = ["flood-0.jpg", "flood-1.jpg", "storm-0.jpg"]


def test_find_gives_the_photos_of_all_types_below(cli, folder, model):
    assert nonzero(cli("index", "pics", "--model", model, "--format", "json").json) == {
        "photos": 4,
        "new": 4,
        "tagged": 4,
    }
    rows = cli("find", "natural disaster", "--lang", "de", "--format", "json").json
    assert {Path(row["image"]).name: row["node"] for row in rows} == dict(
        zip(DISASTERS, ["Q8068", "Q8068", "Q79602/Q8081"], strict=True)
    )
    assert "Hochwasser" in {row["label"] for row in rows}
    assert cli("find", "disaster", "--limit", 1, "--offset", 1, "--lang", "de", "--format", "json").json == rows[1:2]


def test_tags_are_annotations_with_the_model_as_provenance(indexed, model):
    rows = query("""SELECT ?path ?model { ?tag oa:hasBody wd:Q847 ; oa:hasTarget/vk:path ?path ; vk:probability ?p ;
                    prov:wasAttributedTo/rdfs:label ?model FILTER(?p > 0.5) }""")
    assert rows.to_numpy().tolist() == [["tennis-0.jpg", model.name]]


def test_an_unchanged_folder_writes_nothing_and_loads_no_network(folder, model, monkeypatch):
    (folder / "page.jpg").write_text("<html>")
    whole = (folder / "flood-0.jpg").read_bytes()
    (folder / "cut.jpg").write_bytes(whole[: len(whole) // 2])
    assert nonzero(index(folder, model=model)) == {"photos": 4, "new": 4, "tagged": 4, "unreadable": 2}
    generation = Store().generation()
    monkeypatch.delattr(type(load_classifier(model).encoder), "encode")
    assert nonzero(index()) == {"photos": 4, "unreadable": 2}
    assert Store().generation() == generation


def test_a_correction_follows_its_photo_through_a_chain_of_renames(indexed, model, pictures):
    correct(indexed / "flood-0.jpg", "badminton")
    (indexed / "sub").mkdir()
    (indexed / "storm-0.jpg").rename(indexed / "sub/storm.jpg")
    (indexed / "flood-0.jpg").rename(indexed / "storm-0.jpg")
    shutil.copy(pictures["tennis-1.jpg"], indexed / "flood-0.jpg")
    assert nonzero(index(indexed, model=model)) == {"photos": 5, "moved": 2, "new": 1, "tagged": 1}
    assert found("badminton") == ["storm-0.jpg"]
    assert found("disaster") == ["flood-1.jpg", "storm.jpg"]


def test_a_copy_is_a_photo_of_its_own(indexed, model):
    shutil.copy(indexed / "flood-0.jpg", indexed / "a-copy.jpg")
    os.utime(indexed / "flood-0.jpg", (0, 0))
    assert nonzero(index(indexed, model=model)) == {"photos": 5, "new": 1, "tagged": 1}


def test_a_correction_outlives_an_edit_but_does_not_pass_to_another_picture(indexed, model, pictures):
    correct([indexed / "flood-0.jpg", indexed / "flood-1.jpg"], "badminton")
    with (indexed / "flood-0.jpg").open("ab") as file:
        file.write(b"metadata")
    shutil.copy(pictures["tennis-1.jpg"], indexed / "flood-1.jpg")
    shutil.copy(pictures["tennis-2.jpg"], indexed / "storm-0.jpg")
    assert nonzero(index(model=model)) == {"photos": 4, "changed": 2, "new": 1, "missing": 1, "tagged": 3}
    assert found("badminton") == ["flood-0.jpg"]
    assert found("tennis") == ["flood-1.jpg", "storm-0.jpg", "tennis-0.jpg"]
    assert found("disaster") == []
    assert prune() == 1


def test_a_missing_photo_is_marked_until_it_is_pruned(indexed, model):
    correct(indexed / "flood-0.jpg", "badminton")
    away = (indexed / "flood-0.jpg").rename("away.jpg")
    assert index(model=model)["missing"] == 1
    assert (found("badminton"), found("badminton", missing=True)) == ([], ["flood-0.jpg"])
    away.rename(indexed / "flood-0.jpg")
    assert prune() == 0
    index(model=model)
    assert found("badminton") == ["flood-0.jpg"]

    (indexed / "flood-0.jpg").unlink()
    index(model=model)
    assert prune("pics") == 1
    assert found("badminton", missing=True) == []
    assert not query("ASK { ?annotation oa:hasTarget ?photo FILTER NOT EXISTS { ?photo vk:path ?path } }")


@pytest.mark.parametrize("leaves_mount_point", [False, True])
def test_an_unmounted_folder_loses_nothing(cli, indexed, model, leaves_mount_point):
    generation = Store().generation()
    indexed.rename("elsewhere")
    if leaves_mount_point:
        indexed.mkdir()
    outcome = cli("index", "pics", "--model", model, "--format", "json")
    assert nonzero(outcome.json) == {"offline": 4}
    assert "mounted" in outcome.err
    assert prune() == 0
    with pytest.raises(ViseError, match="nothing was pruned"):
        prune("pics")
    assert Store().generation() == generation
    assert found("disaster") == DISASTERS
    assert prune("pics", whole=True) == 4
    assert not query("ASK { ?tag oa:hasTarget ?photo }")


def test_pruning_a_whole_collection_spares_the_others(indexed, model, pictures):
    index(fill_folder(indexed.with_name("other"), pictures), model=model)
    correct([indexed / "flood-0.jpg", "other/flood-1.jpg"], "badminton")
    assert prune("pics", whole=True) == 4
    assert (found("badminton"), found("tennis")) == (["flood-1.jpg"], ["tennis-0.jpg"])
    assert not query("ASK { ?tag oa:hasTarget ?photo FILTER NOT EXISTS { ?photo vk:path ?path } }")
    assert prune("other", whole=True) == 4
    assert not query("ASK { ?tag oa:hasTarget | vk:taggedBy | vk:modelFingerprint ?anything }")


def test_pruning_everything_spares_what_is_indexed_meanwhile(indexed, model, pictures, monkeypatch):
    def after_another_run(*arguments, **options):
        index(fill_folder(indexed.with_name("other"), pictures), model=model)
        return write_collections(*arguments, **options)

    monkeypatch.setattr("vise_kg.archive.collections.write_collections", after_another_run)
    with pytest.raises(ViseError, match="meanwhile"):
        prune("pics", whole=True)
    assert found("tennis") == ["tennis-0.jpg"] * 2


def test_a_remounted_folder_is_recognised(indexed, model):
    correct(indexed / "flood-0.jpg", "badminton")
    moved = indexed.rename(indexed.with_name("drive"))
    assert nonzero(index(moved, model=model)) == {"photos": 4}
    assert collections().to_numpy().tolist() == [["pics", str(moved), True, 4, 0]]
    assert found("badminton") == ["flood-0.jpg"]


def test_a_root_moves_on_request_only_to_its_own_photos(indexed, model, pictures):
    copy = shutil.copytree(indexed, indexed.with_name("copy"))
    other = indexed.with_name("other")
    other.mkdir()
    shutil.copy(pictures["tennis-1.jpg"], other / "flood-0.jpg")
    with pytest.raises(ViseError, match="holds other photos"):
        index(other, model=model, name="pics")
    assert nonzero(index(copy, model=model, name="pics")) == {"photos": 4}
    assert list(collections()["root"]) == [str(copy)]


def test_a_backup_does_not_take_the_photos_of_an_unmounted_drive(indexed, model):
    backup = indexed.with_name("backup")
    backup.mkdir()
    shutil.copy(indexed / "flood-0.jpg", backup / "renamed.jpg")
    shutil.rmtree(indexed)
    assert index(backup, model=model)["new"] == 1
    assert list(collections()["photos"]) == [1, 4]


def test_folders_inside_each_other_index_each_photo_once(folder, model, pictures):
    inner = fill_folder(folder / "inner", pictures)
    index(inner, model=model)
    assert nonzero(index([folder, inner, folder / "flood-0.jpg"], model=model)) == {"photos": 8, "new": 4, "tagged": 4}
    (inner / "flood-0.jpg").rename(folder / "moved.jpg")
    assert nonzero(index(folder / "moved.jpg", model=model)) == {"photos": 1, "moved": 1}
    assert found("flood", collection="inner") == ["flood-1.jpg"]


def test_a_stopped_run_goes_on_and_holds_no_lock_while_it_classifies(folder, model, monkeypatch):
    monkeypatch.setattr(indexing, "PHOTOS_IN_A_BATCH", 2)
    monkeypatch.setattr(indexing, "SECONDS_BETWEEN_COMMITS", 0)
    tags = Tagging.tags

    def stop_at_the_storm(self, present, absent):
        with Store().write(wait=0):
            pass
        if any("storm" in photo.path for photo in present):
            raise KeyboardInterrupt
        return tags(self, present, absent)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Tagging, "tags", stop_at_the_storm)
        index(folder, model=model)
    assert found("disaster") == DISASTERS[:2]
    assert nonzero(index(folder, model=model)) == {"photos": 4, "new": 2, "tagged": 2}


def test_a_changed_ontology_re_tags_without_the_photos(indexed, model, caplog):
    correct(indexed / "tennis-0.jpg", "badminton")
    shutil.rmtree(indexed)
    without_floods = [node for node in SMALL_ONTOLOGY if node.id != "Q8068"] + [EventType("Q7944", ["Q8065"], True)]
    save_ontology(ontology_data(without_floods), "small", replace=True)
    assert nonzero(index(model=model)) == {"offline": 4, "tagged": 4}
    assert found("natural disaster") == DISASTERS
    assert found("badminton") == ["tennis-0.jpg"]
    assert len(query("SELECT * { ?tagger a prov:SoftwareAgent }")) == 1


def test_a_model_brings_its_ontology_to_a_new_store(folder, model):
    index(folder, model=model, store="new")
    assert found("natural disaster", store="new") == DISASTERS


def test_a_model_that_has_gone_is_not_silently_replaced_by_zero_shot(folder, model):
    index(folder, model=shutil.copytree(model, "copy"))
    shutil.rmtree("copy")
    with pytest.raises(ViseError, match="Give a --model"):
        index()


def test_heic_and_odd_names_are_indexed(folder, model):
    import pillow_heif

    pillow_heif.from_pillow(Image.open(folder / "flood-0.jpg")).save(folder / "phone.heic", quality=95)
    names = ["Köln 100%.jpg", *(['"a\\b\n.jpg', os.fsdecode(b"K\xf6ln.jpg")] if sys.platform == "linux" else [])]
    for name in names:
        shutil.copy(folder / "flood-0.jpg", folder / name)
    index(folder, model=model)
    assert found("flood") == sorted(["flood-0.jpg", "flood-1.jpg", "phone.heic", *names])
    assert nonzero(index(folder, model=model)) == {"photos": 5 + len(names)}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["index", "pics/typo"], "does not exist"),
        (["index", "empty"], "no photos in"),
        (["index", "pics", "--name", "other"], "already belongs"),
        (["find", "flod"], "Did you mean 'flood'"),
        (["find", "flood", "--confidence", "0.01"], "from 0.1 to 1"),
        (["find", "flood", "--from", "2022", "--to", "2021"], "Swap"),
        (["find", "flood", "--ontology", "events"], "tagged with small"),
        (["find", "flood", "--store", "typo"], "no store at typo"),
        (["correct", "pics/typo.jpg", "--no-event"], "not an indexed photo"),
        (["export-corrections", "a.csv"], "No photo is confirmed"),
    ],
)
def test_mistakes_get_a_message_and_change_nothing(cli, indexed, arguments, message):
    Path("empty").mkdir()
    generation = Store().generation()
    outcome = cli(*arguments)
    assert (outcome.code, Store().generation()) == (1, generation)
    assert message in outcome.err
