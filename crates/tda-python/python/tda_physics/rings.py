"""Finds and measures rings in black-hole images.

An image is an array, a path, an astropy HDU, HDUList or CCDData, or an eht-imaging Image or Movie.
All but an array bring their own sky. Lengths are in µas, or in pixels if there is no pixel scale,
and angles are in degrees east of north. docs/rings.md defines the verdict and the measurements.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _calls, _native, _sources
from ._arrays import Array
from ._calls import Reading, Row
from ._records import Record, Report, Result

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Motion", "Ring", "Scan", "Verdict", "find", "find_each", "motion"]
__all__ += ["scan", "scan_each", "simulate"]

Floats = NDArray[np.float64]
#: A number in the sky's unit, text such as "0.05mas", or an astropy Quantity.
Length = Any

_LENGTHS = ("pixel_scale", "field_of_view", "beam", "diameters", "min_death", "max_death")


class _Framing(Reading, total=False):
    pixel_scale: Length
    north_first: bool
    west_first: bool
    field_of_view: Length
    beam: Length


class _Finder(_Framing, total=False):
    centre: tuple[float, float]
    diameters: Length
    min_fill: float
    min_significance: float
    min_arc: float
    noise: float


class _Find(_Finder, total=False):
    polarisation: bool
    profile: bool
    stretch: str


class _Scan(_Framing, total=False):
    survey_2018: str
    grid: int
    thresholds: Sequence[float] | Floats
    min_lifespan: float
    max_birth: float
    min_death: Length
    max_death: Length
    min_threshold: float
    min_run: int
    strong_above: float
    clean_up_to: tuple[int, int]
    bisect: float
    phase_diagram: Sequence[float] | Floats


class Hole(Record):
    """The dark middle that a ridge closes."""

    rim: float
    floor: float
    rim_threshold: float
    floor_threshold: float
    fill: float
    significance: float | None


class Mode(Record):
    """An angular Fourier mode of a ring's brightness."""

    amplitude: float
    orientation: float


class Polarisation(Record):
    """The fractional polarisation of a ring's source, and its β₂."""

    net: float
    mean: float
    circular: float | None
    beta2_amplitude: float
    beta2_phase: float


class Profile(Record):
    """The brightness about a ring's centre, with a row for each angle."""

    angles: Floats
    radii: Floats
    brightness: Floats


class Ring(Record):
    """A measured ring, crescent or rejected candidate. `row` and `col` are in pixels."""

    _shown = ("row", "col", "diameter", "width", "orientation", "asymmetry")
    row: float
    col: float
    diameter: float
    scatter: float
    width: float
    width_error: float
    orientation: float
    orientation_error: float
    asymmetry: float
    asymmetry_error: float
    ellipticity: float | None
    ellipticity_angle: float | None
    modes: list[Mode]
    central_brightness: float
    signal_to_noise: float | None
    source_share: float
    evenness: float
    closure: float
    arc: float
    hole: Hole | None
    polarisation: Polarisation | None
    profile: Profile | None


class Evidence(Record):
    """The numbers that hold for a whole image."""

    hole: Hole | None
    arc: float
    noise: float
    sky_level: float
    negative_fraction: float


class Verdict(Result):
    """What `find` found. `class_` is "ring", "crescent" or "none", and the main ring is first."""

    _shown = ("class", "reason", "unit", "rings")
    class_: str
    reason: str
    unit: str
    time: float | None
    rings: list[Ring]
    candidate: Ring | None
    evidence: Evidence


class Motion(Result):
    """How the pattern on a ring turns: `pattern_speed` is in degrees per unit of time."""

    pattern_speed: float | None
    correlation: float | None
    frames: int
    frame_time: float
    unit: str
    ring: Ring


class Step(Record):
    """The metronized image at one threshold."""

    threshold: float
    points: int
    pieces: int
    holes: int
    open_holes: int
    bars: Floats
    gaps: Floats


class Transition(Record):
    """The thresholds, pieces and holes on each side of a change of the Betti numbers."""

    thresholds: tuple[float, float]
    pieces: tuple[int, int]
    holes: tuple[int, int]


class TrackedHole(Record):
    """A hole that is followed through the thresholds."""

    t_min: float
    t_max: float
    contrast: float
    l_birth: float
    l_death: float
    diameter: float
    threshold: float
    nested: bool


class PhaseDiagram(Record):
    """The number of holes at each cutoff L and threshold T."""

    cutoffs: Floats
    thresholds: Floats
    holes: NDArray[np.int64]


class Scan(Result):
    """What `scan` found, with the hole of greatest contrast first."""

    _shown = ("class", "strong", "unit", "holes")
    class_: str
    strong: bool
    noisy: bool
    scan: list[Step]
    transitions: list[Transition] | None
    holes: list[TrackedHole]
    hot_spots: int
    separations: Floats
    cell_size: float
    unit: str
    negative_fraction: float
    time: float | None
    phase_diagram: PhaseDiagram | None


def find(image: Any, **options: Unpack[_Find]) -> Verdict:
    """Tells a ring or a crescent from anything else in one image, and measures it.

    NaN and masked pixels are empty sky. A length may be a number, text such as "0.05mas", or an
    astropy Quantity. The options are those of `tda rings`.

    Parameters
    ----------
    pixel_scale : length, or (width, height)
        A pixel's side, in place of the image's own. A number is in µas.
    north_first, west_first : bool
        Whether row 0 is the northern edge, and column 0 the western. In an array neither is, as
        in a usual FITS image. eht-imaging's `imarr()` needs `north_first=True`.
    field_of_view : length
        Crops or pads to a square of this side.
    beam : length, or (major, minor, angle)
        First blurs with a Gaussian of this FWHM.
    centre : (row, col)
        Measures about this point, in place of a fitted centre.
    diameters : (least, most)
        Looks for the ridge only between these.
    polarisation : bool
        Measures each ring's polarisation. An array then has I, Q, U and perhaps V as its planes.
    profile : bool
        Adds each ring's brightness by angle and radius.
    noise : float
        The standard deviation of the noise, in place of the estimate from the image.
    min_fill, min_significance, min_arc : float
        The limits of the rule: 0, 0 and 180 degrees.
    stretch : "linear" or "log"
        How the figure maps brightness to colour.
    dataset, stokes, channel, header, index_column, columns, decimal_comma
        How a file is read, as in docs/files.md.
    """
    sources = _sources.of_image(image, _parting(options))
    return Verdict._of(partial(_calls.analyse, "find", sources, _as_text(options)))


def find_each(images: Any, *, threads: int | None = None, **options: Unpack[_Find]) -> list[Row]:
    """`find` on a stack, a folder, or a list of any inputs, on all cores. Ctrl-C stops it.

    Gives a dict for each image, for `pandas.DataFrame`: `file`, `index`, the keys of
    `Verdict.to_dict`, those of the main ring, and `error`, which is None unless the image failed.
    """
    sources = _sources.of_batch(images, _parting(options))
    rows = _calls.rows("find", sources, {**_as_text(options), "threads": threads})
    return [_calls.with_columns(row, Verdict, Ring, _first(row, "rings")) for row in rows]


def motion(
    images: Any,
    times: Sequence[float] | Floats | None = None,
    *,
    frame_time: float | None = None,
    **options: Unpack[_Finder],
) -> Motion:
    """How fast the pattern on the ring of a movie turns, positive from north through east.

    Give one of `times`, in the order of the images, or `frame_time`. With neither, the images' own
    times count, or else they are one unit apart. The other options are those of `find`.
    """
    sources = _sources.of_batch(images)
    if times is None:
        sources = _sources.in_series_order(sources)
    given = {**_as_text(options), "times": _calls.listed(times), "frame_time": frame_time}
    return Motion._of(partial(_motion, sources, given))


def scan(image: Any, **options: Unpack[_Scan]) -> Scan:
    """The published method of Christian et al. (2022): metronize, and scan the thresholds.

    The options are those of `tda rings --method paper`, and those of `find` for the sky and for
    files.

    Parameters
    ----------
    survey_2018 : "permissive", "moderate" or "strict"
        Starts from the settings of the EHT's surveys of its 2018 M87* images.
    grid : int
        The cells along the longer side of the field: 16.
    thresholds : list of float
        The shares of the flux to cut away, in rising order: 0.1 to 0.9.
    min_lifespan, max_birth : float
        The cutoff L, which is 0.5 cells, and the widest gap in a ring.
    min_death, max_death : length
        Ignores holes that die sooner or later. A number is in cells.
    min_threshold, min_run, strong_above, clean_up_to
        The limits of the verdict: 0, 1, 0.75 and (3, 2).
    bisect : float
        Finds the thresholds at which the Betti numbers change, to this tolerance.
    phase_diagram : list of float
        Adds the L-T phase diagram at these cutoffs.
    """
    return Scan._of(partial(_calls.analyse, "scan", _sources.of_image(image), _as_text(options)))


def scan_each(images: Any, *, threads: int | None = None, **options: Unpack[_Scan]) -> list[Row]:
    """`scan` on a batch, with rows as `find_each` gives, and the main hole's keys in each."""
    rows = _calls.rows("scan", _sources.of_batch(images), {**_as_text(options), "threads": threads})
    return [_calls.with_columns(row, Scan, TrackedHole, _first(row, "holes")) for row in rows]


def simulate(
    count: int = 10,
    *,
    kind: str | Sequence[str] = (),
    size: int = 64,
    max_noise: float = 0.05,
    seed: int = 0,
) -> tuple[Floats, list[Row]]:
    """A stack of simulated images, and a row of the truth about each, as `tda rings simulate`.

    The kinds of source, such as "ring", "crescent" and "jet", take turns; by default all do.
    `max_noise` is a share of the peak.
    """
    kinds = [kind] if isinstance(kind, str) else kind
    images, truth = _native.simulate_rings(
        count, kind=kinds, size=size, max_noise=max_noise, seed=seed
    )
    return images, json.loads(truth)


def _motion(sources: list[_sources.Source], options: Mapping[str, Any], draws: bool) -> Report:
    return _native.motion(sources, draws, **options)


def _first(row: Row, key: str) -> Row:
    return next(iter(row.get(key, ())), {})


def _parting(options: Mapping[str, Any]) -> _sources.Parting:
    return _stokes_planes if options.get("polarisation") is True else _sources.whole


def _stokes_planes(array: Array) -> list[Array]:
    if array.ndim not in (3, 4) or array.shape[-3] not in (3, 4):
        raise ValueError(
            f"the array has shape {array.shape}, but polarisation needs the planes I, Q, U and "
            "perhaps V, each an image"
        )
    return list(np.moveaxis(array, -3, 0))


def _as_text(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options with each length as the command would get it, so that one parser reads both."""
    return {
        key: _text(it) if key in _LENGTHS and it is not None else it for key, it in options.items()
    }


def _text(length: Length) -> str:
    if isinstance(length, list | tuple) or getattr(length, "ndim", 0) > 0:
        return ",".join(map(_text, length))
    if hasattr(length, "unit"):
        return f"{float(length.value)}{length.unit}"
    return str(float(length) if isinstance(length, np.floating) else length)
