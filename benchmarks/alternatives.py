"""What a user would write instead of a command, where the reference data has no baseline. Each runs `apart`."""

import csv
import json
import time
from collections import defaultdict
from pathlib import Path

LEAF_COUNTS = """PREFIX vk: <urn:vise-kg:vocab#> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
SELECT ?type (COUNT(?leaf) AS ?leaves) { ?leaf vk:leaf true ; rdfs:subClassOf* ?type } GROUP BY ?type"""


def rdflib_query(file: str, sparql: str) -> None:
    import rdflib

    print(len(rdflib.Graph().parse(file).query(sparql)))


def rdflib_convert(file: str, out: str) -> None:
    import rdflib

    rdflib.Graph().parse(file).serialize(out, format="xml")


def rdflib_diff(old: str, new: str) -> None:
    import rdflib

    print(len(rdflib.Graph().parse(old) ^ rdflib.Graph().parse(new)))


def pyshacl_check(file: str, shapes: str) -> None:
    import pyshacl

    print(pyshacl.validate(file, shacl_graph=shapes)[0])


def download_one_by_one(manifest: str) -> None:
    """It keeps connections open and checks nothing, which is the best that one by one can do."""
    import httpx

    Path("plain").mkdir()
    with httpx.Client(trust_env=False) as client:
        for row in map(json.loads, Path(manifest).read_text(encoding="utf-8").splitlines()):
            Path("plain", row["image_path"]).write_bytes(client.get(row["image_url"]).content)


def tfidf_svm(labels_file: str, tags_file: str, folds: int) -> None:
    """The usual scikit-learn pipeline for tags, with the grid of vise-kg's linear SVM."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.model_selection import GridSearchCV, cross_val_score
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    labels, tags = dict(read_pairs(labels_file)), defaultdict(list)
    for post, tag in read_pairs(tags_file):
        tags[post].append(tag)
    svm = GridSearchCV(LinearSVC(class_weight="balanced"), {"C": [0.1, 0.3, 1.0]}, scoring="f1_macro")
    pipeline = make_pipeline(TfidfVectorizer(max_features=10_000), svm)
    print(cross_val_score(pipeline, [" ".join(tags[post]) for post in labels], list(labels.values()), cv=folds))


def read_pairs(file: str | Path) -> list[list[str]]:
    """The rows of one of SED's tables, without its header."""
    with Path(file).open(encoding="utf-8", newline="") as stream:
        return list(csv.reader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))[1:]


def training_step(batch: int, steps: int) -> None:
    """Print the seconds for a step of a plain fp32 loop over all of ResNet-50, after one to warm up."""
    import torch
    from torchvision.models import resnet50

    network, images, times = resnet50(num_classes=409), torch.rand(batch, 3, 224, 224), []
    optimiser = torch.optim.SGD(network.parameters(), 0.01, momentum=0.9)
    for _ in range(steps + 1):
        network(images).sigmoid().mean().backward()
        optimiser.step()
        optimiser.zero_grad()
        times.append(time.perf_counter())
    print((times[-1] - times[0]) / steps)
