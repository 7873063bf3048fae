"""From the images and options of a call to the native module, and back."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from .. import _calls, _sources
from .._arrays import Array
from .._calls import Reading, Row
from .._records import Record, Result, ResultT
from .._sources import Source

#: The end of a region that runs to the image's edge.
_EDGE = np.iinfo(np.uintp).max


class Exposures(Reading, total=False):
    probe: Any
    dark: Any
    frames: Sequence[int] | Sequence[str]


class Cropped(Exposures, total=False):
    region: tuple[slice, slice] | tuple[tuple[int, int], tuple[int, int]]


class FitOptions(Cropped, total=False):
    offset: float
    pixel_size: float


class DetectOptions(FitOptions, total=False):
    min_significance: float
    min_depth: float
    width: float
    antidark: bool
    profile: bool


class BrightOptions(Cropped, total=False):
    min_significance: float
    min_contrast: float
    width: float
    pixel_size: float


class FeatureOptions(Cropped, total=False):
    features: str
    cutoff: float
    crop: bool
    offset: float


def of_one(result: type[ResultT], tool: str, image: Any, options: Mapping[str, Any]) -> ResultT:
    return result._of(partial(_calls.analyse, tool, *prepared(_sources.of_image, image, options)))


def of_each(
    result: type[Result],
    tool: str,
    images: Any,
    options: Mapping[str, Any],
    part: type[Record] | None = None,
) -> list[Row]:
    return [
        _calls.with_columns(row, result, part, soliton)
        for row in _calls.rows(tool, *prepared(_sources.of_batch, images, options))
        for soliton in (part and row.get("solitons")) or [{}]
    ]


def prepared(
    read: Any, images: Any, options: Mapping[str, Any], is_paired: bool = False
) -> tuple[list[Source], dict[str, Any]]:
    """The sources that `read` finds, and the options in the native module's terms."""
    given = {key: value for key, value in options.items() if value is not None}
    part = None
    if "dark" in given and "probe" not in given:
        raise ValueError("a dark frame needs a probe frame")
    for frame in {"probe", "dark"} & given.keys():
        given[frame] = _sources.of_batch(given[frame], _sources.Intake())
    if (frames := given.get("frames")) is not None:
        frames = frames.split(",") if isinstance(frames, str) else np.ravel(frames).tolist()
        if "probe" in given or len(frames) != 3:
            raise ValueError("frames names the atom, probe and dark frames, as in (0, 1, 2)")
        given["frames"] = [str(frame).strip() for frame in frames]
        part = partial(_shots, given["frames"])
    if isinstance(given.get("region"), tuple):
        given["region"] = [
            (it.start or 0, _EDGE if it.stop is None else it.stop)
            if isinstance(it, slice) and it.step in (None, 1)
            else it
            for it in given["region"]
        ]
    return read(images, _sources.Intake(part, is_paired=is_paired)), given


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


def check_failures(errors: Mapping[int, str], total: int, warns: bool, depth: int) -> None:
    """Some images that fail are a warning, and all of them are an error."""
    if not total:
        raise ValueError("there are no images")
    for number, error in list(errors.items())[:1]:
        if len(errors) == total:
            raise ValueError(f"image {number}: {error}")
        if warns:
            message = f"{len(errors)} of {total} images left out; the first is {number}: {error}"
            warnings.warn(message, stacklevel=depth + 1)
