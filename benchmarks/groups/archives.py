"""Indexing photos, and what can then be done with them."""

import datetime
from pathlib import Path

from bench import Bench
from harness import Call, apart
from inputs import counted, events, few_photos, import_ontology, model, photos_in, sample

DISASTER = "natural disaster"
SEARCHES = {
    "natural disasters": Call("find", DISASTER, limit=50),
    "the root": Call("find", "Q1190554", limit=50),
    "sport at a confidence of 0.9": Call("find", "Q349", confidence=0.9, limit=50),
    "natural disasters on one day": Call("find", DISASTER, start="2015-07-14", end="2015-07-14", limit=50),
    "natural disasters in one month": Call("find", DISASTER, start="2015-07", end="2015-07", limit=50),
    "natural disasters in one year": Call("find", DISASTER, start="2015", end="2015", limit=50),
    "sport from the last month on": Call("find", "Q349", start="2024-12", limit=50),
}


def archive(bench: Bench) -> None:
    few = few_photos(bench)
    bench.time(Call("index", few, model=model(bench)), f"{counted(few)}, empty cache", cold=True)
    _use_index(bench, few)

    def remove_sidecars() -> None:
        for sidecar in few.rglob("*.xmp"):
            sidecar.unlink()

    bench.time(Call("keywords"), f"{counted(few)}, as sidecars", before=remove_sidecars)
    remove_sidecars()
    bench.time(Call("prune", [few.name], whole=True), counted(few))


def tenfold_photos(bench: Bench) -> None:
    """The photos repeat under other names, and their features are in the cache."""
    trained, cached = model(bench), photos_in(events(bench) / "train")
    tenfold = sample(bench, "tenfold", cached, bench.size(40_800, 20))
    size = counted(tenfold)
    bench.time(Call("index", tenfold, model=trained), f"{size}, cached features", long=True)
    _use_index(bench, tenfold, long=True)
    bench.time(Call("keywords", csv="keywords.csv"), f"{size}, as a table", long=True)
    bench.time(Call("prune", [tenfold.name], whole=True), size, long=True)
    bench.time(Call("dataset stats", tenfold), size, long=True)


def million_photos(bench: Bench) -> None:
    count = bench.size(1_000_000, 200)
    bench.run(import_ontology())
    bench.run(apart(add_synthetic_photos, count))
    for wanted, call in SEARCHES.items():
        bench.time(call, f"{count:,} photos, for {wanted}", runs=3)


def _use_index(bench: Bench, folder: Path, *, long: bool = False) -> None:
    size = counted(folder)
    bench.time(Call("index", folder), f"{size}, none changed", long=long)
    bench.time(Call("find", "Q349", limit=50), size)
    bench.time(Call("collections"), size)
    bench.time(Call("correct", photos_in(folder)[0], types=["flood"]), f"1 of {size}")
    bench.time(Call("export-corrections", "corrections.csv"), f"1 of {size}")


def add_synthetic_photos(count: int) -> None:
    """Photos of 25 years, whose leaves are equally common, and of which the model is mostly sure."""
    import numpy as np

    import vise_kg
    from vise_kg.archive.records import PHOTO, Collection, Photo
    from vise_kg.archive.tags import Tagger
    from vise_kg.ontology.storage import write_collections
    from vise_kg.scoring.decoding import softmax

    random, hierarchy = np.random.default_rng(0), vise_kg.load_hierarchy()
    tagger, collection = Tagger("synthetic", "0", hierarchy), Collection("synthetic", Path.cwd())
    logits = random.normal(size=(min(count, 20_000), len(hierarchy.leaves))).astype(np.float32)
    true_leaves = random.integers(len(hierarchy.leaves), size=len(logits))
    logits[np.arange(len(logits)), true_leaves] += random.normal(9, 2.5, len(logits))
    answers = [tagger.tags(row) for row in softmax(logits) @ hierarchy.subgraphs]

    def quads():
        yield from collection.quads()
        tagged = {}
        for number, days in enumerate(random.integers(25 * 365, size=count).tolist()):
            day, content = str(datetime.date(2000, 1, 1) + datetime.timedelta(days)), random.bytes(16).hex()
            photo = Photo(PHOTO + content[:20], collection, f"{day}/{number}.jpg", content, f"{number}-0", day)
            tagged[photo.iri] = answers[number % len(answers)]
            yield from photo.quads()
        yield from tagger.quads(tagged)

    with write_collections() as database:
        database.bulk_extend(quads())
