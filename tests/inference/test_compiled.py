import json
from pathlib import Path

import numpy as np
import pytest
import skimage.data
import torch
import transformers

from tests.conftest import RESNET18
from vise_kg.inference.compiled.graphs import int8_graph
from vise_kg.inference.encoders import open_encoder
from vise_kg.inference.zero_shot import zero_shot_encoder
from vise_kg.models.pretrained import SIGLIP, find_pretrained
from vise_kg.scoring.outputs import unit_length

NAMES = ("rocket.jpg", "chelsea.png", "coffee.png", "astronaut.png", "motorcycle_left.png", "camera.png")
PHOTOS = [Path(skimage.data.data_dir, name) for name in NAMES]


def agreement(int8, pretrained):
    """The least cosine between the precisions, of what sets each photo apart from the others."""
    features = (np.stack(list(encoder.encode(PHOTOS))) for encoder in (int8, open_encoder(pretrained, "fp32", "cpu")))
    rounded, exact = (unit_length(part - part.mean(0)) for part in features)
    return (rounded * exact).sum(1).min()


@pytest.fixture
def other_siglip():
    """Random weights, in a shape whose patches do not fill the photo."""
    torch.manual_seed(0)
    shape = {"hidden_size": 48, "intermediate_size": 100, "num_attention_heads": 3, "num_hidden_layers": 2}
    config = transformers.SiglipConfig(
        text_config=shape | {"vocab_size": 8}, vision_config=shape | {"image_size": 60, "patch_size": 14}
    )
    transformers.SiglipModel(config).save_pretrained("other")
    preprocessing = {"size": 60, "image_mean": [0.4, 0.5, 0.6], "image_std": [0.3, 0.5, 0.7]}
    Path("other/preprocessor_config.json").write_text(json.dumps(preprocessing))
    return find_pretrained("other")


def test_another_siglip_runs_in_int8_only_on_request(other_siglip):
    assert zero_shot_encoder(other_siglip, "auto", "cpu").precision != "int8"
    assert agreement(zero_shot_encoder(other_siglip, "int8", "cpu"), other_siglip) > 0.995


def test_the_default_siglip_needs_no_calibration(siglip):
    pretrained = find_pretrained(SIGLIP)
    assert agreement(open_encoder(pretrained, "int8", "cpu", int8_graph(pretrained)), pretrained) > 0.98


def test_a_resnet_needs_calibration_and_stays_close():
    pretrained = find_pretrained(f"{RESNET18}@96")
    assert int8_graph(pretrained) is None
    graph = int8_graph(pretrained, [pretrained.preprocessing.pixels(photo) for photo in PHOTOS])
    assert agreement(open_encoder(pretrained, "int8", "cpu", graph), pretrained) > 0.97
