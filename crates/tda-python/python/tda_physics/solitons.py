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
import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _calls, _native, _sources
from ._arrays import Array
from ._calls import Reading, Row
from ._native import Diagram, optical_density
from ._records import Record, Report, Result, ResultT
from ._sources import Source

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["BrightDetection", "CloudFit", "Detection", "LineFit", "Model", "Prediction", "Scores"]
__all__ += ["Soliton", "Track", "Tracks", "Vortex", "detect", "detect_bright", "detect_bright_each"]
__all__ += ["detect_each", "evaluate", "features", "features_each", "fit", "fit_each", "fit_line"]
__all__ += ["fit_line_each", "optical_density", "simulate", "track", "train"]

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

_FEATURE_OPTIONS = ("features", "cutoff", "crop", "offset", "region")
#: How the examples of a classifier are kept: their feature vectors, and their labels.
_Examples = tuple[list[list[float]], list[int]]


class _Exposures(Reading, total=False):
    probe: Any
    dark: Any
    frames: Sequence[int] | Sequence[str]


class _Cropped(_Exposures, total=False):
    region: tuple[slice, slice] | tuple[tuple[int, int], tuple[int, int]]


class _Fit(_Cropped, total=False):
    offset: float
    pixel_size: float


class _Detect(_Fit, total=False):
    min_significance: float
    min_depth: float
    width: float
    antidark: bool
    profile: bool


class _Bright(_Cropped, total=False):
    min_significance: float
    min_contrast: float
    width: float
    pixel_size: float


class _Features(_Cropped, total=False):
    features: str
    cutoff: float
    crop: bool
    offset: float


class Cloud(Record):
    """A Thomas-Fermi cloud. `angle` is that of its long axis, in degrees."""

    row: float
    col: float
    long_radius: float
    short_radius: float
    angle: float
    peak: float
    offset: float


class _InMicrometres(Record):
    row_um: float | None
    col_um: float | None
    width_um: float | None


class Soliton(_InMicrometres):
    """A dark stripe. `kind` is "kink", "partial" or "solitonic-vortex"."""

    _shown = ("kind", "row", "col", "depth", "width", "significance")
    kind: str
    row: float
    col: float
    position: float
    position_error: float
    depth: float
    depth_error: float
    width: float
    angle: float
    significance: float
    lifespan: float
    partial: bool


class Vortex(_InMicrometres):
    """A round hole in a cloud."""

    row: float
    col: float
    depth: float
    width: float
    significance: float


class Profile(Record):
    """A cloud summed along its stripes, and the diagram of its dips."""

    angle: float
    positions: Floats
    density: Floats
    background: Floats
    score: Floats
    diagram: Diagram
    dips: Floats


class Detection(Result):
    """What `detect` found. `class_` is 0 for no soliton, 1 for one, and 2 for several."""

    _shown = ("count", "solitons", "vortices")
    class_: int
    count: int
    solitons: list[Soliton]
    vortices: list[Vortex]
    centre: tuple[float, float]
    cloud: Cloud
    profile: Profile | None


class BrightSoliton(_InMicrometres):
    """A lump of atoms on an empty background."""

    row: float
    col: float
    height: float
    width: float
    length: float
    angle: float
    significance: float


class BrightDetection(Result):
    """What `detect_bright` found."""

    class_: int
    count: int
    solitons: list[BrightSoliton]


class Thermal(Record):
    """The Gaussian of the thermal atoms."""

    peak: float
    sigma_along: float
    sigma_across: float


class CloudFit(Result):
    """What `fit` found. The radii are the condensate's."""

    shape: str
    row: float
    col: float
    long_radius: float
    short_radius: float
    angle: float
    peak: float
    offset: float
    condensate_fraction: float
    thermal: Thermal | None
    summed_density: float
    residual: float
    long_radius_um: float | None
    short_radius_um: float | None


class LineFit(Result):
    """What `fit_line` found."""

    col: float
    radius: float
    peak: float
    offset: float
    radius_um: float | None


class Track(Record):
    """One soliton through a series. `frequency` is in cycles per unit of time."""

    _shown = ("times", "velocity", "frequency", "amplitude")
    shots: Integers
    times: Floats
    positions: Floats
    position_errors: Floats
    depths: Floats
    angle: float
    velocity: float | None
    velocity_error: float | None
    frequency: float | None
    frequency_error: float | None
    amplitude: float | None
    amplitude_error: float | None
    phase: float | None
    centre: float | None
    velocity_um: float | None
    amplitude_um: float | None


class Tracks(Result):
    """The tracks of a series, longest first. It can be indexed, as a list is."""

    tracks: list[Track]

    def __len__(self) -> int:
        return len(self._fields["tracks"])

    def __getitem__(self, index: int) -> Track:
        return self.tracks[index]

    def __iter__(self) -> Iterator[Track]:
        return iter(self.tracks)


class FeatureVector(Result):
    """The six numbers that a classifier sees."""

    features: Floats


class Prediction(Result):
    """A model's class for an image, and the probability of each class."""

    class_: int
    meaning: str
    probabilities: Floats


class Scores(Result):
    """A classifier's scores on unseen images. `confusion` has a row for each true class."""

    precision: Floats
    recall: Floats
    f1: Floats
    macro_f1: float
    accuracy: float
    confusion: Integers


def detect(image: Any, **options: Unpack[_Detect]) -> Detection:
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
    return _one(Detection, "detect", image, options)


def detect_each(
    images: Any,
    *,
    per_soliton: bool = False,
    threads: int | None = None,
    **options: Unpack[_Detect],
) -> list[Row]:
    """`detect` on a stack, a folder, or a list of any inputs, on all cores. Ctrl-C stops it.

    Gives a dict for each image, for `pandas.DataFrame`: `file`, `index`, the keys of
    `Detection.to_dict`, and `error`, which is None unless the image failed. With `per_soliton`
    there is one for each soliton, with its keys too, as in the command's CSV; an image with no
    soliton still has one.
    """
    part = Soliton if per_soliton else None
    return _each(Detection, "detect", images, {**options, "threads": threads}, part)


def detect_bright(image: Any, **options: Unpack[_Bright]) -> BrightDetection:
    """Finds bright solitons: lumps of atoms on an empty background.

    `min_contrast`, 0.2 by default, is how far the density must fall between two of them, as a
    share of their height. `width` is 4.5 pixels. The other options are as for `detect`.
    """
    return _one(BrightDetection, "detect_bright", image, options)


def detect_bright_each(
    images: Any,
    *,
    per_soliton: bool = False,
    threads: int | None = None,
    **options: Unpack[_Bright],
) -> list[Row]:
    """`detect_bright` on a batch, with rows as `detect_each` gives."""
    part = BrightSoliton if per_soliton else None
    return _each(BrightDetection, "detect_bright", images, {**options, "threads": threads}, part)


def fit(image: Any, *, shape: str | None = None, **options: Unpack[_Fit]) -> CloudFit:
    """Fits the cloud with the shape that suits it, or with this one.

    The shapes are "thomas-fermi", "bimodal", "thermal" and "flat". `pixel_size`, `region` and
    `offset` are as for `detect`.
    """
    return _one(CloudFit, "fit", image, {**options, "shape": shape})


def fit_each(
    images: Any, *, shape: str | None = None, threads: int | None = None, **options: Unpack[_Fit]
) -> list[Row]:
    """`fit` on a batch, with rows as `detect_each` gives."""
    return _each(CloudFit, "fit", images, {**options, "shape": shape, "threads": threads})


def fit_line(image: Any, **options: Unpack[_Fit]) -> LineFit:
    """Fits the 1D Thomas-Fermi form to the sum over the rows."""
    return _one(LineFit, "fit_line", image, options)


def fit_line_each(images: Any, *, threads: int | None = None, **options: Unpack[_Fit]) -> list[Row]:
    """`fit_line` on a batch, with rows as `detect_each` gives."""
    return _each(LineFit, "fit_line", images, {**options, "threads": threads})


def track(
    images: Any,
    times: Sequence[float] | Floats | None = None,
    *,
    frame_time: float | None = None,
    time_attribute: str | None = None,
    max_gap: int = 5,
    min_length: int = 3,
    threads: int | None = None,
    **options: Unpack[_Detect],
) -> Tracks:
    """Follows the solitons through a series of shots, and fits the motion of each.

    Give one of `times`, in the order of the images; `frame_time`, for even steps; or
    `time_attribute`, the HDF5 attribute of each file that holds its time, such as a labscript
    global. A track ends once it is missed more than `max_gap` times in a row, and needs
    `min_length` shots. A shot that fails is a gap, with a warning. The other options are those of
    `detect`.
    """
    if sum(given is not None for given in (times, frame_time, time_attribute)) != 1:
        raise ValueError("give one of times, frame_time and time_attribute")
    clock = partial(_times, _calls.listed(times), frame_time, time_attribute)
    sources, given = _prepared(_sources.of_batch, images, {**options, "threads": threads})
    linking = {
        "max_gap": max_gap,
        "min_length": min_length,
        "pixel_size": options.get("pixel_size"),
    }
    return Tracks._of(partial(_track, sources, given, clock, linking))


def features(image: Any, **options: Unpack[_Features]) -> FeatureVector:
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
    return _one(FeatureVector, "features", image, options)


def features_each(
    images: Any, *, threads: int | None = None, **options: Unpack[_Features]
) -> list[Row]:
    """`features` of a batch, with rows as `detect_each` gives."""
    return _each(FeatureVector, "features", images, {**options, "threads": threads})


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

    def classify(self, image: Any, **options: Unpack[_Exposures]) -> Prediction:
        """The class of one image."""
        return _one(Prediction, "classify", image, {**options, "model": self._text})

    def classify_each(
        self, images: Any, *, threads: int | None = None, **options: Unpack[_Exposures]
    ) -> list[Row]:
        """`classify` on a batch, with rows as `detect_each` gives."""
        given = {**options, "model": self._text, "threads": threads}
        return _each(Prediction, "classify", images, given)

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
    **options: Unpack[_Features],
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
    **options: Unpack[_Features],
) -> Scores:
    """Trains on a share of each class, as `train` does, and scores the rest."""
    examples, given = _examples(images, labels, threads, options)
    given |= {"train_fraction": train_fraction, "seed": seed}
    given |= {"classes": classes, "feature_count": feature_count}
    return Scores._of(partial(_evaluate, examples, given))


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
    whose solitons swing once in so many images.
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


def _one(result: type[ResultT], tool: str, image: Any, options: Mapping[str, Any]) -> ResultT:
    return result._of(partial(_calls.analyse, tool, *_prepared(_sources.of_image, image, options)))


def _each(
    result: type[Result],
    tool: str,
    images: Any,
    options: Mapping[str, Any],
    part: type[Record] | None = None,
) -> list[Row]:
    return [
        _calls.with_columns(row, result, part, soliton)
        for row in _calls.rows(tool, *_prepared(_sources.of_batch, images, options))
        for soliton in (part and row.get("solitons")) or [{}]
    ]


def _prepared(
    read: Any, images: Any, options: Mapping[str, Any]
) -> tuple[list[Source], dict[str, Any]]:
    """The sources that `read` finds, and the options in the native module's terms."""
    given = {key: value for key, value in options.items() if value is not None}
    part: _sources.Parting = _sources.whole
    if "dark" in given and "probe" not in given:
        raise ValueError("a dark frame needs a probe frame")
    for frame in {"probe", "dark"} & given.keys():
        given[frame] = _sources.of_batch(given[frame])
    if (frames := given.get("frames")) is not None:
        frames = frames.split(",") if isinstance(frames, str) else _calls.listed(frames)
        if "probe" in given or not isinstance(frames, Sequence) or len(frames) != 3:
            raise ValueError("frames names the atom, probe and dark frames, as in (0, 1, 2)")
        given["frames"] = [str(frame).strip() for frame in frames]
        part = partial(_shots, given["frames"])
    if isinstance(given.get("region"), tuple):
        given["region"] = [
            (it.start or 0, it.stop) if isinstance(it, slice) and it.step in (None, 1) else it
            for it in given["region"]
        ]
    return read(images, part), given


def _shots(frames: list[str], stack: Array) -> list[Array]:
    """The atom, probe and dark pages of a stack, in which a shot ends with the highest of them."""
    if not all(frame.isdecimal() for frame in frames):
        raise ValueError("the pages of an array have no names; give their numbers, from 0")
    period = max(map(int, frames)) + 1
    if stack.ndim == 4 and stack.shape[1] == period:
        return [stack[:, int(frame)] for frame in frames]
    if stack.ndim != 3 or len(stack) % period:
        raise ValueError(f"a shot takes {period} pages, but the array has shape {stack.shape}")
    return [stack[int(frame) :: period] for frame in frames]


def _check_failures(errors: Mapping[int, str], total: int, warns: bool, depth: int) -> None:
    """Some images that fail are a warning, and all of them are an error."""
    if not total:
        raise ValueError("there are no images")
    for number, error in list(errors.items())[:1]:
        if len(errors) == total:
            raise ValueError(f"image {number}: {error}")
        if warns:
            message = f"{len(errors)} of {total} images left out; the first is {number}: {error}"
            warnings.warn(message, stacklevel=depth + 1)


def _times(
    times: Any, step: float | None, attribute: str | None, files: list[str | None]
) -> list[float]:
    paths = [file for file in files if file is not None]
    if attribute is not None:
        if len(set(paths)) < len(files):
            raise ValueError("time_attribute needs a file for each shot; give times instead")
        return [_native.read_attribute(path, str(attribute)) for path in paths]
    if step is not None:
        if not isinstance(step, int | float | np.number) or not step > 0:
            raise ValueError(f"frame_time must be a number above 0, but it is {step!r}")
        order = _native.series_order(paths) if paths == files else range(len(files))
        return [rank * float(step) for rank in np.argsort(order).tolist()]
    if np.shape(times) != (len(files),):
        raise ValueError(
            f"there are {len(files)} shots, but the times have shape {np.shape(times)}"
        )
    return list(np.array(times, np.float64))


def _track(sources: list[Source], options: Row, clock: Any, linking: Row, draws: bool) -> Report:
    shots = _native.analyse_each("detect", sources, **{**options, "profile": draws})
    errors = {number: shot[3] for number, shot in enumerate(shots) if shot[3] is not None}
    _check_failures(errors, len(shots), warns=not draws, depth=4)
    timed = zip(clock([shot[0] for shot in shots]), (shot[2] for shot in shots), strict=True)
    text, figure = _native.track(list(timed), draws, **linking)
    return f'{{"tracks":{text}}}', figure


def _examples(
    images: Any, labels: Any, threads: int | None, options: Mapping[str, Any]
) -> tuple[_Examples, dict[str, Any]]:
    """The examples that did not fail, and those of the options that a model keeps."""
    sources, given = _prepared(_sources.of_batch, images, {**options, "threads": threads})
    rows, labels = list(_calls.rows("features", sources, given)), np.asarray(labels)
    if labels.shape != (len(rows),):
        raise ValueError(f"there are {len(rows)} images, but the labels have shape {labels.shape}")
    if labels.dtype.kind not in "biuf" or not np.all(np.abs(labels) < 2**31) or np.any(labels % 1):
        raise ValueError("the labels must be whole numbers: 0, 1 or 2")
    errors = {number: row["error"] for number, row in enumerate(rows) if row["error"]}
    _check_failures(errors, len(rows), warns=True, depth=3)
    kept = [number for number in range(len(rows)) if number not in errors]
    examples = [rows[number]["features"] for number in kept], labels[kept].astype(int).tolist()
    return examples, {key: given[key] for key in _FEATURE_OPTIONS if key in given}


def _evaluate(examples: _Examples, options: Row, draws: bool) -> Report:
    return _native.evaluate(*examples, draws, **options)
