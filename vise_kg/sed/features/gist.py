"""GIST and PCA-GIST (section 3.3), after Oliva and Torralba (2001)."""

import functools
from typing import Any, Self

import numpy as np
import pandas as pd
from PIL import Image
from scipy import fft, ndimage
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from vise_kg.sed.estimators import Array, Transformer, column, row_blocks
from vise_kg.sed.features.photos import described, no_photos

SIDE, PADDING = 128, 16
FREQUENCIES = 0.25 / 1.8 ** np.arange(4)
"""In cycles a pixel. With 16 orientations they make 64 filters."""
ORIENTATIONS = np.pi * np.arange(16) / 16
RADIAL_WIDTH, ANGULAR_WIDTH = 0.25, 0.2
"""A filter's standard deviations along and across its frequency, as shares of that frequency."""
_CONTRAST_SIGMA = 6.0
_MAX_PCA_PHOTOS = 5000


def prefiltered(picture: Image.Image) -> Array:
    """[SIDE, SIDE]: a grey picture's log intensity, less its local mean and over its local contrast."""
    logs = np.log1p(np.asarray(picture.resize((SIDE, SIDE), Image.Resampling.BILINEAR), np.float32))
    detail = logs - ndimage.gaussian_filter(logs, _CONTRAST_SIGMA)
    return np.asarray(detail / (0.2 + np.sqrt(ndimage.gaussian_filter(detail**2, _CONTRAST_SIGMA))))


def gist(picture: Image.Image, grid: int) -> Array:
    """[filters × grid × grid]: the mean magnitude of each Gabor filter's response in each block."""
    spectrum, block = fft.fft2(np.pad(prefiltered(picture), PADDING, "symmetric")), SIDE // grid
    means = []
    for filters in _gabor_bank():
        # The padding's columns are dropped between the two passes of the inverse transform.
        half_done = fft.ifft(spectrum * filters, axis=2, overwrite_x=True)[:, :, PADDING:-PADDING]
        responses = np.abs(fft.ifft(half_done, axis=1)[:, PADDING:-PADDING])
        means.append(responses.reshape(-1, grid, block, SIDE).mean(2).reshape(-1, grid, grid, block).mean(3))
    return np.concatenate(means).ravel()


@functools.cache
def _gabor_bank() -> Array:
    """[frequencies, orientations, rows, columns]: the filters' transfer functions."""
    across_columns = fft.fftfreq(SIDE + 2 * PADDING)
    across_rows = across_columns[:, None]
    frequency, angle = FREQUENCIES[:, None, None, None], ORIENTATIONS[:, None, None]
    along = (across_columns * np.cos(angle) + across_rows * np.sin(angle)) / frequency - 1
    across = (across_rows * np.cos(angle) - across_columns * np.sin(angle)) / frequency
    bank = np.exp(-0.5 * ((along / RADIAL_WIDTH) ** 2 + (across / ANGULAR_WIDTH) ** 2))
    return np.where(bank > 1e-8, bank, 0).astype(np.float32)  # Subnormal numbers are very slow to multiply.


def _gists(posts: pd.DataFrame, grid: int) -> Array:
    if grid < 1 or SIDE % grid:
        raise ValueError(f"The grid must divide {SIDE}, and {grid} does not.")
    vectors = np.zeros((len(posts), _gabor_bank()[..., 0, 0].size * grid**2), np.float32)
    found = described(column(posts, "photo"), f"gist-1-grid{grid}", functools.partial(gist, grid=grid))
    for row, vector in zip(vectors, found, strict=True):
        row[:] = 0 if vector is None else vector
    return vectors


class Gist(Transformer):
    """64 Gabor energies in each of `grid` × `grid` blocks, at unit length. A post without a photo gets zeros."""

    def __init__(self, grid: int = 4) -> None:
        self.grid = grid

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        if not any(column(X, "photo")):
            raise no_photos()
        self.fitted_ = True
        return self

    def transform(self, X: pd.DataFrame) -> Array:
        return np.asarray(normalize(_gists(X, self.grid), copy=False))


class PcaGist(Transformer):
    """GIST on the fewest principal components that explain `variance`, at unit length."""

    def __init__(self, grid: int = 4, variance: float = 0.95, seed: int = 0) -> None:
        self.grid = grid
        self.variance = variance
        self.seed = seed

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        with_photo = np.flatnonzero([photo is not None for photo in column(X, "photo")])
        vectors = _gists(X.iloc[np.random.default_rng(self.seed).permutation(with_photo)[:_MAX_PCA_PHOTOS]], self.grid)
        if len(vectors := vectors[vectors.any(1)]) < 2:
            raise no_photos()
        pca = PCA(self.variance, svd_solver="full").fit(vectors)
        self.mean_, self.components_ = pca.mean_, pca.components_
        return self

    def transform(self, X: pd.DataFrame) -> Array:
        # In blocks, since the finest grid takes 64 kB a photo before it is projected.
        return np.concatenate([self._projected(_gists(X.iloc[rows], self.grid)) for rows in row_blocks(len(X))])

    def _projected(self, vectors: Array) -> Array:
        has_photo = vectors.any(1, keepdims=True)
        vectors -= self.mean_
        return np.asarray(normalize(vectors @ self.components_.T * has_photo))
