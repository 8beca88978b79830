"""All that defines one training run."""

import importlib
import random
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np
import torch

from vise_kg.errors import ViseError
from vise_kg.files.vectors import digest
from vise_kg.images.labelled import Photo
from vise_kg.models.devices import choose_device
from vise_kg.models.losses import Loss, OntologyLoss, Targets
from vise_kg.ontology.hierarchy import Hierarchy
from vise_kg.scoring.outputs import Outputs
from vise_kg.training.examples import Examples, Inputs
from vise_kg.training.recipe import Recipe


@dataclass(frozen=True)
class Run:
    recipe: Recipe
    hierarchy: Hierarchy
    train: Sequence[Photo]
    val: Sequence[Photo]
    device_name: str = "auto"
    own_loss: Loss | None = None

    @cached_property
    def device(self) -> torch.device:
        return choose_device(self.device_name)

    @cached_property
    def graph(self) -> Hierarchy:
        """The hierarchy that the model learns from, which for a control experiment is not the true one."""
        return shuffled(self.hierarchy, self.recipe.seed) if self.recipe.head.graph == "shuffled" else self.hierarchy

    @cached_property
    def outputs(self) -> Outputs:
        loss = self.recipe.loss
        return Outputs.of(
            self.graph,
            weighting=loss.weighting,
            leaf_weight=loss.leaf_weight,
            redundancy_removal=loss.redundancy_removal,
            branches=loss.ontology != "none",
        )

    @cached_property
    def loss(self) -> Loss:
        return self.own_loss or OntologyLoss(leaf=self.recipe.loss.leaf, ontology=self.recipe.loss.ontology)

    @cached_property
    def photo_counts(self) -> dict[str, int]:
        return dict(sorted(Counter(label for photo in self.train for label in photo.labels).items()))

    @cached_property
    def key(self) -> str:
        """Equal for runs of which one may resume the other."""
        photos = (f"{photo.path.name} {photo.labels}" for photo in (*self.train, *self.val))
        return digest(msgspec.json.encode(self.recipe), self.hierarchy.fingerprint, loss_name(self.loss), *photos)

    def examples(self, photos: Sequence[Photo], inputs: Inputs) -> Examples:
        rows = {labels: row for row, labels in enumerate(sorted({photo.labels for photo in photos}))}
        targets = Targets.of(self.graph, self.outputs, list(rows))
        if self.recipe.head.kind == "gcn":
            # Nodes without photos stay open. Training would otherwise teach that they never hold.
            trained = Targets.of(self.graph, self.outputs, [(label,) for label in self.photo_counts]).values.amax(0)
            targets = replace(targets, known=targets.known * trained)
        return Examples(inputs, targets, np.array([rows[photo.labels] for photo in photos]))


def shuffled(hierarchy: Hierarchy, seed: int) -> Hierarchy:
    """The same graph, with the leaves dealt out to each other's places."""
    places = [leaf.id for leaf in hierarchy.leaves]
    occupant = dict(zip(places, random.Random(seed).sample(places, len(places)), strict=True))
    place_of = {leaf: place for place, leaf in occupant.items()}
    nodes = []
    for node in hierarchy:
        place = hierarchy[place_of.get(node.id, node.id)]
        parents, subgraph = (
            tuple(occupant.get(other, other) for other in ids) for ids in (place.parents, place.subgraph)
        )
        nodes.append(msgspec.structs.replace(node, parents=parents, subgraph=subgraph))
    return Hierarchy(hierarchy.name, tuple(nodes))


def find_loss(loss: Loss | str | None) -> Loss | None:
    """The function that `module:function` names. The working folder is searched too."""
    if not isinstance(loss, str):
        return loss
    module, _, name = loss.partition(":")
    sys.path.append(str(Path.cwd()))
    try:
        found: Loss = getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        raise ViseError(f"Cannot load the loss {loss!r}: {error}. Name it as module:function.") from error
    finally:
        sys.path.pop()
    return found


def loss_name(loss: Loss) -> str:
    return getattr(loss, "__name__", type(loss).__name__)
