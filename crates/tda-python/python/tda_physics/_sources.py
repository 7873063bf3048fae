"""Images from arrays, paths, astropy and eht-imaging, in the forms that the native module reads."""

import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._arrays import Array, filled


class Planes(NamedTuple):
    """An image or a stack, and then any companions of its shape: Q, U and V, or probe and dark."""

    planes: list[Array]
    #: A pixel's side and the turn of the axes, both in radians, and whether row 0 is north.
    sky: tuple[float, float, bool] | None = None
    time: float | None = None


class Refused(NamedTuple):
    """An item of a batch that is no image."""

    file: str | None
    error: str


#: A string is a path, and bytes are a FITS file.
Source = Planes | Refused | str | bytes


class Intake(NamedTuple):
    """The options that bear on inputs which the reader of files never sees."""

    #: Parts an array into an image and its companions.
    part: Callable[[Array], list[Array]] | None = None
    #: The Stokes planes that are wanted, of which the first is the image.
    stokes: str = "I"
    #: Whether the caller has said which way the axes run.
    has_directions: bool = False
    #: Whether the caller has a value for each image, such as a time, and so relies on their order.
    is_paired: bool = False


def of_image(image: Any, intake: Intake) -> list[Source]:
    """One input. A list is the rows of an array, and a path is made absolute for a later figure."""
    found = _of_item(image, intake)
    return [os.path.abspath(it) if isinstance(it, str) else it for it in found]


def of_batch(images: Any, intake: Intake) -> list[Source]:
    """One input, or any iterable of them. A bad item is kept, to become a row."""
    is_array = hasattr(images, "__array__") and getattr(images, "ndim", None) != 1
    is_one = is_array or isinstance(images, str | bytes | Mapping) or _hdus(images) is not None
    if is_one or not isinstance(images, Iterable):
        return _of_item(images, intake)
    sources: list[Source] = []
    for item in images:
        try:
            sources += _of_item(item, intake)
        except (OSError, ValueError) as error:
            if intake.is_paired and isinstance(item, str | os.PathLike):
                raise
            sources.append(Refused(None, str(error)))
    return sources


def in_series_order(sources: list[Source]) -> list[Source]:
    """As the command does, puts shot_2 before shot_10 if the files come in alphabetical order."""
    files = [source for source in sources if isinstance(source, str)]
    if len(files) < len(sources):
        return sources
    return [files[position] for position in _native.series_order(files)]


def _of_item(item: Any, intake: Intake) -> list[Source]:
    if isinstance(item, str | bytes | os.PathLike):
        return _of_path(os.fsdecode(item), intake)
    if (hdus := _hdus(item)) is not None:
        return [_fits_file(hdus)]
    if hasattr(item, "psize") and hasattr(item, "im_list"):
        frames = zip(item.im_list(), item.times, strict=True)
        return [_of_ehtim(image, time, intake, north_first=True) for image, time in frames]
    if hasattr(item, "psize") and hasattr(item, "imarr"):
        return [_of_ehtim(item, getattr(item, "time", None), intake, north_first=False)]
    if isinstance(item, Mapping):
        raise ValueError("an open file or a dict is no image; give its path, or one of its arrays")
    if intake.stokes[0] != "I":
        raise ValueError(f"an array has no Stokes {intake.stokes}; give that plane itself")
    array = filled(item, np.nan)
    return [Planes(intake.part(array) if intake.part else [array])]


def _of_path(path: str, intake: Intake) -> list[Source]:
    if not os.path.isdir(path):
        is_pattern = "*" in path and not os.path.exists(path)
        return [Refused(path, "no such file; glob.glob expands a pattern") if is_pattern else path]
    listed = [(os.fspath(file), error) for file, error in _native.images_in(path)]
    files = [file for file, _ in listed]
    if intake.is_paired and _native.series_order(files) != list(range(len(files))):
        raise ValueError(
            f"the files in {path} come in one order by name and in another by number, as 10 and 2 "
            "do; give a list of their paths, in the order of your values"
        )
    return [file if error is None else Refused(file, error) for file, error in listed]


def _hdus(item: Any) -> list[Any] | None:
    """The HDUs of an astropy HDU, HDUList or CCDData. Nobody has one without importing astropy."""
    fits = sys.modules.get("astropy.io.fits")
    if fits is None:
        return None
    if hasattr(item, "to_hdu") and hasattr(item, "wcs"):
        hdu = item.to_hdu(hdu_mask=None, hdu_uncertainty=None)[0]
        hdu.data = filled(item, np.nan)
        return [hdu]
    if isinstance(item, fits.HDUList):
        return list(item)
    return [item] if isinstance(getattr(item, "header", None), fits.Header) else None


def _fits_file(hdus: list[Any]) -> bytes:
    """The images as a FITS file, so that the reader of files finds their sky, Stokes and time."""
    fits = sys.modules["astropy.io.fits"]
    file = fits.HDUList()
    for hdu in hdus:
        kind = fits.ImageHDU if file else fits.PrimaryHDU
        # astropy drops the header's scaling as it applies it, so the data must be read first.
        data = hdu.data if hdu.is_image else None
        file.append(kind(data, hdu.header if hdu.is_image else None))
    saved = io.BytesIO()
    file.writeto(saved, output_verify="ignore")
    return saved.getvalue()


def _of_ehtim(image: Any, time: float | None, intake: Intake, north_first: bool) -> Planes:
    """Rows run as in the file that eht-imaging would save, so that the results are the same."""
    if intake.has_directions:
        raise ValueError("an eht-imaging image knows its north; north_first is for its imarr()")
    if getattr(image, "polrep", "stokes") != "stokes":
        image = image.switch_polrep("stokes")
    stokes = _stokes_planes(image, intake.stokes)
    planes = [plane if north_first else plane[::-1] for plane in stokes]
    sky = (float(image.psize), float(getattr(image, "pa", 0.0)), north_first)
    return Planes(planes, sky, None if time is None else float(time))


def _stokes_planes(image: Any, names: str) -> Iterator[Array]:
    for name in names:
        plane = filled(image.imarr(name), np.nan)
        if plane.size > 0:
            yield plane
        elif name != "V" or names == "V":
            raise ValueError(f"the image has no Stokes {name} plane")
