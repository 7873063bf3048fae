"""Arrays that Rust can borrow, from whatever else users bring.

A plain array of a common type in the machine's byte order never comes here.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


def split(values: Any) -> tuple[Array, Array | None]:
    """The values, copied only if they must be, and their mask if any of them is masked."""
    if hasattr(values, "tocoo"):
        raise ValueError("a sparse matrix can only be the distances= of rips")
    try:
        # Only NumPy's masked constructor keeps the masks of the arrays in a list.
        array = (np.ma.asanyarray if isinstance(values, list | tuple) else np.asanyarray)(values)
        mask = np.ma.getmask(array)
        data = np.asarray(getattr(array, "unmasked", array))
        if data.dtype == object and data.ndim > 0:
            data = data.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"the input is not an array of real numbers: {error}") from None
    if data.dtype.kind not in "biuf":
        found = f"a {type(values).__name__}" if data.ndim == 0 else f"an array of {data.dtype}"
        raise ValueError(f"the input must be an array of real numbers, but it is {found}")
    is_odd_float = data.dtype.kind == "f" and data.dtype.itemsize not in (4, 8)
    dtype = np.dtype(np.float64) if is_odd_float else data.dtype.newbyteorder("=")
    return np.require(data, dtype, "A"), (np.asarray(mask) if np.any(mask) else None)


def filled(values: Any, fill: float) -> Array:
    data, mask = split(values)
    return data if mask is None else np.where(mask, np.float64(fill), data)


def points(values: Any) -> tuple[Array, list[int] | None]:
    """The points with no masked coordinate, and their rows if that is not all of them."""
    data, mask = split(values)
    if mask is None or data.ndim != 2:
        return data, None
    rows = np.flatnonzero(~mask.any(axis=1))
    return data[rows], rows.tolist()


def bars(values: Any) -> tuple[Array, None]:
    """A bar with a masked end gets no length."""
    data, mask = split(values)
    if mask is None or data.ndim != 2:
        return data, None
    return np.where(mask.any(axis=1, keepdims=True), 0, data), None


def triplets(matrix: Any) -> tuple[int, Array, Array, Array]:
    """The size, rows, columns and values of a SciPy sparse matrix."""
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"the matrix has shape {matrix.shape}, but a distance matrix is square")
    entries = matrix.tocoo(copy=True)
    # In SciPy's terms, the entries for one pair add up.
    entries.sum_duplicates()
    values = split(entries.data)[0].astype(np.float64, copy=False)
    return matrix.shape[0], entries.row.astype(np.uintp), entries.col.astype(np.uintp), values
