"""What the calls of the two tools share."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, TypedDict

from . import _native
from ._arrays import filled
from ._records import Record, Report
from ._sources import Source

Row = dict[str, Any]


class Reading(TypedDict, total=False):
    """How a file is read, as by the command's options of the same names."""

    dataset: str
    stokes: str
    channel: str
    header: bool
    index_column: bool
    columns: list[str]
    decimal_comma: bool


def analyse(tool: str, sources: list[Source], options: Mapping[str, Any], draws: bool) -> Report:
    return _native.analyse(tool, sources, draws, **options)


def rows(tool: str, sources: list[Source], options: Mapping[str, Any]) -> Iterator[Row]:
    """The command's JSON line for each image, with an `error` of None where there is none."""
    for file, index, text, error in _native.analyse_each(tool, sources, **options):
        yield {"file": file, "index": index, **json.loads(text or "{}"), "error": error}


def with_columns(row: Row, result: type[Record], part: type[Record] | None, of_part: Row) -> Row:
    """`row` with the fields of one of its parts as columns, and None in any that it lacks."""
    columns = [*result._keys, *(part._keys if part else ())]
    return {"file": None, "index": None, **dict.fromkeys(columns), **row, **of_part}


def numbers(name: str, given: Any) -> Any:
    """A number, or a list of them from any sequence. A Quantity keeps its own unit."""
    if given is None:
        return None
    try:
        return filled(given, float("nan")).astype(float).tolist()
    except ValueError:
        raise ValueError(f"{name} must be in plain numbers, but it is {given!r:.60}") from None
