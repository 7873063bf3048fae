"""Attributes on the JSON that the native module gives.

A class declares its attributes' types and nothing more: the values, and so `to_dict`, are the
command's own.
"""

import copy
import json
import types
import typing
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np

from ._native import Figure

if TYPE_CHECKING:
    from typing_extensions import Self

Report = tuple[str, Figure | None]
ResultT = TypeVar("ResultT", bound="Result")

MOST_SHOWN = 6


class Record:
    """A result, or a part of one. The key `class` is the attribute `class_`."""

    #: The keys that `repr` shows, unless it shows all.
    _shown: ClassVar[tuple[str, ...]] = ()
    #: The type of each key.
    _keys: ClassVar[dict[str, Any]]

    def __init_subclass__(cls) -> None:
        hints = typing.get_type_hints(cls).items()
        cls._keys = {name.removesuffix("_"): it for name, it in hints if not name.startswith("_")}

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = fields

    def to_dict(self) -> dict[str, Any]:
        """The JSON of the `tda` command, less `file` and `index`, as plain lists and numbers."""
        return copy.deepcopy(self._fields)

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            key = name.removesuffix("_")
            kind = self._keys.get(key)
            if kind is None:
                raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
            return _as(kind, self._fields.get(key))

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *map(_attribute, self._keys)]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._fields == other._fields

    def __repr__(self) -> str:
        keys = self._shown or tuple(self._fields)
        parts = [f"{_attribute(key)}={_brief(getattr(self, key))}" for key in keys]
        more = ["..."] if len(keys) < len(self._fields) else []
        return f"{type(self).__name__}({', '.join(parts + more)})"


class Result(Record):
    """What a tool found. Jupyter shows its figure.

    It keeps a reference to its input, from which the figure is made when it is asked for.
    """

    def __init__(self, fields: dict[str, Any], redo: Callable[[bool], Report]) -> None:
        super().__init__(fields)
        self._redo = redo

    @classmethod
    def _of(cls, analyse: Callable[[bool], Report]) -> "Self":
        """`analyse` is told whether to draw, and must pickle."""
        return cls(json.loads(analyse(False)[0]), analyse)

    def figure(self) -> Figure:
        """The result's figure; for a fit, features or a prediction, the image alone.

        It needs the input to be as it was.
        """
        text, figure = self._redo(True)
        if figure is None or json.loads(text) != self._fields:
            raise ValueError("the input has changed since this result was found; analyse it again")
        return figure

    def _repr_svg_(self) -> str | None:
        try:
            return self.figure().to_svg()
        except (OSError, ValueError):
            return None


def _attribute(key: str) -> str:
    return "class_" if key == "class" else key


def _as(kind: Any, value: Any) -> Any:
    """A JSON value as the type that its attribute declares."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if value is None:
        return None
    if origin in (types.UnionType, typing.Union):
        return _as(arguments[0], value)
    if origin is list:
        return [_as(arguments[0], item) for item in value]
    if origin is tuple:
        return tuple(value)
    if isinstance(value, list):
        return np.array(value)
    if hasattr(kind, "from_json"):
        return kind.from_json(json.dumps(value))
    return kind(value) if isinstance(value, dict) else value


def _brief(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    if not isinstance(value, list | tuple | np.ndarray):
        return str(value) if isinstance(value, np.generic) else repr(value)
    if len(value) > MOST_SHOWN:
        return f"[{_brief(value[0])}, ... {len(value) - 1} more]"
    return f"[{', '.join(map(_brief, value))}]"
