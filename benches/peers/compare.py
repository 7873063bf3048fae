"""Check our diagrams against a peer's, then time us beside the peers, on one thread."""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import argparse
import fnmatch
import subprocess
import tempfile
from importlib.metadata import version
from pathlib import Path

import numpy as np
import reference
import workloads
from from_python import CALLS, gain_of_two_threads
from peers import PACKAGES, megabytes, milliseconds, peers

TIMER = Path(__file__).parent / "timer"
VARIANTS = ["f32", "u8", "u16", "superlevel", "vertices", "fortran", "located"]


def ours(path: Path, *tasks: str) -> list[float]:
    """The number that each measuring task of the timer prints."""
    printed = subprocess.check_output([TIMER / "target/release/timer", path, *tasks])
    return [float(line) for line in printed.split()]


def beside_peers(
    path: Path, kind: str, stack: np.ndarray, options: argparse.Namespace
) -> list[str]:
    times = {
        name: milliseconds(peer, stack)
        for name, peer in peers(kind, stack[0]).items()
        if name not in options.without
    }
    fastest = min(times, key=times.__getitem__)
    mine = ours(path, "plain", *options.levels)
    ratios = [f"{times[fastest] / time:.1f}" for time in mine]
    call = CALLS.get(kind)
    from_python = f"{times[fastest] / milliseconds(call, stack):.1f}" if call else ""
    return [fastest, f"{times[fastest]:.3g}", f"{mine[0]:.3g}", *ratios, from_python]


def memory(path: Path, kind: str, item: np.ndarray, options: argparse.Namespace) -> list[str]:
    theirs = [
        f"{name} {megabytes(peer, item):.0f}"
        for name, peer in peers(kind, item).items()
        if name not in options.without
    ]
    return [", ".join(theirs), f"{ours(path, 'memory')[0]:.0f}"]


def beside_plain(path: Path) -> list[str]:
    plain, *others = ours(path, "plain", *VARIANTS)
    return [f"{plain:.3g}", *(f"{time / plain:.2f}" for time in others)]


def on_two_threads(path: Path, kind: str, stack: np.ndarray) -> list[str]:
    one, two = ours(path, "threads=1", "threads=2")
    from_python = gain_of_two_threads(CALLS[kind], stack)
    return [f"{one:.3g}", f"{two:.3g}", f"{one / two:.2f}", f"{from_python:.2f}"]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("patterns", nargs="*", default=["*"], help="workloads to run, such as 'image_*'")
    add("--seed", type=int, default=0)
    add("--awkward", action="store_true", help="run the degenerate inputs instead")
    add("--files", type=Path, nargs="*", default=[], help="add the inputs in these folders")
    add("--table", choices=["peers", "variants", "threads", "memory", "none"], default="peers")
    add("--levels", nargs="*", default=[], help="also time these vector levels, such as avx2")
    add("--without", nargs="*", default=[], help="peers to leave out, such as ripser cripser")
    add("--no-check", action="store_true", help="skip the comparison of the diagrams")
    add("--no-build", action="store_true", help="use the timer as it was last built")
    return parser.parse_args()


def print_row(cells: list[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    options = parse_options()
    if not options.no_build:
        subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=TIMER, check=True)
    rng = np.random.default_rng(options.seed)
    chosen = workloads.awkward(rng) if options.awkward else workloads.standard(rng)
    for files in options.files:
        chosen |= workloads.files(files)

    with tempfile.TemporaryDirectory() as folder:
        paths = []
        for name, make in chosen.items():
            if not any(fnmatch.fnmatch(name, pattern) for pattern in options.patterns):
                continue
            paths.append(Path(folder, f"{name}.npy"))
            stack = np.ascontiguousarray(make(), dtype=float)
            np.save(paths[-1], stack)
            if not options.no_check:
                ours(paths[-1], f"dump={folder}/bars.npy")
                rows = np.load(f"{folder}/bars.npy")
                print(
                    f"{name}: {reference.check(name, name.split('_')[0], stack, rows)}", flush=True
                )
        if options.table == "none":
            return

        print(", ".join(f"{package} {version(package)}" for package in PACKAGES), end="\n\n")
        header = {
            "peers": ["Fastest peer", "Its ms", "Our ms", "Speed-up", *options.levels, "Python"],
            "variants": ["Plain ms", *VARIANTS],
            "memory": ["The peers' MB", "Our MB"],
            "threads": ["One thread, ms", "Two threads, ms", "Speed-up", "Python"],
        }[options.table]
        print_row(["Workload", *header])
        print_row(["---"] * (1 + len(header)))
        for path in paths:
            kind, stack = path.stem.split("_")[0], np.load(path)
            if options.table == "peers":
                print_row([path.stem, *beside_peers(path, kind, stack, options)])
            elif options.table == "variants" and kind in ("line", "image", "volume"):
                print_row([path.stem, *beside_plain(path)])
            elif options.table == "memory":
                print_row([path.stem, *memory(path, kind, stack[0], options)])
            elif options.table == "threads" and kind in ("line", "image", "points", "volume"):
                print_row([path.stem, *on_two_threads(path, kind, stack)])


if __name__ == "__main__":
    main()
