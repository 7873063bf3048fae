"""The options of the ring tool, and the forms in which the native module takes them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .. import _sources
from .._arrays import Array, Floats
from .._calls import Reading

#: A number in the sky's unit, text such as "0.05mas", or an astropy Quantity.
Length = Any

_LENGTHS = ("pixel_scale", "field_of_view", "beam", "diameters", "min_death", "max_death")


class Framing(Reading, total=False):
    pixel_scale: Length
    north_first: bool
    west_first: bool
    field_of_view: Length
    beam: Length


class FinderOptions(Framing, total=False):
    centre: tuple[float, float]
    diameters: Length
    min_fill: float
    min_significance: float
    min_arc: float
    noise: float


class FindOptions(FinderOptions, total=False):
    polarisation: bool
    profile: bool
    stretch: str


class ScanOptions(Framing, total=False):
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


def intake(options: Mapping[str, Any], is_paired: bool = False) -> _sources.Intake:
    is_polarised = bool(options.get("polarisation"))
    stokes = str(options.get("stokes") or "I").upper()
    if stokes not in ("I", "Q", "U", "V"):
        raise ValueError(f"stokes must be I, Q, U or V, but it is {options['stokes']!r}")
    return _sources.Intake(
        part=_stokes_planes if is_polarised else None,
        stokes="IQUV" if is_polarised else stokes,
        has_directions=any(options.get(key) is not None for key in ("north_first", "west_first")),
        is_paired=is_paired,
    )


def _stokes_planes(array: Array) -> list[Array]:
    if array.ndim not in (3, 4) or array.shape[-3] not in (3, 4):
        raise ValueError(
            f"the array has shape {array.shape}, but polarisation needs the planes I, Q, U and "
            "perhaps V, each an image"
        )
    return list(np.moveaxis(array, -3, 0))


def as_text(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options with each length as the command would get it, so that one parser reads both."""
    return {
        key: _text(it) if key in _LENGTHS and it is not None else it for key, it in options.items()
    }


def _text(length: Length) -> str:
    if isinstance(length, list | tuple) or getattr(length, "ndim", 0) > 0:
        texts = [_text(part) for part in length]
        # The command would give a bare first length the unit of the second.
        if (
            len(texts) > 1
            and texts[1][-1:].isalpha()
            and texts[1] != "inf"
            and texts[0][-1:].isdigit()
        ):
            texts[0] += "uas"
        return ",".join(texts)
    if hasattr(length, "unit"):
        return f"{float(length.value)}{length.unit}"
    return str(float(length) if isinstance(length, np.floating) else length)
