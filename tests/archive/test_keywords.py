import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from tests.archive.conftest import found
from tests.conftest import SMALL_ONTOLOGY, ontology_data
from vise_kg import ViseError, build_ontology
from vise_kg.archive.corrections import correct, export_corrections
from vise_kg.archive.index import index
from vise_kg.archive.keywords import keyword_table
from vise_kg.archive.wording import Wording, sensitive_types
from vise_kg.archive.xmp import FLAT, Packet
from vise_kg.images.labelled import read_photos
from vise_kg.ontology.nodes import load_hierarchy
from vise_kg.ontology.storage import save_ontology
from vise_kg.sources.data import EventType

FLOOD = "vise-kg|disaster|natural disaster|flood"


def write(*paths, confidence=0.5, **options):
    rows = keyword_table(paths, confidence=confidence, **options).records()
    return {Path(row["image"]).name: row["action"] for row in rows}


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def flat(sidecar):
    return Packet(sidecar.read_bytes()).values(FLAT)


def test_exiftool_reads_merged_sidecars_and_undo_restores_them(indexed, exiftool):
    own = indexed / "flood-0.xmp"
    exiftool("-XMP-dc:Subject=Anna", "-XMP-dc:Subject=flood", "-XMP:Rating=4", "-XMP:Title=Ahr & Co", own)
    before = contents(indexed)
    planned = write(dry_run=True)
    assert contents(indexed) == before
    assert write() == planned
    assert (planned["flood-0.jpg"], planned["flood-1.jpg"]) == ("updated", "created")

    merged, new = json.loads(exiftool("-json", "-struct", "-validate", "-XMP:all", own, indexed / "flood-1.jpg.xmp"))
    assert (merged["Rating"], merged["Title"], merged["Validate"], new["Validate"]) == (4, "Ahr & Co", "OK", "OK")
    assert merged["Subject"] == ["Anna", "flood", "disaster", "natural disaster"]
    assert (merged["HierarchicalSubject"], new["HierarchicalSubject"]) == (["Anna", "flood", FLOOD], [FLOOD])
    assert new["AboutCvTerm"] == [{"CvTermId": "http://www.wikidata.org/entity/Q8068", "CvTermName": "flood"}]
    assert set(write().values()) == {"unchanged"}
    assert write(undo=True)["flood-1.jpg"] == "deleted"
    assert contents(indexed) == before


def test_undo_spares_what_another_program_wrote_since(indexed, exiftool):
    write()
    sidecar = indexed / "flood-0.jpg.xmp"
    exiftool("-overwrite_original", "-XMP:Rating=5", sidecar)
    assert write()["flood-0.jpg"] == "unchanged"
    exiftool("-overwrite_original", "-XMP-dc:Subject+=Anna", sidecar)
    write(undo=True)
    (tags,) = json.loads(exiftool("-json", "-XMP:all", "--XMPToolkit", sidecar))
    assert tags == {"SourceFile": sidecar.as_posix(), "Subject": "Anna", "Rating": 5}


def test_exiftool_applies_the_table_and_keeps_the_photos_own_keywords(folder, model, exiftool):
    photo = (folder / "flood-0.jpg").rename(folder / "Köln, 1.jpg")
    Path("arguments").write_text("-IPTC:Keywords=Müller, Anna\n", encoding="utf-8")
    exiftool("-overwrite_original", "-@", "arguments", photo)
    index(folder, model=model)
    before = contents(folder)
    assert set(write(csv="keywords.csv").values()) == {"listed"}
    assert contents(folder) == before

    exiftool("-csv+=keywords.csv", "-sep", ";;", "-r", folder.as_posix())
    (tags,) = json.loads(exiftool("-json", photo))
    assert tags["Subject"] == ["disaster", "natural disaster", "flood", "Müller, Anna"]
    assert (tags["HierarchicalSubject"], tags["Keywords"]) == ([FLOOD, "Müller, Anna"], "Müller, Anna")
    assert index(folder, model=model)["photos"] == 4
    assert set(write(csv="again.csv").values()) == {"unchanged"}


def test_a_correction_replaces_or_removes_earlier_keywords(indexed):
    write()
    correct(indexed / "flood-0.jpg", "tennis")
    correct(indexed / "flood-1.jpg", no_event=True)
    actions = write(lang="de")
    assert (actions["flood-0.jpg"], actions["flood-1.jpg"]) == ("updated", "deleted")
    assert flat(indexed / "flood-0.jpg.xmp") == ["Sport", "racket sport", "Tennis"]
    correct(indexed / "flood-1.jpg", clear=True)
    assert found("flood") == ["flood-1.jpg"]


def test_house_terms_go_to_the_nearest_listed_type(indexed):
    Path("terms.csv").write_text("Event type;Keyword\ndisaster;News|Unglück\ntornado;\n", encoding="utf-8")
    rows = list(keyword_table(confidence=0.5, terms="terms.csv", root="Haus").records())
    assert [(Path(row["image"]).name, row["keywords"]) for row in rows] == [
        ("flood-0.jpg", "Haus|News|Unglück"),
        ("flood-1.jpg", "Haus|News|Unglück"),
    ]
    Path("terms.csv").write_text("node,term\nflood,a\ntenis,b\n")
    with pytest.raises(ViseError, match=r"terms\.csv, line 3.*Did you mean 'tennis'"):
        write(terms="terms.csv")
    Path("terms.csv").write_text("node,term\nflood,=1+1\n")
    assert set(write(terms="terms.csv", csv="out.csv").values()) == {"failed"}


def test_a_sensitive_type_is_written_only_once_confirmed(folder, model):
    # The ontology marks nothing, but the bundled one says that a protest is sensitive.
    protest = EventType("Q273120", ["Q1190554"], labels={"en": "protest"})
    tennis = EventType("Q847", ["Q2426135", "Q273120"], True, {"en": "tennis"})
    types = [node for node in SMALL_ONTOLOGY if node.id != "Q847"] + [protest, tennis]
    save_ontology(ontology_data(types), "small", replace=True)
    index(folder, model=model)
    assert write(folder / "tennis-0.jpg") == write(folder / "tennis-0.jpg", csv="a.csv") == {"tennis-0.jpg": "held"}
    assert not list(folder.glob("*.xmp"))
    correct(folder / "tennis-0.jpg", "tennis")
    assert write(folder / "tennis-0.jpg") == {"tennis-0.jpg": "created"}


def test_the_published_ontology_borrows_its_sensitive_types_and_keyword_levels(shared):
    build_ontology("vise", shared / "data/ontologies/vise-o.json", name="vise-o")
    hierarchy = load_hierarchy()
    wording = Wording(hierarchy, root="vise-kg", lang="en", terms=None)
    assert "natural disaster" in wording.keywords([hierarchy.find("flood")]).flat
    sensitive = sensitive_types(hierarchy)
    assert {"Q2223653", "Q10737", "Q51404"} <= sensitive
    assert not {"Q8068", "Q847", "Q1190554"} & sensitive


def test_a_shared_short_name_is_never_written(indexed):
    shutil.copy(indexed / "tennis-0.jpg", indexed / "flood-0.png")
    actions = write(naming="short")
    assert (actions["flood-0.jpg"], actions["flood-1.jpg"]) == ("failed", "created")
    assert "flood" in flat(indexed / "flood-1.xmp")
    assert not (indexed / "flood-0.xmp").exists()


def test_a_bad_sidecar_or_a_changed_photo_is_named_and_left_alone(cli, indexed):
    (indexed / "flood-0.jpg.xmp").write_text("<unfinished")
    shutil.copy(indexed / "tennis-0.jpg", indexed / "flood-1.jpg")
    outcome = cli("keywords", "--confidence", 0.5)
    assert outcome.code == 1
    assert "flood-0.jpg.xmp was left alone" in outcome.err
    assert "changed since it was indexed" in outcome.err
    assert (indexed / "flood-0.jpg.xmp").read_text() == "<unfinished"
    assert sorted(file.name for file in indexed.glob("*.xmp")) == [
        "flood-0.jpg.xmp",
        "storm-0.jpg.xmp",
        "tennis-0.jpg.xmp",
    ]


def test_a_table_cannot_overwrite_a_photo(indexed):
    with pytest.raises(ViseError, match=r"does not end in \.csv"):
        write(csv=indexed / "flood-0.jpg")


@pytest.mark.parametrize("name", ["fixes.csv", "fixes.jsonl"])
def test_exported_corrections_are_training_data(indexed, name):
    correct(indexed / "flood-0.jpg", ["tennis", "tornado"])
    correct(indexed / "flood-1.jpg", "sport")
    assert export_corrections(name) == 1
    assert [(path, sorted(labels)) for path, labels in read_photos(name)] == [
        (indexed / "flood-0.jpg", ["Q79602/Q8081", "Q847"])
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="quotes for a POSIX shell")
def test_the_printed_command_keeps_a_folders_name_as_text(folder, model, cli):
    odd = folder.rename(folder.with_name('Ann\'s "$HOME"'))
    index(odd, model=model)
    command = cli("keywords", "--csv", "my keywords.csv").err.partition("run: ")[2].splitlines()[0]
    assert shlex.split(command) == ["exiftool", "-csv+=my keywords.csv", "-sep", ";;", "-r", str(odd)]


def test_commands_say_what_came_of_them(indexed, cli):
    assert "No photo fits 'badminton'" in cli("find", "badminton").err
    assert "is a folder" in cli("correct", indexed, "--type", "flood").err
    assert "Saved 1 correction" in cli("correct", indexed / "flood-0.jpg", "--type", "flood").err
    assert "no labels in 'german'" in cli("keywords", "--dry-run", "--lang", "german").err
    assert "no labels" not in cli("keywords", "--dry-run", "--lang", "de").err
