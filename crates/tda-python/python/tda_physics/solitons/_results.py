"""The results of the soliton tool."""

from __future__ import annotations

from collections.abc import Iterator

from .._arrays import Floats, Integers
from .._native import Diagram
from .._records import Record, Result


class Cloud(Record):
    """A Thomas-Fermi cloud. `angle` is that of its long axis, in degrees."""

    row: float
    col: float
    long_radius: float
    short_radius: float
    angle: float
    peak: float
    offset: float


class _InMicrometres(Record):
    row_um: float | None
    col_um: float | None
    width_um: float | None


class Soliton(_InMicrometres):
    """A dark stripe. `kind` is "kink", "partial" or "solitonic-vortex"."""

    _shown = ("kind", "row", "col", "depth", "width", "significance")
    kind: str
    row: float
    col: float
    position: float
    position_error: float
    depth: float
    depth_error: float
    width: float
    angle: float
    significance: float
    lifespan: float
    partial: bool


class Vortex(_InMicrometres):
    """A round hole in a cloud."""

    row: float
    col: float
    depth: float
    width: float
    significance: float


class Profile(Record):
    """A cloud summed along its stripes, and the diagram of its dips."""

    angle: float
    positions: Floats
    density: Floats
    background: Floats
    score: Floats
    diagram: Diagram
    dips: Floats


class Detection(Result):
    """What `detect` found. `class_` is 0 for no soliton, 1 for one, and 2 for several."""

    _shown = ("count", "solitons", "vortices")
    class_: int
    count: int
    solitons: list[Soliton]
    vortices: list[Vortex]
    centre: tuple[float, float]
    cloud: Cloud
    profile: Profile | None


class BrightSoliton(_InMicrometres):
    """A lump of atoms on an empty background."""

    row: float
    col: float
    height: float
    width: float
    length: float
    angle: float
    significance: float


class BrightDetection(Result):
    """What `detect_bright` found."""

    class_: int
    count: int
    solitons: list[BrightSoliton]


class Thermal(Record):
    """The Gaussian of the thermal atoms."""

    peak: float
    sigma_along: float
    sigma_across: float


class CloudFit(Result):
    """What `fit` found. The radii are the condensate's."""

    shape: str
    row: float
    col: float
    long_radius: float
    short_radius: float
    angle: float
    peak: float
    offset: float
    condensate_fraction: float
    thermal: Thermal | None
    summed_density: float
    residual: float
    long_radius_um: float | None
    short_radius_um: float | None


class LineFit(Result):
    """What `fit_line` found."""

    col: float
    radius: float
    peak: float
    offset: float
    radius_um: float | None


class Track(Record):
    """One soliton through a series. `frequency` is in cycles per unit of time."""

    _shown = ("times", "velocity", "frequency", "amplitude")
    shots: Integers
    times: Floats
    positions: Floats
    position_errors: Floats
    depths: Floats
    angle: float
    velocity: float | None
    velocity_error: float | None
    frequency: float | None
    frequency_error: float | None
    amplitude: float | None
    amplitude_error: float | None
    phase: float | None
    centre: float | None
    velocity_um: float | None
    amplitude_um: float | None


class Tracks(Result):
    """The tracks of a series, longest first. It can be indexed, as a list is."""

    tracks: list[Track]

    def __len__(self) -> int:
        return len(self._fields["tracks"])

    def __getitem__(self, index: int) -> Track:
        return self.tracks[index]

    def __iter__(self) -> Iterator[Track]:
        return iter(self.tracks)


class FeatureVector(Result):
    """The six numbers that a classifier sees."""

    features: Floats


class Prediction(Result):
    """A model's class for an image, and the probability of each class."""

    class_: int
    meaning: str
    probabilities: Floats


class Scores(Result):
    """A classifier's scores on unseen images. `confusion` has a row for each true class."""

    precision: Floats
    recall: Floats
    f1: Floats
    macro_f1: float
    accuracy: float
    confusion: Integers
