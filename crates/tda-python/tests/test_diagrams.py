"""Diagrams against the command, closed forms and SciPy, for every kind of array."""

import json
import tracemalloc

import numpy as np
import pytest
import scipy.sparse
from scipy import ndimage
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import pdist, squareform

import tda_physics as tda

rng = np.random.default_rng(1)
IMAGE = rng.integers(0, 100, (14, 17)).astype(float)
VOLUME = rng.random((6, 7, 8))
POINTS = rng.random((30, 3))
MATRIX = squareform(pdist(POINTS))


@pytest.mark.parametrize(
    ("array", "options", "flags"),
    [
        (IMAGE[0], {}, "-f sublevel"),
        (IMAGE, {"superlevel": True, "cycles": True}, "-f superlevel --cycles"),
        (IMAGE, {"construction": "vertices"}, "-f sublevel --construction vertices"),
        (IMAGE, {"periodic": True, "max_dimension": 2}, "-f sublevel --periodic all --max-dim 2"),
        (IMAGE, {"periodic": (False, True)}, "-f sublevel --periodic cols"),
        (IMAGE, {"locations": True, "min_lifespan": 9}, "-f sublevel --locations --min-lifespan 9"),
        (VOLUME, {}, "-f sublevel --volume"),
        (VOLUME, {"cycles": True}, "-f sublevel --volume --cycles"),
    ],
)
def test_cubical_equals_the_command(command, array, options, flags):
    np.save("a.npy", array)
    diagram = tda.cubical(array, **options)
    assert [diagram.to_dict()] == command(f"diagram a.npy {flags}")
    assert tda.Diagram.from_json(diagram.to_json()).to_dict() == diagram.to_dict()


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({"max_dimension": 2, "cycles": True}, "--max-dim 2 --cycles"),
        ({"max_scale": 0.35, "locations": True}, "--max-scale 0.35 --locations"),
        ({"dtm": 3}, "--dtm 3"),
    ],
)
def test_rips_equals_the_command(command, options, flags):
    sparse = scipy.sparse.csr_array(np.where(MATRIX < 0.9, MATRIX, 0))
    np.save("points.npy", POINTS)
    np.save("matrix.npy", MATRIX)
    scipy.sparse.save_npz("sparse.npz", sparse)
    for given, file in [
        ({"points": POINTS}, "points.npy -f rips"),
        ({"points": POINTS, "metric": "Chebyshev"}, "points.npy -f rips --metric chebyshev"),
        ({"distances": MATRIX}, "matrix.npy -f distances"),
        ({"distances": pdist(POINTS)}, "matrix.npy -f distances"),
        ({"distances": sparse}, "sparse.npz -f sparse"),
    ]:
        assert [tda.rips(**given, **options).to_dict()] == command(f"diagram {file} {flags}")


def test_components_are_those_that_scipy_finds():
    for level in (10, 30, 50):
        count = ndimage.label(IMAGE <= level, np.ones((3, 3)))[1]
        assert tda.cubical(IMAGE).betti_numbers(level)[0] == count
    deaths = np.sort(tda.rips(POINTS)[0][:, 1])
    np.testing.assert_allclose(deaths[:-1], np.sort(minimum_spanning_tree(MATRIX).data))


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(
    "kind", ["f2", "f4", "f8", "g", "u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8"]
)
def test_any_real_type_and_byte_order(kind, order):
    array = IMAGE.astype(np.dtype(kind).newbyteorder(order))
    assert tda.cubical(array) == tda.cubical(IMAGE)
    assert tda.rips(array) == tda.rips(IMAGE)


def test_any_strides():
    packed = np.zeros(IMAGE.shape, [("flag", "u1"), ("value", "f8")])
    packed["value"] = IMAGE
    wide = np.broadcast_to(IMAGE[0], IMAGE.shape)
    for array in (IMAGE.T, IMAGE[::-1, ::-2], IMAGE[:, 3], wide, packed["value"], IMAGE.tolist()):
        plain = tda.cubical(np.array(array, order="C"), locations=True)
        assert tda.cubical(array, locations=True).to_dict() == plain.to_dict()


def test_a_true_byte_need_not_be_one():
    flags = IMAGE > 50
    assert tda.cubical((flags * np.uint8(255)).view(bool)) == tda.cubical(flags.astype(float))


@pytest.mark.parametrize(("kind", "is_copied"), [("f4", False), ("u2", False), (">f4", True)])
def test_arrays_are_borrowed(kind, is_copied):
    array = np.zeros((1000, 1000), kind)[::-1].T
    tda.cubical(array[:2])
    tracemalloc.start()
    tda.cubical(array)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (peak > array.nbytes / 2) == is_copied


def test_a_masked_pixel_never_enters():
    own, given = IMAGE > 90, IMAGE < 5
    masked = np.ma.masked_invalid(np.where(own, np.nan, IMAGE))
    assert tda.cubical(masked) == tda.cubical(np.where(own, np.inf, IMAGE)) != tda.cubical(IMAGE)
    both = tda.cubical(np.where(own | given, np.inf, IMAGE))
    assert tda.cubical(masked, mask=given) == tda.cubical(IMAGE, mask=own | given) == both
    assert tda.cubical_each([masked], mask=given) == [both]


def test_a_masked_point_is_left_out_and_the_others_keep_their_rows():
    square = np.ma.masked_invalid([[np.nan, 0], [0, 0], [3, 0], [1, np.nan], [3, 4], [0, 4]])
    diagram = tda.rips(square, cycles=True, vertex_values=[9, 0, 0, 9, 0, 1])
    assert diagram[1].tolist() == [[4, 5]] and sorted(diagram[0][:, 0]) == [0, 0, 0, 1]
    assert sorted(diagram.cycles(1)[0][0][1:]) == [1, 2, 4, 5]
    assert diagram.locations(1)[0, 1].tolist() in ([1, 4], [2, 5])
    assert sorted(tda.farthest_points(square, 4)[0]) == [1, 2, 4, 5]


def test_a_masked_or_missing_distance_is_no_edge():
    expected = tda.rips(distances=np.where(MATRIX > 0.4, np.inf, MATRIX))
    assert np.isinf(expected[0]).sum() + np.isinf(expected[1]).sum() > 1
    assert tda.rips(distances=np.ma.masked_greater(MATRIX, 0.4)) == expected
    near = np.where(MATRIX > 0.4, 0, MATRIX)
    for form in (scipy.sparse.coo_matrix, scipy.sparse.csc_array, scipy.sparse.lil_array):
        assert tda.rips(distances=form(near)) == tda.rips(distances=form(np.triu(near))) == expected


def test_a_stored_zero_is_an_edge_and_repeated_entries_add_up():
    matrix = scipy.sparse.coo_array(([0, 1, 2], ([0, 1, 1], [1, 2, 2])), shape=(3, 3))
    assert sorted(tda.rips(distances=matrix)[0][:, 1]) == [3, np.inf]


@pytest.mark.parametrize("array", [IMAGE, VOLUME])
def test_locations_index_the_array(array):
    diagram = tda.cubical(array, locations=True)
    for dimension, bars in enumerate(diagram):
        ends = diagram.locations(dimension)
        values = array[tuple(np.moveaxis(ends, -1, 0))]
        assert len(bars) > 0
        np.testing.assert_array_equal(np.where(ends[..., 0] < 0, np.inf, values), bars)


@pytest.mark.parametrize(
    "compute",
    [
        lambda: tda.cubical(VOLUME, cycles=True),
        lambda: tda.rips(
            (POINTS - 0.5) / np.linalg.norm(POINTS - 0.5, axis=1)[:, None], 2, cycles=True
        ),
    ],
)
def test_cycles_are_arrays_of_their_json(compute):
    diagram = compute()
    saved = diagram.to_dict()
    assert [[walk.tolist() for walk in it] for it in diagram.cycles(1)] == saved["h1_cycles"] != []
    assert [cycle.tolist() for cycle in diagram.cycles(2)] == saved["h2_cycles"] != []


def test_batches_keep_their_order():
    assert tda.cubical_each(VOLUME, True, threads=3) == [tda.cubical(it, True) for it in VOLUME]
    clouds = [POINTS[:count] for count in (30, 4, 17)]
    assert tda.rips_each(iter(clouds), 2) == [tda.rips(cloud, 2) for cloud in clouds]
    assert tda.rips_each(distances=[MATRIX]) == [tda.rips(distances=MATRIX)]


def test_a_diagram_is_a_sequence_of_arrays():
    diagram = tda.rips([[0, 0], [0, 1]], max_scale=5)
    components, loops = diagram
    assert (components.dtype, loops.shape, len(diagram)) == (np.float64, (0, 2), 2)
    assert diagram[-1] is diagram[np.int64(1)] is loops
    assert tda.Diagram(list(diagram), max_scale=5) == diagram != tda.Diagram(list(diagram))
    assert repr(diagram) == "<Diagram: rising, cut at 5, 2 in H0, 0 in H1>"
    assert sorted(diagram.truncated()[0][:, 1]) == [1, 5]
    assert diagram.select(finite=True)[0].tolist() == [[0, 1]]
    assert diagram.select(drop_longest=1, min_lifespan=1)[0].size == 0
    assert diagram._repr_svg_().startswith("<svg")
    assert diagram.figure("nm").to_png().startswith(b"\x89PNG")
    with pytest.raises(tda.NotComputedError, match="H2 was not computed"):
        diagram[2]


def test_a_diagram_of_format_1_opens():
    saved = {"format": 1, "direction": "falling", "max_scale": None, "h0": [[3.0, None]], "h1": []}
    diagram = tda.Diagram.from_json(json.dumps({"file": "a.npy", "index": 0, **saved}))
    assert diagram[0].tolist() == [[3, -np.inf]] and diagram.to_dict() == saved


def test_a_delay_embedding_has_its_windows_as_rows():
    assert tda.delay_embedding(np.arange(5), 2, 3).tolist() == [[0, 3], [1, 4]]
