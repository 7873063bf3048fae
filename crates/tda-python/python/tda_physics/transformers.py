"""Filtrations and summaries as transformers, for a scikit-learn `Pipeline` or on their own.

`Cubical` and `Rips` turn a batch of arrays into a list of diagrams. The others turn diagrams, or
(n, 2) arrays of bars, into a matrix with a row for each. None of them imports scikit-learn.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Floats
from ._native import Diagram

if TYPE_CHECKING:
    from typing_extensions import Self

__all__ = ["BettiCurve", "Cubical", "Entropy", "Landscape", "Norm", "PersistenceImage", "Rips"]
__all__ += ["Silhouette"]

Diagrams = Iterable[Diagram | ArrayLike]


@dataclass(eq=False)
class _Transformer:
    """The protocol of scikit-learn, in which the fields are the parameters."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters, by name."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **parameters: Any) -> Self:
        """Changes some parameters."""
        for name, value in parameters.items():
            if name not in (known := list(self.get_params())):
                raise ValueError(f"{type(self).__name__} has no parameter {name!r}, only {known}")
            setattr(self, name, value)
        return self

    def fit(self, X: Any, y: Any = None) -> Self:
        """Does nothing, since there is nothing to learn."""
        return self

    def transform(self, X: Any) -> Any:
        raise NotImplementedError

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """`fit` and then `transform`."""
        inputs = X if hasattr(X, "__len__") or not isinstance(X, Iterable) else list(X)
        return self.fit(inputs).transform(inputs)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The name of each column."""
        return np.array([type(self).__name__.lower()], object)

    def set_output(self, *, transform: str | None = None) -> Self:
        """With "pandas", a summary gives a DataFrame. Diagrams are always a list."""
        if transform not in (None, "default", "pandas"):
            raise ValueError(f'the output must be "default" or "pandas", but it is {transform!r}')
        if transform is not None:
            # scikit-learn's `clone` copies an attribute of this name.
            self._sklearn_output_config = {"transform": transform}
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=False),
            transformer_tags=TransformerTags(),
            input_tags=InputTags(two_d_array=False, three_d_array=True),
        )


@dataclass(eq=False)
class Cubical(_Transformer):
    """The diagram of each line, image or volume. The parameters are those of `cubical`."""

    superlevel: bool = False
    max_dimension: int | None = None
    construction: str = "squares"
    periodic: bool | Sequence[bool] = False
    mask: ArrayLike | None = None
    min_lifespan: float = 0.0
    threads: int | None = None

    def transform(self, X: Any) -> list[Diagram]:
        """The diagram of each array of a list or a stack."""
        return _native.cubical_each(_rows(X), **self.get_params())


@dataclass(eq=False)
class Rips(_Transformer):
    """The diagram of each cloud. The parameters are those of `rips`.

    With `metric="precomputed"` each input is a matrix of distances.
    """

    max_dimension: int = 1
    max_scale: float | None = None
    metric: str = "euclidean"
    dtm: int | None = None
    min_lifespan: float = 0.0
    threads: int | None = None

    def transform(self, X: Any) -> list[Diagram]:
        """The diagram of each cloud of a list or a stack."""
        options = self.get_params()
        if self.metric != "precomputed":
            return _native.rips_each(_rows(X), **options)
        del options["metric"]
        return _native.rips_each(distances=_rows(X), **options)


@dataclass(eq=False)
class _Summary(_Transformer):
    dimension: int | None = None

    def _output(self, table: Floats, X: Any) -> Any:
        if getattr(self, "_sklearn_output_config", {}).get("transform") != "pandas":
            return table
        import pandas

        index = X.index if isinstance(X, pandas.Series) else None
        return pandas.DataFrame(table, index, self.get_feature_names_out())

    def _column(self, summary: Callable[..., float], X: Diagrams) -> Any:
        if isinstance(X, Diagram):
            raise ValueError("a batch is a list of diagrams; give [diagram]")
        numbers = [summary(diagram, **self.get_params()) for diagram in X]
        return self._output(np.reshape(numbers, (-1, 1)), X)


@dataclass(eq=False)
class Entropy(_Summary):
    """The persistent entropy of one `dimension` of each diagram."""

    def transform(self, X: Diagrams) -> Any:
        """A matrix of one column."""
        return self._column(_native.entropy, X)


@dataclass(eq=False)
class Norm(_Summary):
    """The `p`-norm of the lifespans in one `dimension` of each diagram."""

    p: float = 2.0

    def transform(self, X: Diagrams) -> Any:
        """A matrix of one column."""
        return self._column(_native.p_norm, X)


@dataclass(eq=False)
class _Vectoriser(_Summary):
    _kind: ClassVar[str]

    def fit(self, X: Diagrams, y: Any = None) -> Self:
        """Fixes the sample points: those of the ranges that were given, or else over these bars."""
        self.vectoriser_ = _native.Vectoriser.fit(self._kind, X, **self._options())
        return self

    def transform(self, X: Diagrams) -> Any:
        """A row for each diagram, flattened from `shape_`."""
        return self._output(self._fitted().transform(X, **self._options()), X)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The name of each column, such as `landscape_7`."""
        [name], (rows, cols) = super().get_feature_names_out(), self.shape_
        return np.array([f"{name}_{number}" for number in range(rows * cols)], object)

    @property
    def samples_(self) -> Floats:
        """The scales at which a curve is sampled, or the births of an image's columns."""
        return self._fitted().samples

    @property
    def shape_(self) -> tuple[int, int]:
        """A landscape's layers, an image's lifespans or else 1, by the samples."""
        return self._fitted().shape

    def __sklearn_is_fitted__(self) -> bool:
        return "vectoriser_" in vars(self)

    def _options(self) -> dict[str, Any]:
        return self.get_params()

    def _fitted(self) -> _native.Vectoriser:
        if not self.__sklearn_is_fitted__():
            raise _NotFittedError(f"this {type(self).__name__} is not fitted; call fit first")
        return self.vectoriser_


class _NotFittedError(ValueError, AttributeError):
    """As scikit-learn's own, so that `hasattr` works on what a fit gives."""


@dataclass(eq=False)
class BettiCurve(_Vectoriser):
    """How many bars of one `dimension` are alive at each of `resolution` scales over `range`."""

    _kind = "betti"
    resolution: int = 100
    range: tuple[float, float] | None = None
    threads: int | None = None


@dataclass(eq=False)
class Landscape(_Vectoriser):
    """The first `layers` of the persistence landscape, each at `resolution` scales over `range`."""

    _kind = "landscape"
    layers: int = 5
    resolution: int = 100
    range: tuple[float, float] | None = None
    threads: int | None = None


@dataclass(eq=False)
class Silhouette(_Vectoriser):
    """The mean of the bars' tents, each weighted by its lifespan to `weight_power`."""

    _kind = "silhouette"
    resolution: int = 100
    range: tuple[float, float] | None = None
    weight_power: float = 1.0
    threads: int | None = None


@dataclass(eq=False)
class PersistenceImage(_Vectoriser):
    """A Gaussian at the birth and lifespan of each bar, weighted by its lifespan to `weight_power`.

    `resolution` is the pixels on a side, or (lifespans, births). `bandwidth` is the standard
    deviation, by default one pixel on each axis.
    """

    _kind = "image"
    resolution: int | tuple[int, int] = 20
    birth_range: tuple[float, float] | None = None
    lifespan_range: tuple[float, float] | None = None
    bandwidth: float | None = None
    weight_power: float = 1.0
    threads: int | None = None

    @property
    def lifespan_samples_(self) -> Floats:
        """The lifespans of the image's rows."""
        return self._fitted().lifespan_samples

    def _options(self) -> dict[str, Any]:
        sides = self.resolution
        return {**self.get_params(), "resolution": (sides, sides) if np.ndim(sides) == 0 else sides}


def _rows(X: Any) -> Any:
    """Iterating over a DataFrame would give the names of its columns."""
    return X.to_numpy() if hasattr(X, "columns") else X
