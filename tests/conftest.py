"""Fixtures that all tests share."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from PIL import Image, ImageDraw

import vise_kg
from vise_kg.cli.main import main
from vise_kg.files.hub import pretrained_folder
from vise_kg.models.pretrained import SIGLIP
from vise_kg.ontology.storage import save_ontology
from vise_kg.sources.data import EventType, OntologyData, header

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"
SMALL_ONTOLOGY = [
    EventType("Q1190554", labels={"en": "occurrence"}),
    EventType("Q349", ["Q1190554"], labels={"en": "sport", "de": "Sport"}),
    EventType("Q2426135", ["Q349"], labels={"en": "racket sport"}),
    EventType("Q847", ["Q2426135"], True, {"en": "tennis", "de": "Tennis"}),
    EventType("Q7291", ["Q2426135"], True, {"en": "badminton"}),
    EventType("Q2736", ["Q349"], True, {"en": "association football", "de": "Fußball"}, {"en": ["soccer"]}),
    EventType("Q3839081", ["Q1190554"], labels={"en": "disaster"}),
    EventType("Q8065", ["Q3839081"], labels={"en": "natural disaster"}),
    EventType("Q8068", ["Q8065"], True, {"en": "flood", "de": "Hochwasser"}),
    EventType("Q79602/Q8081", ["Q8065"], True, {"en": "cyclone/tornado"}),
]


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VISE_KG_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("VISE_KG_STORE", raising=False)
        yield


@pytest.fixture(autouse=True)
def empty_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def shared():
    """The folder of real reference data beside the checkout."""
    if not (SHARED / "data").is_dir():
        pytest.skip("the reference data is not in ../shared")
    return SHARED


def ontology_data(types):
    about = header(title="test", source="tests", licence="Apache-2.0", description="An ontology for tests.")
    return OntologyData(about + [triple for event_type in types for triple in event_type.triples()])


@pytest.fixture
def store(tmp_path):
    """The default store of the working folder, with the ontology `small`."""
    path = tmp_path / "vise-kg.store"
    save_ontology(ontology_data(SMALL_ONTOLOGY), "small", store=path)
    return path


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capfd):
    """Run the command in this process."""

    def run(*arguments):
        capfd.readouterr()
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        return Outcome(code, *capfd.readouterr())

    return run


RESNET18 = "timm/resnet18.a1_in1k"
COLOURS = {"tennis": "lime", "badminton": "yellow", "soccer": "red", "flood": "blue", "cyclone": "white"}


def served(name):
    """The folder of a model that not every mirror of the hub has."""
    try:
        return pretrained_folder(name)
    except vise_kg.ViseError:
        pytest.skip(f"{name} is not served")


@pytest.fixture(scope="session")
def siglip(private_cache):
    return served(SIGLIP)


def draw_photo(path, kind, seed):
    """A picture that any backbone tells from the other kinds: shapes of one colour and form on a noisy ground."""
    random = np.random.default_rng([seed, list(COLOURS).index(kind)])
    image = Image.fromarray(random.integers(0, 90, (6, 8, 3), np.uint8)).resize((160, 120), Image.Resampling.BICUBIC)
    for x, y in random.integers(10, 110, (6, 2)).tolist():
        ImageDraw.Draw(image).regular_polygon((x + 20, y, 22), 3 + list(COLOURS).index(kind), fill=COLOURS[kind])
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path)


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    """Class folders for the leaves of `small`, under train (6 each), val (2) and test (2). Do not change them."""
    root = tmp_path_factory.mktemp("photos")
    for kind in COLOURS:
        for seed, split in enumerate(["train"] * 6 + ["val"] * 2 + ["test"] * 2):
            draw_photo(root / split / kind / f"{seed}.jpg", kind, seed)
    return root


@pytest.fixture(scope="session")
def model(tmp_path_factory, photos, private_cache):
    """A ResNet-18 model for `small`, trained on `photos`. Do not change it."""
    root = tmp_path_factory.mktemp("trained")
    save_ontology(ontology_data(SMALL_ONTOLOGY), "small", store=root / "store")
    settings = {"backbone.name": RESNET18, "frozen.steps": 60, "frozen.lr": 0.01, "frozen.weight_decay": 0}
    vise_kg.train(photos, root / "model", settings=settings, store=root / "store")
    return root / "model"
