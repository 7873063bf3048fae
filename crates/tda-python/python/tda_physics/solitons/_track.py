"""Tracks through a series of shots."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _calls, _native, _sources
from .._arrays import Floats
from .._calls import Row
from .._records import Report
from .._sources import Source
from ._inputs import (
    DetectOptions,
    check_failures,
    prepared,
)
from ._results import (
    Tracks,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack


def track(
    images: Any,
    times: Sequence[float] | Floats | None = None,
    *,
    frame_time: float | None = None,
    time_attribute: str | None = None,
    max_gap: int = 5,
    min_length: int = 3,
    threads: int | None = None,
    **options: Unpack[DetectOptions],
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
    step = _calls.numbers("frame_time", frame_time)
    if step is not None and not (isinstance(step, float) and step > 0):
        raise ValueError(f"frame_time must be a number above 0, but it is {frame_time!r}")
    clock = partial(_times, _calls.numbers("times", times), step, time_attribute)
    sources, given = prepared(
        _sources.of_batch, images, {**options, "threads": threads}, is_paired=times is not None
    )
    linking = {
        "max_gap": max_gap,
        "min_length": min_length,
        "pixel_size": options.get("pixel_size"),
    }
    return Tracks._of(partial(_track, sources, given, clock, linking))


def _times(
    times: Any, step: float | None, attribute: str | None, files: list[str | None]
) -> list[float]:
    paths = [file for file in files if file is not None]
    if attribute is not None:
        if len(set(paths)) < len(files):
            raise ValueError("time_attribute needs a file for each shot; give times instead")
        return [_native.read_attribute(path, str(attribute)) for path in paths]
    if step is not None:
        order = _native.series_order(paths) if paths == files else range(len(files))
        return [rank * step for rank in np.argsort(order).tolist()]
    if np.shape(times) != (len(files),):
        raise ValueError(
            f"there are {len(files)} shots, but the times have shape {np.shape(times)}"
        )
    return list(times)


def _track(sources: list[Source], options: Row, clock: Any, linking: Row, draws: bool) -> Report:
    shots = _native.analyse_each("detect", sources, **{**options, "profile": draws})
    errors = {number: shot[3] for number, shot in enumerate(shots) if shot[3] is not None}
    check_failures(errors, len(shots), warns=not draws, depth=4)
    timed = zip(clock([shot[0] for shot in shots]), (shot[2] for shot in shots), strict=True)
    text, figure = _native.track(list(timed), draws, **linking)
    return f'{{"tracks":{text}}}', figure
