"""Check `tda diagram` against GUDHI, bit for bit, under every cubical option."""

import itertools
import json
import subprocess
import tempfile
from pathlib import Path

import gudhi
import numpy as np

ROOT = Path(__file__).parent.parent
PERIODIC = {"": [False, False], "rows": [True, False], "cols": [False, True], "both": [True, True]}


def images(rng: np.random.Generator) -> list[np.ndarray]:
    """Noise, ties, plateaus and thin strips; NaN marks the masked pixels."""
    drawn = []
    for levels, masked in itertools.product([1, 2, 4, 10**9], [0, 0.1, 0.5] * 8):
        image = rng.integers(0, levels, rng.integers(2, rng.choice([5, 30]), 2)) / 7
        drawn.append(np.where(rng.random(image.shape) < masked, np.nan, image))
    return drawn


def gudhi_bars(levels: np.ndarray, construction: str, periodic: str) -> list[list[list[float]]]:
    cells = "top_dimensional_cells" if construction == "squares" else "vertices"
    complex_ = gudhi.PeriodicCubicalComplex(
        periodic_dimensions=PERIODIC[periodic], **{cells: np.nan_to_num(levels, nan=np.inf)}
    )
    complex_.compute_persistence(homology_coeff_field=2)
    bars = (complex_.persistence_intervals_in_dimension(k).tolist() for k in range(3))
    return [sorted(bar for bar in found if bar[0] < bar[1]) for found in bars]


def main() -> None:
    subprocess.run(["cargo", "build", "--release", "-q", "-p", "tda-cli"], cwd=ROOT, check=True)
    drawn = images(np.random.default_rng())
    compared = 0
    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/{index}.npy" for index in range(len(drawn))]
        for path, image in zip(paths, drawn, strict=True):
            np.save(path, image)
        for sign, construction, periodic in itertools.product(
            [1, -1], ["squares", "vertices"], PERIODIC
        ):
            options = ["--filtration", "sublevel" if sign == 1 else "superlevel", "--mask-nan"]
            options += ["--construction", construction, "--max-dim", "2", "--format", "json"]
            options += ["--periodic", periodic] if periodic else []
            command = [str(ROOT / "target/release/tda"), "diagram", *paths, *options]
            lines = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
            for image, record in zip(drawn, map(json.loads, lines), strict=True):
                ours = [
                    sorted([sign * b, np.inf if d is None else sign * d] for b, d in record[key])
                    for key in ("h0", "h1", "h2")
                ]
                if ours != gudhi_bars(sign * image, construction, periodic):
                    raise SystemExit(f"{' '.join(options)} differs from GUDHI on\n{image!r}")
                compared += 1
    print(f"{compared} diagrams equal GUDHI's")


if __name__ == "__main__":
    main()
