"""`dataset filter` and the plots say that the disk is full, and leave what was there."""

from pathlib import Path

import pytest

import vise_kg
from tests.conftest import RESNET18, draw_photo
from tests.dataset.files import contents, read_rows
from tests.faults import full_disk
from vise_kg.sed.plot import plot_confusion

SCORES = {"confusion": [[2, 1], [0, 3]], "classes": [{"class": "a"}, {"class": "b"}], "type_f1": 0.8, "posts": 6}
PLOTS = {
    "sizes": lambda file: vise_kg.dataset.stats("data", plot=file),
    "confusion": lambda file: plot_confusion(SCORES, file),
}


def test_the_filter_keeps_the_earlier_manifest():
    def run():
        vise_kg.dataset.filter("data", "verified", "out/kept.jsonl", backbone=RESNET18, replace=True)

    for seed, folder in enumerate(["verified", "data", "data"]):
        draw_photo(Path(f"{folder}/flood/{seed}.jpg"), "flood", seed)
    run()
    before = contents("out")
    with pytest.raises(vise_kg.ViseError, match=r"Cannot write .*kept\.jsonl"), full_disk(80):
        run()
    draw_photo(Path("data/flood/new.jpg"), "flood", 7301)
    with pytest.raises(vise_kg.ViseError, match=r"cache .* Make room"), full_disk(4000):
        run()
    assert contents("out") == before
    run()
    assert len(read_rows("out/kept.jsonl")) == 3


@pytest.mark.parametrize(("kind", "suffix"), [("sizes", "png"), ("sizes", "svg"), ("confusion", "pdf")])
def test_a_plot_is_whole_or_as_it_was(kind, suffix):
    draw_photo(Path("data/flood/0.jpg"), "flood", 0)
    file = Path(f"out/plot.{suffix}")
    PLOTS[kind](file)
    before = contents("out")
    for room in (0, file.stat().st_size // 2):
        with pytest.raises(vise_kg.ViseError, match=r"Cannot write .*plot"), full_disk(room):
            PLOTS[kind](file)
        assert contents("out") == before
