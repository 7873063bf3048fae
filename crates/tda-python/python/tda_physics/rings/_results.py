"""The results of the ring tool."""

from __future__ import annotations

from .._arrays import Floats, Integers
from .._records import Record, Result


class Hole(Record):
    """The dark middle that a ridge closes."""

    rim: float
    floor: float
    rim_threshold: float
    floor_threshold: float
    fill: float
    significance: float | None


class Mode(Record):
    """An angular Fourier mode of a ring's brightness."""

    amplitude: float
    orientation: float


class Polarisation(Record):
    """The fractional polarisation of a ring's source, and its β₂."""

    net: float
    mean: float
    circular: float | None
    beta2_amplitude: float
    beta2_phase: float


class Profile(Record):
    """The brightness about a ring's centre, with a row for each angle."""

    angles: Floats
    radii: Floats
    brightness: Floats


class Ring(Record):
    """A measured ring, crescent or rejected candidate. `row` and `col` are in pixels."""

    _shown = ("row", "col", "diameter", "width", "orientation", "asymmetry")
    row: float
    col: float
    diameter: float
    scatter: float
    width: float
    width_error: float
    orientation: float
    orientation_error: float
    asymmetry: float
    asymmetry_error: float
    ellipticity: float | None
    ellipticity_angle: float | None
    modes: list[Mode]
    central_brightness: float
    signal_to_noise: float | None
    source_share: float
    evenness: float
    closure: float
    roughness: float
    arc: float
    hole: Hole | None
    polarisation: Polarisation | None
    profile: Profile | None


class Evidence(Record):
    """The numbers that hold for a whole image."""

    hole: Hole | None
    arc: float
    noise: float
    sky_level: float
    negative_fraction: float


class Verdict(Result):
    """What `find` found. `class_` is "ring", "crescent" or "none", and the main ring is first."""

    _shown = ("class", "reason", "unit", "rings")
    class_: str
    reason: str
    unit: str
    time: float | None
    rings: list[Ring]
    candidate: Ring | None
    evidence: Evidence


class Motion(Result):
    """How the pattern on a ring turns: `pattern_speed` is in degrees per unit of time."""

    pattern_speed: float | None
    pattern_speed_error: float | None
    correlation: float | None
    frames: int
    frame_time: float
    unit: str
    ring: Ring


class Step(Record):
    """The metronized image at one threshold."""

    threshold: float
    points: int
    pieces: int
    holes: int
    open_holes: int
    bars: Floats
    gaps: Floats


class Transition(Record):
    """The thresholds, pieces and holes on each side of a change of the Betti numbers."""

    thresholds: tuple[float, float]
    pieces: tuple[int, int]
    holes: tuple[int, int]


class TrackedHole(Record):
    """A hole that is followed through the thresholds."""

    t_min: float
    t_max: float
    contrast: float
    l_birth: float
    l_death: float
    diameter: float
    threshold: float
    nested: bool


class PhaseDiagram(Record):
    """The number of holes at each cutoff L and threshold T."""

    cutoffs: Floats
    thresholds: Floats
    holes: Integers


class Scan(Result):
    """What `scan` found, with the hole of greatest contrast first."""

    _shown = ("class", "strong", "unit", "holes")
    class_: str
    strong: bool
    noisy: bool
    scan: list[Step]
    transitions: list[Transition] | None
    holes: list[TrackedHole]
    hot_spots: int
    separations: Floats
    cell_size: float
    unit: str
    negative_fraction: float
    time: float | None
    phase_diagram: PhaseDiagram | None
