"""Recognising event types by an ontology's texts alone."""

import numpy as np

from vise_kg.errors import ViseError
from vise_kg.inference.encoders import Encoder, Precision, open_encoder, takes_int8
from vise_kg.inference.texts import text_features
from vise_kg.models.pretrained import SIGLIP, Pretrained, is_siglip, weights_hash
from vise_kg.ontology.hierarchy import Floats, Hierarchy
from vise_kg.ontology.prompts import everyday_prompts, leaf_prompts, other_event_prompts
from vise_kg.scoring.outputs import unit_length
from vise_kg.scoring.text_head import EVENT_MARGIN, UNRIVALLED_EVENT_MARGIN, Prompts, TextHead

# A rival this close to one of the ontology's own leaves is that leaf under another name.
_SAME_CONCEPT = 0.9
# All sentences say "a photo of something". Taking some of that away lets their differences count.
_SHARED_PART = 0.3
# The weights of the default SigLIP, whose accuracy in int8 was checked on labelled photos.
_HOLDS_IN_INT8 = "4f9d2a1e7b98b52118c321384e351bc2"


def zero_shot_encoder(pretrained: Pretrained, precision: Precision, device: str) -> Encoder:
    trusted = precision == "int8" or weights_hash(pretrained.folder) == _HOLDS_IN_INT8
    if not (trusted and takes_int8(precision, device)):
        return open_encoder(pretrained, precision, device)
    from vise_kg.inference.compiled.graphs import int8_graph

    return open_encoder(pretrained, precision, device, int8_graph(pretrained))


def text_head(hierarchy: Hierarchy, pretrained: Pretrained) -> TextHead:
    if not is_siglip(pretrained.folder):
        raise ViseError(f"This needs a backbone that reads text too: a SigLIP model such as {SIGLIP}.")
    groups = [leaf_prompts(hierarchy), everyday_prompts(), other_event_prompts(hierarchy)]
    vectors = text_features([text for group in groups for concept in group for text in concept], pretrained.folder)
    shared = text_features([text for concept in groups[1] for text in concept], pretrained.folder).mean(0)
    vectors = unit_length(vectors - _SHARED_PART * shared)
    concepts = iter(np.split(vectors, np.cumsum([len(concept) for group in groups for concept in group])))
    own, *rivals = ([next(concepts) for _ in group] for group in groups)
    leaves = Prompts.of(own, vectors.shape[1])

    def is_distinct(rival: Floats) -> bool:
        return bool((leaves.means @ unit_length(rival.mean(0))).max() < _SAME_CONCEPT)

    everyday, others = (Prompts.of(list(filter(is_distinct, group)), vectors.shape[1]) for group in rivals)
    margin = EVENT_MARGIN if len(others.starts) else UNRIVALLED_EVENT_MARGIN
    return TextHead(leaves, everyday, others, np.zeros_like(leaves.means), np.zeros(len(own), np.float32), margin)
