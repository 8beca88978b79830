"""Social media posts."""

import json
import os
import time
from itertools import cycle, islice
from pathlib import Path

import alternatives
from bench import Bench
from harness import Call, apart
from inputs import DATA

SED = DATA / "sed2013"
TABLES = {"labels.tsv": "sed2013_task2_dataset_train_gs.csv", "tags.tsv": "sed2013_task2_dataset_train_tags.csv"}
SED_POSTS, INSTAGRAM_SIDE = 27_754, 612
SWEEP = 'rows = [{ features = ["tfidf(1000)"] }, { features = ["tfidf(10000)"] }]'


def posts(bench: Bench) -> None:
    _, size = _import(bench, bench.size(SED_POSTS // 10, 300))
    bench.time(Call("sed train", "posts", out="model", recipe="light"), f"{size}, recipe `light`")
    bench.time(Call("sed predict", "posts", model="model"), f"{size}, recipe `light`")
    bench.time(Call("sed evaluate", "posts", model="model"), f"{size}, a saved model")
    (bench.work / "sweep.toml").write_text(SWEEP)
    bench.time(Call("sed sweep", "posts", ["sweep.toml"], folds=2), f"{size}, 2 rows of TF-IDF, 2 folds")

    files, size = _import(bench, bench.size(SED_POSTS, 400))
    bench.time(Call("sed predict", "posts", model="model"), f"{size}, recipe `light`", long=True)
    baseline = {"scikit-learn": apart(alternatives.tfidf_svm, *files, 2)}
    (bench.work / "tfidf.toml").write_text('features = ["tfidf(10000)"]\nclassifier = "linear"')
    evaluation = Call("sed evaluate", "posts", recipe="tfidf.toml", folds=2)
    bench.time(evaluation, f"{size}, TF-IDF, 2 folds", against=baseline, long=True)


def tenfold_posts(bench: Bench) -> None:
    bench.run(Call("sed import", _files(bench, bench.size(SED_POSTS // 10, 300)), name="few"))
    bench.run(Call("sed train", "few", out="model", recipe="light"))
    _, size = _import(bench, bench.size(10 * SED_POSTS, 400))
    bench.time(Call("sed predict", "posts", model="model"), f"{size}, recipe `light`", long=True)


def sed2013(bench: Bench) -> None:
    count, photos = bench.size(SED_POSTS, 300), bench.size(180, 2)
    bench.run(Call("sed import", _files(bench, count), name="posts"))
    size = f"{count:,} posts"
    bench.time(Call("sed train", "posts", out="model"), f"{size}, empty cache", cold=True, long=True)
    for recipe in ("default", "paper-text"):
        evaluation = Call("sed evaluate", "posts", recipe=recipe, folds=bench.size(5, 2))
        bench.time(evaluation, f"{size}, recipe `{recipe}`, empty cache", cold=True, long=True)
    for job, on, process in (
        ("Training `paper-multimodal`", f"{size}, with synthetic visual features", apart(train_multimodal)),
        ("GIST(4×4) and VLAD(32)", f"The mean of {photos} photos", apart(describe_photos, photos)),
    ):
        (timing,) = bench.probe(process) or [None]
        bench.add(bench.row(job, on, timing))


def _import(bench: Bench, count: int) -> tuple[list[Path], str]:
    files, size = _files(bench, count), f"{count:,} posts"
    bench.time(Call("sed import", files, name="posts", replace=True), size, long=count > SED_POSTS)
    return files, size


def _files(bench: Bench, count: int) -> list[Path]:
    folder = bench.input(f"posts-{count}", lambda draft: bench.run(apart(write_posts, draft, count)))
    return [folder / name for name in TABLES]


def write_posts(folder: str, count: int) -> None:
    """The labels and tags of `count` posts: an even choice of SED's, or else repeats under other IDs."""
    tables = {name: alternatives.read_pairs(SED / file) for name, file in TABLES.items()}
    real = [post for post, _ in tables["labels.tsv"]]
    chosen = list(islice(cycle(real[:: max(1, len(real) // count)]), count))
    Path(folder).mkdir()
    for (name, rows), column in zip(tables.items(), ("event_type", "tag"), strict=True):
        values: dict[str, list[str]] = {}
        for post, value in rows:
            values.setdefault(post, []).append(value)
        with Path(folder, name).open("w", encoding="utf-8") as file:
            file.write(f"document_id\t{column}\n")
            for number, post in enumerate(chosen):
                file.writelines(f"{number}_{post.partition('_')[2]}\t{value}\n" for value in values.get(post, ()))


def describe_photos(count: int) -> None:
    """Print the time for a real photo, enlarged to the size of SED's. The codebook, a fixed cost, is learnt first."""
    import pandas as pd

    from vise_kg import sed
    from vise_kg.images.loader import load_image

    os.environ["VISE_KG_CACHE"] = "empty-cache"
    lines = (SED / "paired.jsonl").read_text(encoding="utf-8").splitlines()[: 20 + count]
    for number, line in enumerate(lines):
        picture = load_image(SED / json.loads(line)["image"]).resize((INSTAGRAM_SIDE, INSTAGRAM_SIDE))
        picture.save(f"{number}.jpg", quality=90)
    table = pd.DataFrame({"photo": [f"{number}.jpg" for number in range(len(lines))]})
    vlad, begun = sed.Vlad(32).fit(table[:20]), time.perf_counter()
    sed.Gist(4).fit_transform(table[20:])
    vlad.transform(table[20:])
    print((time.perf_counter() - begun) / count)


def train_multimodal() -> None:
    """Print the time for the paper's best system, grid search included, with real text and synthetic photos."""
    import numpy as np
    from sklearn.preprocessing import normalize

    from vise_kg import sed
    from vise_kg.sed.estimators import Transformer

    class Synthetic(Transformer):
        """Each class has its own mean in a few of 40 latent directions, under plenty of noise."""

        def __init__(self, width):
            self.width = width

        def fit_transform(self, X, y):
            random = np.random.default_rng(self.width)
            latent = 0.3 * random.standard_normal((y.max() + 1, 40))[y] + random.standard_normal((len(y), 40))
            vectors = latent.astype(np.float32) @ random.standard_normal((40, self.width), np.float32)
            return normalize(vectors + 8 * random.standard_normal(vectors.shape, np.float32))

    begun, table = time.perf_counter(), sed.load_posts("posts")
    labels, system = table.pop("label"), sed.read_recipe("paper-multimodal").estimator()
    system.features[1:3] = Synthetic(32 * 128), Synthetic(170)
    system.fit(table, labels)
    print(time.perf_counter() - begun)
