import json
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch

import vise_kg
from vise_kg.inference.compiled.graphs import ov
from vise_kg.models.portable import PortableModel
from vise_kg.scoring.scorer import Scorer
from vise_kg.scoring.text_head import Prompts, TextHead
from vise_kg.training.example_fitting import fit_example_head


def test_one_file_goes_from_pixels_to_the_same_probabilities(model, photos, cli):
    assert cli("export-model", model, "model.onnx").code == 0
    classifier = vise_kg.load_classifier(model, precision="fp32")
    files = [photos / f"test/{kind}/8.jpg" for kind in ("tennis", "flood", "soccer")]
    expected = classifier.scorer.score(np.stack(list(classifier.encoder.encode(files))))
    network = ov.Core().compile_model("model.onnx", "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    found = network(np.stack([classifier.about.preprocessing.pixels(file) for file in files]))
    for name, values in zip(("leaves", "nodes", "event_score"), expected, strict=True):
        assert found[name] == pytest.approx(values, abs=1e-3)
    metadata = {entry.key: json.loads(entry.value) for entry in onnx.load("model.onnx").metadata_props}
    assert metadata["leaves"][found["leaves"][1].argmax()] == ["Q8068", "flood"]
    assert b"site-packages" not in Path("model.onnx").read_bytes()


@pytest.mark.parametrize("trained", [0, 3, 5])
def test_heads_of_texts_and_examples_score_the_same_in_torch(store, trained):
    random = np.random.default_rng(0)

    def normal(*shape):
        return random.normal(0, 0.05, shape).astype(np.float32)

    leaves, everyday, others = (Prompts.of([normal(n, 8) for n in sizes], 8) for sizes in ([1, 3, 2, 1, 4], [1, 1], []))
    hierarchy, head = vise_kg.load_hierarchy(), TextHead(leaves, everyday, others, normal(5, 8), normal(5))
    if trained:
        labels = [(leaf.id,) for leaf in hierarchy.leaves[-trained:]] * 4
        head = fit_example_head(head, hierarchy, labels, normal(len(labels), 8))
    scorer = Scorer(hierarchy, head, frozenset(), 9)
    features = normal(6, 8)
    found = PortableModel(torch.nn.Identity(), scorer)(torch.from_numpy(features))
    for tensor, values in zip(found, scorer.score(features), strict=True):
        assert tensor.numpy() == pytest.approx(values, abs=1e-4)
