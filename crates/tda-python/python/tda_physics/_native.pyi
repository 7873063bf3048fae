from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import (
    Any,
    ClassVar,
    Literal,
    Protocol,
    SupportsIndex,
    TypeAlias,
    final,
    type_check_only,
)

import numpy as np
from numpy.typing import ArrayLike, NDArray
from typing_extensions import Self

from ._sources import Source

__all__ = [
    "Diagram",
    "Figure",
    "Vectoriser",
    "__version__",
    "analyse",
    "analyse_each",
    "bottleneck",
    "check_model",
    "command",
    "cubical",
    "cubical_each",
    "delay_embedding",
    "distance_matrix",
    "entropy",
    "evaluate",
    "farthest_points",
    "images_in",
    "landscape_corners",
    "matching",
    "motion",
    "optical_density",
    "p_norm",
    "read_attribute",
    "rips",
    "rips_each",
    "series_order",
    "simulate_rings",
    "simulate_solitons",
    "track",
    "train",
    "wasserstein",
]

_Floats: TypeAlias = NDArray[np.float64]
_Integers: TypeAlias = NDArray[np.int64]
_Bars: TypeAlias = Diagram | ArrayLike
_Report: TypeAlias = tuple[str, Figure | None]

@type_check_only
class _Sparse(Protocol):
    def tocoo(self) -> Any: ...

__version__: str

@final
class Figure:
    def title(self, text: str) -> Figure: ...
    def save(self, path: str | PathLike[str]) -> None: ...
    def to_svg(self) -> str: ...
    def to_png(self) -> bytes: ...

@final
class Diagram:
    __hash__: ClassVar[None]  # type: ignore[assignment]
    def __new__(
        cls,
        bars: Iterable[ArrayLike],
        direction: Literal["rising", "falling"] | None = None,
        max_scale: float | None = None,
    ) -> Self: ...
    def __getitem__(self, dimension: SupportsIndex, /) -> _Floats: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[_Floats]: ...
    def __eq__(self, other: object, /) -> bool: ...
    @property
    def direction(self) -> Literal["rising", "falling"]: ...
    @property
    def max_scale(self) -> float | None: ...
    def locations(self, dimension: SupportsIndex) -> _Integers: ...
    def cycles(self, dimension: SupportsIndex) -> list[Any]: ...
    def betti_numbers(self, scale: float) -> list[int]: ...
    def truncated(self) -> Diagram: ...
    def select(
        self,
        *,
        min_lifespan: float = 0.0,
        finite: bool = False,
        birth: tuple[float, float] | None = None,
        death: tuple[float, float] | None = None,
        drop_longest: int = 0,
    ) -> Diagram: ...
    def figure(self, unit: str = "units of the input") -> Figure: ...
    def to_json(self) -> str: ...
    def to_dict(self) -> dict[str, Any]: ...
    @classmethod
    def from_json(cls, text: str) -> Diagram: ...

def cubical(
    array: ArrayLike,
    superlevel: bool = False,
    *,
    max_dimension: int | None = None,
    construction: str = "squares",
    periodic: bool | Sequence[bool] = False,
    mask: ArrayLike | None = None,
    min_lifespan: float = 0.0,
    locations: bool = False,
    cycles: bool = False,
    threads: int | None = None,
) -> Diagram: ...
def cubical_each(
    arrays: Iterable[ArrayLike],
    superlevel: bool = False,
    *,
    max_dimension: int | None = None,
    construction: str = "squares",
    periodic: bool | Sequence[bool] = False,
    mask: ArrayLike | None = None,
    min_lifespan: float = 0.0,
    locations: bool = False,
    cycles: bool = False,
    threads: int | None = None,
) -> list[Diagram]: ...
def rips(
    points: ArrayLike | None = None,
    max_dimension: int = 1,
    *,
    distances: ArrayLike | _Sparse | None = None,
    max_scale: float | None = None,
    metric: str = "euclidean",
    vertex_values: ArrayLike | None = None,
    dtm: int | None = None,
    min_lifespan: float = 0.0,
    locations: bool = False,
    cycles: bool = False,
) -> Diagram: ...
def rips_each(
    points: Iterable[ArrayLike] | None = None,
    max_dimension: int = 1,
    *,
    distances: Iterable[ArrayLike | _Sparse] | None = None,
    max_scale: float | None = None,
    metric: str = "euclidean",
    vertex_values: ArrayLike | None = None,
    dtm: int | None = None,
    min_lifespan: float = 0.0,
    locations: bool = False,
    cycles: bool = False,
    threads: int | None = None,
) -> list[Diagram]: ...
def delay_embedding(series: ArrayLike, dimension: int, delay: int = 1) -> _Floats: ...
def farthest_points(
    points: ArrayLike, count: int, *, metric: str = "euclidean"
) -> tuple[_Integers, float]: ...
def entropy(bars: _Bars, *, dimension: int | None = None) -> float: ...
def p_norm(bars: _Bars, p: float = 2.0, *, dimension: int | None = None) -> float: ...
def landscape_corners(
    bars: _Bars, layers: int | None = None, *, dimension: int | None = None
) -> list[_Floats]: ...
def bottleneck(a: _Bars, b: _Bars, *, dimension: int | None = None) -> float: ...
def wasserstein(
    a: _Bars, b: _Bars, order: float = 1.0, *, dimension: int | None = None, tolerance: float = 0.0
) -> float: ...
def matching(
    a: _Bars, b: _Bars, order: float = 1.0, *, dimension: int | None = None, tolerance: float = 0.0
) -> tuple[float, _Integers]: ...
def distance_matrix(
    diagrams: Iterable[_Bars],
    others: Iterable[_Bars] | None = None,
    order: float = 1.0,
    *,
    dimension: int | None = None,
    tolerance: float = 0.0,
    threads: int | None = None,
) -> _Floats: ...
def optical_density(atoms: ArrayLike, probe: ArrayLike, dark: ArrayLike) -> _Floats: ...

# The rest serves the package's own modules.

@final
class Vectoriser:
    def __new__(cls, text: str) -> Self: ...
    @classmethod
    def fit(cls, kind: str, diagrams: Iterable[_Bars], **options: Any) -> Vectoriser: ...
    def transform(self, diagrams: Iterable[_Bars], **options: Any) -> _Floats: ...
    @property
    def samples(self) -> _Floats: ...
    @property
    def lifespan_samples(self) -> _Floats: ...
    @property
    def shape(self) -> tuple[int, int]: ...
    def to_json(self) -> str: ...

def analyse(name: str, sources: list[Source], draws: bool, /, **options: Any) -> _Report: ...
def analyse_each(
    name: str, sources: list[Source], /, **options: Any
) -> list[tuple[str | None, int, str | None, str | None]]: ...
def motion(sources: list[Source], draws: bool, /, **options: Any) -> _Report: ...
def track(shots: list[tuple[float, str | None]], draws: bool, /, **options: Any) -> _Report: ...
def train(examples: list[list[float]], labels: list[int], /, **options: Any) -> str: ...
def evaluate(
    examples: list[list[float]], labels: list[int], draws: bool, /, **options: Any
) -> _Report: ...
def check_model(text: str) -> None: ...
def simulate_rings(count: int, /, **options: Any) -> tuple[_Floats, str]: ...
def simulate_solitons(count: int, /, **options: Any) -> tuple[_Floats, str]: ...
def images_in(folder: str) -> list[tuple[Path, str | None]]: ...
def series_order(files: list[str]) -> list[int]: ...
def read_attribute(file: str, name: str) -> float: ...
def command(arguments: list[str]) -> int: ...
