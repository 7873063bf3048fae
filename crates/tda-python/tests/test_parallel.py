"""Threads, signals, forks and clusters. No test here compares times."""

import multiprocessing
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest
from dask.distributed import Client, LocalCluster

import tda_physics as tda

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and signals")
IMAGES = tda.rings.simulate(4)[0]


@pytest.mark.parametrize(
    "call",
    [
        lambda noise: tda.cubical(noise),
        lambda noise: tda.rips(noise),
        lambda noise: tda.wasserstein(*np.cumsum(noise[:8].reshape(2, -1, 2), axis=2)),
        lambda noise: tda.rings.find(noise),
        lambda noise: tda.solitons.detect_each([noise]),
    ],
)
def test_another_thread_runs_during_a_call(call):
    noise = np.random.default_rng(0).random((700, 700))
    call(noise)
    may_go, has_run = threading.Lock(), []
    may_go.acquire()
    other = threading.Thread(target=lambda: has_run.append(may_go.acquire()))
    interval = sys.getswitchinterval()
    # The interpreter now hands over the GIL only where it is released.
    sys.setswitchinterval(1000)
    try:
        other.start()
        may_go.release()
        # On a busy machine the other thread may need several chances to wake.
        assert any(call(noise) is not None and has_run for _ in range(50))
    finally:
        sys.setswitchinterval(interval)
        other.join()


@posix_only
@pytest.mark.parametrize(
    "call",
    [
        "tda.rings.find_each(np.broadcast_to(noise, (10**7, 300, 300)))",
        "tda.rips_each([noise.reshape(-1, 30)] * 10**5)",
        "tda.distance_matrix([np.cumsum(row.reshape(-1, 2), axis=1) for row in noise] * 20)",
    ],
)
def test_ctrl_c_stops_a_batch_that_would_take_hours(call):
    script = f"""
import os, signal, threading
import numpy as np, tda_physics as tda
signal.signal(signal.SIGINT, signal.default_int_handler)
noise = np.random.default_rng(0).random((300, 300))
tda.rings
threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
{call}
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert done.returncode == -signal.SIGINT and b"KeyboardInterrupt" in done.stderr


def on_all_cores(_):
    volume = np.random.default_rng(0).random((70, 70, 70))
    return tda.rings.find_each(IMAGES), tda.cubical(volume)


@posix_only
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_worker_gets_threads_of_its_own():
    expected = on_all_cores(0)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(on_all_cores, [0]).get(timeout=120) == expected


def test_results_come_back_from_a_dask_cluster():
    shots, truth = tda.solitons.simulate(20)
    model = tda.solitons.train(shots, [row["label"] for row in truth])
    diagram = tda.cubical(IMAGES[0], superlevel=True)
    landscape = tda.Landscape(dimension=1).fit([diagram])
    calls = [
        (tda.rings.find, IMAGES[0], {"pixel_scale": 2.0}),
        (tda.rings.find_each, IMAGES, {"threads": 1}),
        (tda.solitons.detect, shots[0], {"profile": True}),
        (model.classify, shots[0], {}),
        (tda.cubical, IMAGES[0], {"superlevel": True}),
        (tda.rips, IMAGES[0], {"cycles": True, "max_scale": 2.0}),
        (landscape.transform, [diagram], {}),
    ]
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None)
    with cluster, Client(cluster) as client:
        found = client.gather([client.submit(call, it, **options) for call, it, options in calls])
    for result, (call, given, options) in zip(found, calls, strict=True):
        expected = call(given, **options)
        assert type(result) is type(expected) and np.all(result == expected)
    assert found[0].figure().to_svg() == tda.rings.find(IMAGES[0], pixel_scale=2).figure().to_svg()
    assert found[5].to_dict() == tda.rips(IMAGES[0], cycles=True, max_scale=2.0).to_dict()
