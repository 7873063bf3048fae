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

from .. import _calls, _native, _sources
from .._arrays import Floats
from .._calls import Row
from .._records import Report
from ._options import FinderOptions, FindOptions, ScanOptions, as_text, intake
from ._results import (
    Evidence,
    Hole,
    Mode,
    Motion,
    PhaseDiagram,
    Polarisation,
    Profile,
    Ring,
    Scan,
    Step,
    TrackedHole,
    Transition,
    Verdict,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = [
    "Evidence",
    "Hole",
    "Mode",
    "Motion",
    "PhaseDiagram",
    "Polarisation",
    "Profile",
    "Ring",
    "Scan",
    "Step",
    "TrackedHole",
    "Transition",
    "Verdict",
    "find",
    "find_each",
    "motion",
    "scan",
    "scan_each",
    "simulate",
]


def find(image: Any, **options: Unpack[FindOptions]) -> Verdict:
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
    sources = _sources.of_image(image, intake(options))
    return Verdict._of(partial(_calls.analyse, "find", sources, as_text(options)))


def find_each(
    images: Any, *, threads: int | None = None, **options: Unpack[FindOptions]
) -> list[Row]:
    """`find` on a stack, a folder, or a list of any inputs, on all cores. Ctrl-C stops it.

    Gives a dict for each image, for `pandas.DataFrame`: `file`, `index`, the keys of
    `Verdict.to_dict`, those of the main ring, and `error`, which is None unless the image failed.
    """
    sources = _sources.of_batch(images, intake(options))
    rows = _calls.rows("find", sources, {**as_text(options), "threads": threads})
    return [_calls.with_columns(row, Verdict, Ring, _first(row, "rings")) for row in rows]


def motion(
    images: Any,
    times: Sequence[float] | Floats | None = None,
    *,
    frame_time: float | None = None,
    **options: Unpack[FinderOptions],
) -> Motion:
    """How fast the pattern on the ring of a movie turns, positive from north through east.

    Give one of `times`, in the order of the images, or `frame_time`. With neither, the images' own
    times count, or else they are one unit apart. The other options are those of `find`.
    """
    sources = _sources.of_batch(images, intake(options, is_paired=times is not None))
    if times is None:
        sources = _sources.in_series_order(sources)
    given = {**as_text(options), "times": _calls.numbers("times", times)}
    given["frame_time"] = _calls.numbers("frame_time", frame_time)
    return Motion._of(partial(_motion, sources, given))


def scan(image: Any, **options: Unpack[ScanOptions]) -> Scan:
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
    return Scan._of(
        partial(_calls.analyse, "scan", _sources.of_image(image, intake(options)), as_text(options))
    )


def scan_each(
    images: Any, *, threads: int | None = None, **options: Unpack[ScanOptions]
) -> list[Row]:
    """`scan` on a batch, with rows as `find_each` gives, and the main hole's keys in each."""
    rows = _calls.rows(
        "scan", _sources.of_batch(images, intake(options)), {**as_text(options), "threads": threads}
    )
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
    `max_noise` is a share of the peak. A row has `index`, `kind`, the right `class`, and the
    source's `row`, `col` and `size`.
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
