"""Bags of visual words and VLAD, over class-stratified codebooks of SIFT descriptors (section 3.3)."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.cluster import MiniBatchKMeans

from vise_kg.errors import ViseError
from vise_kg.sed.estimators import Array, Transformer, column
from vise_kg.sed.features.photos import no_photos
from vise_kg.sed.features.sift import photo_descriptors

_DESCRIPTORS_A_WORD, _MIN_DESCRIPTORS = 40, 20_000


def nearest_words(descriptors: Array, codebook: Array) -> Array:
    """[points]: the number of each descriptor's nearest word."""
    return np.asarray((descriptors @ codebook.T - 0.5 * np.einsum("ij,ij->i", codebook, codebook)).argmax(1))


def bag_of_words(descriptors: Array, codebook: Array) -> Array:
    """[words]: how many descriptors are nearest to each word, at unit length."""
    return _unit(np.bincount(nearest_words(descriptors, codebook), minlength=len(codebook)))


def vlad(descriptors: Array, codebook: Array) -> Array:
    """[words × 128]: the residuals summed for each word. Each sum has unit length, and then the whole has."""
    assigned = (nearest_words(descriptors, codebook) == np.arange(len(codebook))[:, None]).astype(np.float32)
    return _unit(_unit(assigned @ descriptors - assigned.sum(1, keepdims=True) * codebook).ravel())


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-3), np.float32)


class _CodebookFeatures(Transformer):
    words: int
    dense: bool
    photos_per_class: int
    seed: int

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        """Cluster descriptors from the same number of photos of each class, as far as a class has them."""
        random = np.random.default_rng(self.seed)
        photos = pd.DataFrame({"photo": column(X, "photo"), "label": 0 if y is None else list(y)}).dropna()
        chosen = photos.sample(frac=1, random_state=random).groupby("label").head(self.photos_per_class)
        if chosen.empty:
            raise no_photos()
        descriptors = np.concatenate(list(photo_descriptors(list(chosen["photo"]), dense=self.dense)))
        if len(descriptors) < self.words:
            raise ViseError(
                f"The photos give {len(descriptors)} descriptors, too few for {self.words} words. Use fewer."
            )
        sample = descriptors[
            random.permutation(len(descriptors))[: max(_MIN_DESCRIPTORS, _DESCRIPTORS_A_WORD * self.words)]
        ]
        k_means = MiniBatchKMeans(
            self.words,
            init="random",
            n_init=1,
            max_iter=10,
            batch_size=4096,
            compute_labels=False,
            random_state=self.seed,
        )
        self.codebook_ = k_means.fit(sample).cluster_centers_
        return self

    def transform(self, X: pd.DataFrame) -> Array:
        """A post without a photo gets zeros."""
        vectors = map(self._encode, photo_descriptors(column(X, "photo"), dense=self.dense))
        width = len(self._encode(self.codebook_[:0]))
        return np.fromiter(vectors, (np.float32, width), len(X))  # Stacking a list would hold them all twice.

    def _encode(self, descriptors: Array) -> Array:
        raise NotImplementedError


class BagOfWords(_CodebookFeatures):
    """A histogram of sparse or dense SIFT descriptors, by hard assignment."""

    def __init__(self, words: int = 1000, dense: bool = True, photos_per_class: int = 100, seed: int = 0) -> None:
        self.words = words
        self.dense = dense
        self.photos_per_class = photos_per_class
        self.seed = seed

    def _encode(self, descriptors: Array) -> Array:
        return bag_of_words(descriptors, self.codebook_)


class Vlad(_CodebookFeatures):
    """The vector of locally aggregated descriptors, with 128 dimensions a word."""

    def __init__(self, words: int = 32, dense: bool = True, photos_per_class: int = 30, seed: int = 0) -> None:
        self.words = words
        self.dense = dense
        self.photos_per_class = photos_per_class
        self.seed = seed

    def _encode(self, descriptors: Array) -> Array:
        return vlad(descriptors, self.codebook_)
