"""Text models: SigLIP's text tower, and sentence embeddings."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import torch

from vise_kg.models.backbone import quiet_transformers
from vise_kg.models.devices import choose_device
from vise_kg.models.pretrained import is_siglip
from vise_kg.ontology.hierarchy import Floats
from vise_kg.parallel import batched

_BATCH = 32
_MAX_SENTENCE_TOKENS = 128


def encode_texts(folder: Path, texts: Sequence[str]) -> Iterator[Floats]:
    """A unit vector for each text. Sort texts by length to save on padding."""
    transformers, device = quiet_transformers(), choose_device()
    siglip = is_siglip(folder)
    kind = transformers.SiglipTextModel if siglip else transformers.AutoModel
    network = kind.from_pretrained(folder, trust_remote_code=False).eval().to(device)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    for batch in batched(texts, _BATCH):
        with torch.inference_mode():
            if siglip:  # It was trained on lower case, padded to full length, with no mask.
                length = network.config.max_position_embeddings
                lower = [text.lower() for text in batch]
                tokens = tokenizer(lower, padding="max_length", truncation=True, max_length=length, return_tensors="pt")
                vectors = network(input_ids=tokens.input_ids.to(device)).pooler_output
            else:
                tokens = tokenizer(
                    batch, padding=True, truncation=True, max_length=_MAX_SENTENCE_TOKENS, return_tensors="pt"
                )
                tokens = tokens.to(device)
                vectors = (network(**tokens).last_hidden_state * tokens.attention_mask[..., None]).sum(1)
            unit = torch.nn.functional.normalize(vectors.float()).cpu().numpy()
        yield from unit
