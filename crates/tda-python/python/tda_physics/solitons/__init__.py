"""Finds solitons and vortices in images of Bose-Einstein condensates.

An image is an array of optical densities, a path, or an astropy HDU. Places are (row, col), lengths
are in pixels, and a NaN or masked pixel is left out. docs/solitons.md defines the measurements.

Every call that takes images has these options:

probe, dark : image or stack
    Takes the images as a camera's atom frames. Give one of each, or one for each image.
frames : three page numbers, or three dataset names
    Takes atoms, probe and dark from each input. A stack of 3n pages is n shots.
dataset, channel, header, index_column, columns, decimal_comma
    How a file is read, as in docs/files.md.
"""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from .. import _native
from .._arrays import Floats
from .._calls import Row
from .._native import optical_density
from ._classify import Model, evaluate, features, features_each, train
from ._inputs import BrightOptions, DetectOptions, FitOptions, of_each, of_one
from ._results import (
    BrightDetection,
    BrightSoliton,
    Cloud,
    CloudFit,
    Detection,
    FeatureVector,
    LineFit,
    Prediction,
    Profile,
    Scores,
    Soliton,
    Thermal,
    Track,
    Tracks,
    Vortex,
)
from ._track import track

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = [
    "BrightDetection",
    "BrightSoliton",
    "Cloud",
    "CloudFit",
    "Detection",
    "FeatureVector",
    "LineFit",
    "Model",
    "Prediction",
    "Profile",
    "Scores",
    "Soliton",
    "Thermal",
    "Track",
    "Tracks",
    "Vortex",
    "detect",
    "detect_bright",
    "detect_bright_each",
    "detect_each",
    "evaluate",
    "features",
    "features_each",
    "fit",
    "fit_each",
    "fit_line",
    "fit_line_each",
    "optical_density",
    "simulate",
    "track",
    "train",
]


def detect(image: Any, **options: Unpack[DetectOptions]) -> Detection:
    """Counts, locates and measures the dark solitons and the vortices in one image.

    The options are those of `tda solitons detect`. `help(tda_physics.solitons)` has those for
    camera frames and for files.

    Parameters
    ----------
    pixel_size : float
        The side of a pixel at the atoms in µm, which adds lengths in µm.
    region : (rows, cols)
        Uses only this part, as in `np.s_[10:90, 20:180]`. Results keep the whole image's places.
    offset : float
        The background level, in place of a fitted one.
    min_significance, min_depth : float
        The least significance, 7σ of the noise, and the least depth, 0.11 of the local density.
    width : float
        The solitons' rough width in pixels.
    antidark : bool
        Finds stripes that are denser than the cloud around them.
    profile : bool
        Adds the profile across the stripes, and the diagram of its dips.
    """
    return of_one(Detection, "detect", image, options)


def detect_each(
    images: Any,
    *,
    per_soliton: bool = False,
    threads: int | None = None,
    **options: Unpack[DetectOptions],
) -> list[Row]:
    """`detect` on a stack, a folder, or a list of any inputs, on all cores. Ctrl-C stops it.

    Gives a dict for each image, for `pandas.DataFrame`: `file`, `index`, the keys of
    `Detection.to_dict`, and `error`, which is None unless the image failed. With `per_soliton`
    there is one for each soliton, with its keys too, as in the command's CSV; an image with no
    soliton still has one.
    """
    part = Soliton if per_soliton else None
    return of_each(Detection, "detect", images, {**options, "threads": threads}, part)


def detect_bright(image: Any, **options: Unpack[BrightOptions]) -> BrightDetection:
    """Finds bright solitons: lumps of atoms on an empty background.

    `min_contrast`, 0.2 by default, is how far the density must fall between two of them, as a
    share of their height. `width` is 4.5 pixels. The other options are as for `detect`.
    """
    return of_one(BrightDetection, "detect_bright", image, options)


def detect_bright_each(
    images: Any,
    *,
    per_soliton: bool = False,
    threads: int | None = None,
    **options: Unpack[BrightOptions],
) -> list[Row]:
    """`detect_bright` on a batch, with rows as `detect_each` gives."""
    part = BrightSoliton if per_soliton else None
    return of_each(BrightDetection, "detect_bright", images, {**options, "threads": threads}, part)


def fit(image: Any, *, shape: str | None = None, **options: Unpack[FitOptions]) -> CloudFit:
    """Fits the cloud with the shape that suits it, or with this one.

    The shapes are "thomas-fermi", "bimodal", "thermal" and "flat". `pixel_size`, `region` and
    `offset` are as for `detect`.
    """
    return of_one(CloudFit, "fit", image, {**options, "shape": shape})


def fit_each(
    images: Any,
    *,
    shape: str | None = None,
    threads: int | None = None,
    **options: Unpack[FitOptions],
) -> list[Row]:
    """`fit` on a batch, with rows as `detect_each` gives."""
    return of_each(CloudFit, "fit", images, {**options, "shape": shape, "threads": threads})


def fit_line(image: Any, **options: Unpack[FitOptions]) -> LineFit:
    """Fits the 1D Thomas-Fermi form to the sum over the rows."""
    return of_one(LineFit, "fit_line", image, options)


def fit_line_each(
    images: Any, *, threads: int | None = None, **options: Unpack[FitOptions]
) -> list[Row]:
    """`fit_line` on a batch, with rows as `detect_each` gives."""
    return of_each(LineFit, "fit_line", images, {**options, "threads": threads})


def simulate(
    count: int = 10,
    *,
    solitons: int | None = None,
    vortices: int = 0,
    trap: str = "harmonic",
    thermal: float = 0.0,
    rotate: bool = False,
    noise: float = 1.0,
    photons: float | None = None,
    raw: bool = False,
    period: float | None = None,
    seed: int = 0,
) -> tuple[Floats, list[Row]]:
    """A stack of simulated images, and a row of the truth about each, as `tda solitons simulate`.

    By default each has 0 to 4 solitons. `trap` is "harmonic" or "box", `thermal` is the thermal
    share of the central density, and `noise` is a multiple of the usual. `photons` a pixel adds a
    camera, and `raw` gives its three frames for each shot. `period` makes a series of one cloud,
    whose solitons swing once in so many images. A row has `index`, `label`, `count`, `cloud`, and
    the places of the `solitons` and `vortices`.
    """
    images, truth = _native.simulate_solitons(
        count,
        solitons=solitons,
        vortices=vortices,
        trap=trap,
        thermal=thermal,
        rotate=rotate,
        noise=noise,
        photons=photons,
        raw=raw,
        period=period,
        seed=seed,
    )
    return images, json.loads(truth)
