"""Our Python package as a peer is timed: from an array in memory to an array for each dimension."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from peers import Peer, milliseconds

import tda_physics

CALLS: dict[str, Peer] = {
    "line": lambda a: ((d := tda_physics.cubical(a))[0], d[1]),
    "image": lambda a: ((d := tda_physics.cubical(a))[0], d[1]),
    "volume": lambda a: ((d := tda_physics.cubical(a, threads=1))[0], d[1], d[2]),
    "points": lambda p: ((d := tda_physics.rips(p))[0], d[1]),
    "matrix": lambda m: ((d := tda_physics.rips(distances=m))[0], d[1]),
    "voids": lambda p: ((d := tda_physics.rips(p, 2))[0], d[1], d[2]),
}


def gain_of_two_threads(call: Peer, stack: np.ndarray) -> float:
    """Each of two Python threads makes the same plain calls, for about 0.1 s. The best of five."""
    count = max(2, round(100 / milliseconds(call, stack)))
    inputs = [stack[number % len(stack)] for number in range(count)]

    def work(_: int) -> None:
        for item in inputs:
            call(item)

    def seconds(pool: ThreadPoolExecutor) -> float:
        start = time.perf_counter()
        list(pool.map(work, range(2)))
        return time.perf_counter() - start

    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(2) as two:
        alone, together = np.min([(seconds(one), seconds(two)) for _ in range(5)], axis=0)
    return float(alone / together)
