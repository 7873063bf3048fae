"""Each mistake gets one of three exceptions, with a message that names it."""

import numpy as np
import pytest
import scipy.sparse

import tda_physics as tda
from tda_physics import rings, solitons

IMAGE = np.arange(400.0).reshape(20, 20) % 7
STACK = np.stack([IMAGE] * 4)
BARS = [[0, 1], [0, 2]]
HUGE = np.broadcast_to(np.float32(0), (10**7, 10**7))


def spoilt():
    diagram = tda.cubical(IMAGE)
    diagram[0][0] = np.nan
    return diagram


VALUE_ERRORS = {
    "row 0, column 1 is NaN": lambda: tda.cubical([0, np.nan]),
    "has no pixels": lambda: tda.cubical(np.zeros((0, 3))),
    "a volume 3": lambda: tda.cubical(np.zeros((2,) * 4)),
    "too many axes": lambda: tda.cubical(np.zeros((1,) * 9)),
    "array of complex128": lambda: tda.cubical(IMAGE + 1j),
    "it is a str": lambda: tda.cubical("image.fits"),
    "it is a NoneType": lambda: tda.cubical(None),
    "not an array of real numbers": lambda: tda.cubical([[1, 2], [3]]),
    "more than the limit": lambda: tda.cubical(HUGE),
    "max_dimension must be a whole number": lambda: tda.cubical(IMAGE, max_dimension=-1),
    "superlevel must be True or False": lambda: tda.cubical(IMAGE, "no"),
    "construction must be one of": lambda: tda.cubical(IMAGE, construction="T"),
    "1 periodic flag": lambda: tda.cubical(IMAGE, periodic=[True]),
    "the mask has shape": lambda: tda.cubical(np.ma.masked_equal(IMAGE, 1), mask=IMAGE[0]),
    "min_lifespan must be zero or more": lambda: tda.cubical(IMAGE, min_lifespan=np.nan),
    "threads must be from 1": lambda: tda.cubical_each(STACK, threads=0),
    "input 1: the pixel": lambda: tda.cubical_each([IMAGE, IMAGE * np.nan]),
    "input 1: the input must be": lambda: tda.rips_each([IMAGE, "points"]),
    "a batch must be": lambda: tda.cubical_each(3),
    "either the points or distances": lambda: tda.rips(IMAGE, distances=IMAGE),
    "one point a row": lambda: tda.rips([1, 2, 3]),
    "only be the distances=": lambda: tda.rips(scipy.sparse.eye(3)),
    "not symmetric": lambda: tda.rips(distances=[[0, 1], [2, 0]]),
    "do not fill a triangle": lambda: tda.rips(distances=[1, 2]),
    "is square": lambda: tda.rips(distances=scipy.sparse.eye(2, 3)),
    r"vertex_values=distances.diagonal\(\)": lambda: tda.rips(distances=scipy.sparse.eye(3)),
    "metric applies to points": lambda: tda.rips(distances=[1], metric="cosine"),
    "2 vertex value": lambda: tda.rips(IMAGE, vertex_values=[0, 1]),
    "with locations=True": lambda: tda.rips(IMAGE).locations(0),
    "with cycles=True": lambda: tda.rips(IMAGE, locations=True).cycles(1),
    "not a saved diagram": lambda: tda.Diagram.from_json("[]"),
    "not a bar of a rising": lambda: spoilt().to_dict(),
    "need two columns": lambda: tda.bottleneck(IMAGE, BARS),
    "give dimension=": lambda: tda.entropy(tda.rips(IMAGE)),
    "H2 was not computed": lambda: tda.entropy(tda.rips(IMAGE), dimension=2),
    "falling diagram cannot be compared": lambda: tda.bottleneck(BARS, [[1, 0]]),
    "order must be at least 1": lambda: tda.distance_matrix([BARS], order=0.5),
    "the resolution must be": lambda: tda.BettiCurve(resolution=0).fit([BARS]),
    "no parameter 'layer'": lambda: tda.Landscape().set_params(layer=2),
    r"give \[diagram\]": lambda: tda.Landscape(1).fit(tda.rips(IMAGE)),
    "a list of diagrams": lambda: tda.Entropy().transform(tda.rips(IMAGE)),
    "add rad or deg": lambda: rings.find(IMAGE, beam=1e-10),
    "an array has no Stokes Q": lambda: rings.find(IMAGE, stokes="q"),
    "a dict is no image": lambda: rings.find_each({"image": IMAGE}),
    "glob.glob": lambda: rings.find("*.fits"),
    "times must be in plain numbers": lambda: rings.motion(STACK, np.arange(4).astype("m8[s]")),
    "use find_each": lambda: rings.find(STACK),
    "an image has 2 axes": lambda: rings.find(IMAGE[0]),
    "pixel_scale: .* is not a length": lambda: rings.find(IMAGE, pixel_scale="2 parsecs"),
    "the least arc": lambda: rings.find_each(STACK, min_arc=5),
    "needs the planes I, Q, U": lambda: rings.find(IMAGE, polarisation=True),
    "4 frames, but 2 times": lambda: rings.motion(STACK, [0, 1]),
    "there are no images": lambda: rings.motion([]),
    "kind must be one of": lambda: rings.simulate(kind="donut"),
    "must end in .svg or .png": lambda: tda.rips(IMAGE).figure().save("figure.jpg"),
    "no cloud found": lambda: solitons.detect(IMAGE * 0),
    "region must be the rows": lambda: solitons.detect(IMAGE, region=np.s_[::2, :]),
    "needs a probe frame": lambda: solitons.detect(IMAGE, dark=IMAGE),
    "4 probe frames for 1": lambda: solitons.detect(IMAGE, probe=STACK),
    "a shot takes 3 pages": lambda: solitons.detect(STACK, frames=(0, 1, 2)),
    "give one of times": lambda: solitons.track(STACK),
    "image 0: no cloud": lambda: solitons.track(STACK * 0, frame_time=1),
    "4 images, but the labels": lambda: solitons.train(STACK, [0, 1]),
    "a label 8": lambda: solitons.train(solitons.simulate(2)[0], [0, 8]),
    "not a saved": lambda: solitons.Model("{}"),
}


@pytest.mark.parametrize("message", VALUE_ERRORS)
def test_value_errors(message):
    with pytest.raises(ValueError, match=message):
        VALUE_ERRORS[message]()


@pytest.mark.parametrize(
    "call",
    [
        lambda: rings.find("missing/ring.fits"),
        lambda: solitons.detect_each(STACK, probe="missing/probe.npy"),
        lambda: solitons.Model.load("missing/model.json"),
        lambda: tda.rips(IMAGE).figure().save("missing/figure.svg"),
    ],
)
def test_a_missing_file_is_named(call):
    with pytest.raises(FileNotFoundError, match="missing"):
        call()


@pytest.mark.parametrize(
    "call",
    [
        lambda: tda.rips(np.random.default_rng(0).random((70_000, 5))),
        lambda: rings.find(HUGE),
        lambda: solitons.simulate(10**13),
    ],
)
def test_too_much_is_a_memory_error(call):
    with pytest.raises(MemoryError, match="GB"):
        call()


def test_a_folder_with_two_orders_is_not_paired_with_values():
    for name in ("1", "2", "10"):
        np.save(name, IMAGE)
    for call in (rings.motion, solitons.track, solitons.train):
        for folder in (".", ["."]):
            with pytest.raises(ValueError, match="give a list of their paths"):
                call(folder, [0, 1, 2])


def test_distances_that_are_given_as_points_get_a_warning():
    with pytest.warns(match="distances="):
        tda.rips(1 - np.eye(5))


def test_an_unknown_option_lists_the_known_ones():
    with pytest.raises(TypeError, match="no option 'maxdim'.*max_scale"):
        tda.rips(IMAGE, maxdim=2)
    with pytest.raises(TypeError, match="no option 'pixel_size'.*pixel_scale"):
        rings.find_each([], pixel_size=2)
