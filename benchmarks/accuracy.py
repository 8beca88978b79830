"""Accuracy on the reference photos: python benchmarks/accuracy.py [--split val] [JOB…]

The first run encodes about 5,000 photos with SigLIP 2, which takes a quarter of an hour on two cores.
The jobs `finetuned` and `controls` run only when they are named.
"""

import argparse
import json
import random
import tempfile
from pathlib import Path

import numpy as np
from harness import SHARED

import vise_kg
from vise_kg.inference.features import cached_features

DATA = SHARED / "data"
EVENTS = DATA / "events"
ROWS = {
    split: list(map(json.loads, (EVENTS / f"{split}.jsonl").read_text().splitlines()))
    for split in ("train", "val", "test")
}
LEAVES = sorted({row["leaf_wd_id"] for row in ROWS["train"]})


class Jobs:
    def __init__(self, folder: Path, split: str) -> None:
        self.folder, self.split, self.store = folder, split, folder / "store"
        for name in ("vise-o", "wider"):
            vise_kg.build_ontology("vise", DATA / f"ontologies/{name}.json", store=self.store)

    def manifest(self, name: str, rows: dict[str, list[dict]]) -> Path:
        lines = [f"{EVENTS / row['image_path']}\t{row['leaf_wd_id']}\t{split}" for split in rows for row in rows[split]]
        (self.folder / f"{name}.tsv").write_text("\n".join(["image\tlabel\tsplit", *lines]))
        return self.folder / f"{name}.tsv"

    def train(self, data: Path, recipe: str, **settings: object) -> Path:
        out = self.folder / "model"
        vise_kg.train(data, out, ontology="vise-o", recipe=recipe, settings=settings, store=self.store, replace=True)
        return out

    def score(self, name: str, data: Path = EVENTS, **options: object) -> None:
        options = {"split": self.split} | options
        result = vise_kg.evaluate(data, duplicates=False, store=self.store, **options)
        keys = ("top1", "top5", "jsc", "calibration_error", "answers_right", "answers_leaf", "answers_none")
        print(name, *(f"{key} {100 * result[key]:.1f}" for key in keys), sep="\t", flush=True)

    def no_event(self, name: str, photos: list[Path], **options: object) -> None:
        classifier = vise_kg.load_classifier(store=self.store, **options)
        scores = classifier.scorer.score(cached_features(photos, classifier.encoder).vectors)
        print(name, f"null {100 * np.mean(scores.event < 0.5):.1f} of {len(photos)}", sep="\t", flush=True)

    def everyday(self) -> list[Path]:
        rows = map(json.loads, (DATA / "sed2013/paired.jsonl").read_text(encoding="utf-8").splitlines())
        part = "wider/test" if self.split == "test" else "wider/train"
        return sorted(
            {DATA / "sed2013" / row["image"] for row in rows if row["label"] == "non_event" and part in row["image"]}
        )

    def zero_shot(self) -> None:
        for ontology in ("vise-o", "events"):
            self.score(f"zero-shot, {ontology}", ontology=ontology)
            self.no_event(f"zero-shot, {ontology}, everyday photos", self.everyday(), ontology=ontology)
        self.score("zero-shot, vise-o, fp32", ontology="vise-o", precision="fp32")
        self.score("zero-shot, wider", DATA / "wider", ontology="wider", split=self.split.replace("val", "train"))
        vise_kg.build_ontology("subset", "vise-o", root="natural disaster", name="disasters", store=self.store)
        for branch in ("Q349", "Q8065"):
            below = {node.id for node in vise_kg.load_hierarchy("vise-o", store=self.store).descendants(branch)}
            photos = [EVENTS / row["image_path"] for row in ROWS[self.split] if row["leaf_wd_id"] in below]
            self.no_event(f"zero-shot, natural disasters only, photos under {branch}", photos, ontology="disasters")

    def trained(self) -> None:
        for recipe in ("default", "accurate"):
            model = self.train(EVENTS, recipe)
            self.score(recipe, model=model)
            self.score(f"{recipe}, confidence 0.95", model=model, confidence=0.95)
            self.score(f"{recipe}, fp32", model=model, precision="fp32")
            self.no_event(f"{recipe}, everyday photos", self.everyday(), model=model)

    def finetuned(self) -> None:
        self.score("finetune", model=self.train(EVENTS, "finetune"))

    def controls(self) -> None:
        for backbone in ("timm/resnet50.a1_in1k", "timm/resnet50_clip.openai"):
            self.score(f"default on {backbone}", model=self.train(EVENTS, "default", **{"backbone.name": backbone}))

    def five_photos(self) -> None:
        for seed in range(3):
            classes: dict[str, list[dict]] = {}
            for row in random.Random(seed).sample(ROWS["train"], len(ROWS["train"])):
                classes.setdefault(row["leaf_wd_id"], []).append(row)
            few = self.manifest("five", {"train": [row for rows in classes.values() for row in rows[:5]]})
            self.score(f"accurate, five photos a class, draw {seed}", model=self.train(few, "accurate"))

    def each_withheld(self) -> None:
        """Every leaf loses its photos once, about ten at a time. One draw of ten has too few photos to be sure of."""
        leaves = random.Random(0).sample(LEAVES, len(LEAVES))
        right = {"zero-shot": 0.0, "accurate": 0.0}
        for draw in range(6):
            seen, unseen = self.without(set(leaves[draw::6]))
            for name, model in zip(right, (None, self.train(seen, "accurate")), strict=True):
                result = vise_kg.evaluate(
                    unseen, model=model, ontology="vise-o", split=self.split, duplicates=False, store=self.store
                )
                right[name] += result["top1"] * result["images"]
        for name, count in right.items():
            print(f"each leaf withheld once: {name}", f"top1 {100 * count / len(ROWS[self.split]):.1f}", sep="\t")

    def without(self, leaves: set[str]) -> tuple[Path, Path]:
        """The manifests of the other leaves' photos to train on, and of these leaves' photos to score."""
        kept = {split: [row for row in ROWS[split] if row["leaf_wd_id"] not in leaves] for split in ("train", "val")}
        scored = {self.split: [row for row in ROWS[self.split] if row["leaf_wd_id"] in leaves]}
        return self.manifest("seen", kept), self.manifest("unseen", scored)

    def withheld(self) -> None:
        seen, unseen = self.without(set(random.Random(0).sample(LEAVES, 10)))
        self.score("withheld leaves: zero-shot", unseen, ontology="vise-o")
        self.score("withheld leaves: accurate", unseen, model=self.train(seen, "accurate"))
        for recipe in ("gcn", "gcn-identity", "default"):
            self.score(
                f"withheld leaves: {recipe}", unseen, model=self.train(seen, recipe, **{"backbone.precision": "int8"})
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=["zero_shot", "trained", "five_photos", "withheld", "each_withheld"])
    parser.add_argument("--split", choices=("val", "test"), default="test")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        jobs = Jobs(Path(scratch), arguments.split)
        for job in arguments.jobs:
            getattr(jobs, job)()
