"""Times `tda rings` beside the paper's method on the fastest Python parts, on one thread.

    benches/run rings.py [--sizes 64 80] [--count 2000] [--seed 0]

Our times are end to end: starting the command, reading a .npy stack and writing JSON. The
baseline is `grid_scan` on images that are already in memory. Its counts must equal ours.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from peers.paper_methods import grid_scan

ROOT = Path(__file__).resolve().parent.parent
BASELINE_IMAGES = 200
KINDS = {"rings": "ring,ellipse,hot-spots,nested", "all kinds": None}


def add_tda_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--tda", help="the tda to run [default: build this checkout's]")


def tda_binary(args: argparse.Namespace) -> str:
    if args.tda:
        return str(args.tda)
    subprocess.run(
        ["cargo", "build", "--quiet", "--release", "-p", "tda-cli"], cwd=ROOT, check=True
    )
    return str(ROOT / "target/release/tda")


def best_seconds(job: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def compare(tda: str, stack: Path) -> tuple[float, float, float]:
    """The seconds an image of the baseline, of our scan and of our default verdict."""
    images = np.load(stack)
    sample = images[:BASELINE_IMAGES]
    command = [tda, "rings", str(stack), "--threads", "1", "--format", "json"]
    run_default = partial(subprocess.run, command, check=True, capture_output=True)
    run_paper = partial(
        subprocess.run, [*command, "--method", "paper"], check=True, capture_output=True
    )

    for index, (image, line) in enumerate(
        zip(sample, run_paper().stdout.splitlines(), strict=False)
    ):
        for theirs, ours in zip(grid_scan(image), json.loads(line)["scan"], strict=True):
            if any(ours[key] != value for key, value in theirs.items()):
                sys.exit(f"image {index} differs: {ours} against {theirs}")

    baseline = best_seconds(lambda: [grid_scan(image) for image in sample]) / len(sample)
    return baseline, best_seconds(run_paper) / len(images), best_seconds(run_default) / len(images)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[64, 80])
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    add_tda_option(parser)
    args = parser.parse_args()
    tda = tda_binary(args)

    print("| Images | `grid_scan` | `--method paper` | Default verdict |\n|---|---|---|---|")
    for size in args.sizes:
        for name, kinds in KINDS.items():
            with tempfile.TemporaryDirectory() as folder:
                stack = Path(folder) / "stack.npy"
                options = [f"--size={size}", f"--count={args.count}", f"--seed={args.seed}"]
                options += [f"--kind={kinds}"] if kinds else []
                simulate = [tda, "rings", "simulate", str(stack), *options]
                subprocess.run(simulate, check=True, stdout=subprocess.DEVNULL)
                baseline, *ours = compare(tda, stack)
            cells = [f"{1e6 * seconds:.0f} µs ({baseline / seconds:.1f}×)" for seconds in ours]
            print(
                f"| {size}², {name} | {1e6 * baseline:.0f} µs | {' | '.join(cells)} |", flush=True
            )


if __name__ == "__main__":
    main()
