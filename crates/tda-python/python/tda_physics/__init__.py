"""Fast, exact persistent homology, with tools for black-hole rings and dark solitons.

Diagrams
    cubical, rips, cubical_each, rips_each, Diagram, delay_embedding, farthest_points
Summaries and distances
    entropy, p_norm, landscape_corners, bottleneck, wasserstein, matching, distance_matrix
Transformers, for scikit-learn or on their own
    Cubical, Rips, BettiCurve, Landscape, Silhouette, PersistenceImage, Entropy, Norm
Tools
    rings, solitons
"""

import importlib
from typing import TYPE_CHECKING

from ._errors import NotComputedError
from ._native import (
    Diagram,
    Figure,
    __version__,
    bottleneck,
    cubical,
    cubical_each,
    delay_embedding,
    distance_matrix,
    entropy,
    farthest_points,
    landscape_corners,
    matching,
    p_norm,
    rips,
    rips_each,
    wasserstein,
)

__all__ = [
    "BettiCurve",
    "Cubical",
    "Diagram",
    "Entropy",
    "Figure",
    "Landscape",
    "Norm",
    "NotComputedError",
    "PersistenceImage",
    "Rips",
    "Silhouette",
    "__version__",
    "bottleneck",
    "cubical",
    "cubical_each",
    "delay_embedding",
    "distance_matrix",
    "entropy",
    "farthest_points",
    "landscape_corners",
    "matching",
    "p_norm",
    "rings",
    "rips",
    "rips_each",
    "solitons",
    "wasserstein",
]

if TYPE_CHECKING:
    from . import rings, solitons
    from .transformers import (
        BettiCurve,
        Cubical,
        Entropy,
        Landscape,
        Norm,
        PersistenceImage,
        Rips,
        Silhouette,
    )
else:
    # These import NumPy, which would take longer than most runs of the `tda` command.
    def __getattr__(name: str) -> object:
        if name in ("rings", "solitons", "transformers"):
            return importlib.import_module(f".{name}", __name__)
        if name in __all__:
            return getattr(__getattr__("transformers"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
