"""Features, and the classifier that learns from them."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _calls, _native, _sources
from .._arrays import Integers
from .._calls import Row
from .._records import Report
from ._inputs import (
    Exposures,
    FeatureOptions,
    check_failures,
    of_each,
    of_one,
    prepared,
)
from ._results import (
    FeatureVector,
    Prediction,
    Scores,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack

_FEATURE_OPTIONS = ("features", "cutoff", "crop", "offset", "region")
#: How the examples of a classifier are kept: their feature vectors, and their labels.
_Examples = tuple[list[list[float]], list[int]]


def features(image: Any, **options: Unpack[FeatureOptions]) -> FeatureVector:
    """The six features that a classifier uses.

    Parameters
    ----------
    features : "dips", "profile" or "loops"
        The three clearest dips at any angle, or the paper's 1D or 2D method.
    cutoff : float
        Leaves out bars no longer than this share of the peak, or for dips multiple of the noise.
    crop : bool
        Centres, turns and crops the fitted cloud before the paper's features are taken.
    offset, region
        As for `detect`.
    """
    return of_one(FeatureVector, "features", image, options)


def features_each(
    images: Any, *, threads: int | None = None, **options: Unpack[FeatureOptions]
) -> list[Row]:
    """`features` of a batch, with rows as `detect_each` gives."""
    return of_each(FeatureVector, "features", images, {**options, "threads": threads})


class Model:
    """A trained classifier with its features, from `train` or from a file. It pickles."""

    def __init__(self, text: str) -> None:
        """Opens the JSON of a saved model."""
        _native.check_model(text)
        self._text = text

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Model:
        """Opens what `save` or `tda solitons train` wrote, in this release or an earlier one."""
        return cls(Path(path).read_text(encoding="utf-8-sig", errors="replace"))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model for `load` or `tda solitons classify`, over any file of that name."""
        Path(path).write_text(self._text + "\n", encoding="utf-8")

    def to_dict(self) -> dict[str, Any]:
        """The saved form, as a dict."""
        return dict(json.loads(self._text))

    def classify(self, image: Any, **options: Unpack[Exposures]) -> Prediction:
        """The class of one image."""
        return of_one(Prediction, "classify", image, {**options, "model": self._text})

    def classify_each(
        self, images: Any, *, threads: int | None = None, **options: Unpack[Exposures]
    ) -> list[Row]:
        """`classify` on a batch, with rows as `detect_each` gives."""
        given = {**options, "model": self._text, "threads": threads}
        return of_each(Prediction, "classify", images, given)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        saved = self.to_dict()
        kind, classes = saved["features"]["set"], saved["classifier"]["classes"]
        return f"<Model: {kind} features, {classes} classes>"


def train(
    images: Any,
    labels: Sequence[int] | Integers,
    *,
    classes: int = 3,
    feature_count: int = 6,
    threads: int | None = None,
    **options: Unpack[FeatureOptions],
) -> Model:
    """Trains a classifier on images with a label each: 0 (no soliton), 1 (one) or 2 (other).

    `classes=2` tells the first from the rest, and `feature_count=2` uses two features of the six.
    An image that fails is left out, with a warning. The other options are those of `features`.
    """
    examples, given = _examples(images, labels, threads, options)
    return Model(_native.train(*examples, classes=classes, feature_count=feature_count, **given))


def evaluate(
    images: Any,
    labels: Sequence[int] | Integers,
    *,
    train_fraction: float = 0.05,
    seed: int = 0,
    classes: int = 3,
    feature_count: int = 6,
    threads: int | None = None,
    **options: Unpack[FeatureOptions],
) -> Scores:
    """Trains on a share of each class, as `train` does, and scores the rest."""
    examples, given = _examples(images, labels, threads, options)
    given |= {"train_fraction": train_fraction, "seed": seed}
    given |= {"classes": classes, "feature_count": feature_count}
    return Scores._of(partial(_evaluate, examples, given))


def _examples(
    images: Any, labels: Any, threads: int | None, options: Mapping[str, Any]
) -> tuple[_Examples, dict[str, Any]]:
    """The examples that did not fail, and those of the options that a model keeps."""
    sources, given = prepared(
        _sources.of_batch, images, {**options, "threads": threads}, is_paired=True
    )
    rows, labels = list(_calls.rows("features", sources, given)), np.asarray(labels)
    if labels.shape != (len(rows),):
        raise ValueError(f"there are {len(rows)} images, but the labels have shape {labels.shape}")
    if labels.dtype.kind not in "biuf" or not np.all(np.abs(labels) < 2**31) or np.any(labels % 1):
        raise ValueError("the labels must be whole numbers: 0, 1 or 2")
    errors = {number: row["error"] for number, row in enumerate(rows) if row["error"]}
    check_failures(errors, len(rows), warns=True, depth=3)
    kept = [number for number in range(len(rows)) if number not in errors]
    examples = [rows[number]["features"] for number in kept], labels[kept].astype(int).tolist()
    return examples, {key: given[key] for key in _FEATURE_OPTIONS if key in given}


def _evaluate(examples: _Examples, options: Row, draws: bool) -> Report:
    return _native.evaluate(*examples, draws, **options)
