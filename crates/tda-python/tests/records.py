"""Checks that hold for every result of the two tools."""

import pickle

from tda_physics._records import Record


def check_attributes(record):
    """Each key of the JSON is an attribute, all the way down, and no required one is missing."""
    fields, declared = record.to_dict(), record._keys
    assert set(fields) <= set(declared), type(record)
    for key, kind in declared.items():
        value = getattr(record, key)
        assert value is not None or isinstance(None, kind), (type(record), key)
        for part in value if isinstance(value, list) else [value]:
            if isinstance(part, Record):
                check_attributes(part)


def check(result, expected):
    """`result` is the command's `expected`, draws itself, and does both after a pickle."""
    for it in (result, pickle.loads(pickle.dumps(result))):
        assert it.to_dict() == expected
        assert it == result and it._repr_svg_().startswith("<svg")
    assert repr(result).startswith(type(result).__name__) and len(repr(result)) < 1000
    check_attributes(result)


def check_rows(rows, lines):
    """Each row holds the command's line."""
    assert len(rows) == len(lines) > 0
    for row, line in zip(rows, lines, strict=True):
        assert line.items() <= row.items()
        assert row["error"] == line.get("error")
