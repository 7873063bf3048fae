"""Distances, summaries and transformers."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_union
from sklearn.preprocessing import StandardScaler

import tda_physics as tda

rng = np.random.default_rng(2)
A, B = (np.cumsum(rng.random((count, 2)), axis=1) for count in (12, 17))


def assignment(a, b, order):
    """The Wasserstein distance by SciPy's solver, with a diagonal partner for each bar."""
    costs = np.zeros((len(a) + len(b),) * 2)
    costs[: len(a), : len(b)] = np.abs(a[:, None] - b).max(axis=2)
    costs[: len(a), len(b) :] = np.diff(a) / 2
    costs[len(a) :, : len(b)] = np.diff(b).T / 2
    return (costs[linear_sum_assignment(costs**order)] ** order).sum() ** (1 / order)


@pytest.mark.parametrize("order", [1, 2])
def test_wasserstein_is_the_cheapest_assignment(order):
    expected = pytest.approx(assignment(A, B, order))
    assert tda.wasserstein(A, B, order=order) == expected
    assert tda.wasserstein(-A, (-B).tolist(), order) == expected
    assert tda.wasserstein(A.astype("f4"), B, order) == pytest.approx(expected.expected, rel=1e-5)


def test_distances_equal_the_command(command):
    a, b = (tda.rips(rng.random((40, 2))) for _ in range(2))
    Path("a.json").write_text(a.to_json())
    Path("b.json").write_text(b.to_json())
    [row] = command("distance a.json b.json --dim 1")
    assert tda.bottleneck(a[1], b[1]) == tda.bottleneck(a, b, dimension=1) == row["distance"]


def test_a_list_has_an_array_for_each_dimension():
    assert tda.wasserstein([B, A], [A, B], dimension=1) == tda.wasserstein(A, B)
    pairs = tda.matching(A, B)[1]
    for a, b in [([B, A], [A, B]), (tda.Diagram([B, A]), tda.Diagram([A, B]))]:
        np.testing.assert_array_equal(tda.matching(a, b, dimension=1)[1], pairs)


def test_a_pipeline_can_name_its_columns():
    union = make_union(tda.BettiCurve(0, resolution=2), tda.Norm(1))
    pipeline = Pipeline([("rips", tda.Rips()), ("union", union)]).set_output(transform="pandas")
    pipeline = clone(pipeline)
    names = ["betticurve__betticurve_0", "betticurve__betticurve_1", "norm__norm"]
    assert pipeline.fit_transform([A, B]).columns.tolist() == names
    assert pipeline.get_feature_names_out().tolist() == names


def test_no_bars_go_with_either_direction():
    for none in ([], np.empty((0, 2)), np.ma.masked_all((3, 2))):
        assert tda.bottleneck(none, [[5, 1]]) == tda.bottleneck([[1, 5]], none) == 2


def test_a_matching_names_the_rows_of_the_arrays():
    distance, pairs = tda.matching([[7, 7], [1, 2], [0, 4]], [[3, 3], [0, 5]])
    assert (distance, pairs.tolist()) == (1.5, [[1, -1], [2, 1]])


def test_a_matrix_holds_each_distance():
    bars = [A, B, A[:3]]
    expected = [[tda.wasserstein(a, b, 2) for b in bars] for a in bars]
    np.testing.assert_allclose(tda.distance_matrix(bars, order=2), expected)
    np.testing.assert_allclose(tda.distance_matrix(bars[:1], bars, 2, threads=1), expected[:1])
    assert tda.distance_matrix([]).shape == (0, 0)


def test_numbers_have_their_closed_forms():
    lifespans = np.diff(A).ravel()
    shares = lifespans / lifespans.sum()
    assert tda.entropy(A) == pytest.approx(-(shares * np.log(shares)).sum())
    assert tda.p_norm(A, 3) == pytest.approx(np.linalg.norm(lifespans, 3))
    [tent] = tda.landscape_corners([[0, 4]])
    assert tent.tolist() == [[0, 0], [2, 2], [4, 0]]


def test_summaries_equal_the_command_in_a_diagram_that_is_cut(command):
    turns = np.linspace(0, 6, 30)
    np.save("circle.npy", circle := np.c_[np.cos(turns), np.sin(turns)])
    kinds = "entropy,norms,betti,landscape,silhouette,image"
    [row] = command(f"diagram circle.npy -f rips --max-scale 1 --summary {kinds}")
    diagrams = tda.Rips(max_scale=1).fit_transform([circle])
    for key, summary in [
        ("entropy", tda.Entropy),
        ("norm_2", tda.Norm),
        ("betti", tda.BettiCurve),
        ("landscape", tda.Landscape),
        ("silhouette", tda.Silhouette),
        ("image", tda.PersistenceImage),
    ]:
        for dimension in (0, 1):
            [found] = summary(dimension).fit_transform(iter(diagrams))
            assert found.tolist() == np.ravel(row[f"h{dimension}_{key}"]).tolist()
    assert row["h1_norm_2"] > 0.5


def test_a_fitted_transformer_keeps_its_samples():
    curve = tda.BettiCurve(resolution=5).fit([[[0, 1]], [[2, 4]]])
    for fitted in (curve, pickle.loads(pickle.dumps(curve))):
        assert fitted.samples_.tolist() == [0, 1, 2, 3, 4]
        assert fitted.transform([[[1.5, 9]], []]).tolist() == [[0, 0, 1, 1, 1], [0] * 5]
    with pytest.raises(ValueError, match="not fitted"):
        clone(curve).transform([A])


def test_a_grid_search_tells_circles_from_disks():
    def cloud(is_circle):
        points = rng.normal(size=(40, 2))
        radii = 1 if is_circle else np.sqrt(rng.random((40, 1)))
        return points / np.linalg.norm(points, axis=1, keepdims=True) * radii

    labels = np.arange(24) % 2
    clouds = [cloud(label) for label in labels]
    vectors = make_union(tda.PersistenceImage(1, resolution=4), tda.Entropy(0))
    steps = [("rips", tda.Rips()), ("vectors", vectors), ("scale", StandardScaler())]
    grid = {"rips__max_scale": [1e-3, None], "vectors__persistenceimage__weight_power": [1, 2]}
    pipeline = Pipeline([*steps, ("learn", LogisticRegression())])
    search = GridSearchCV(pipeline, grid, cv=3, n_jobs=2, error_score="raise").fit(clouds, labels)
    assert search.best_params_["rips__max_scale"] is None
    assert pickle.loads(pickle.dumps(search)).predict([cloud(0), cloud(1)]).tolist() == [0, 1]
    assert Pipeline(steps[:2]).fit(clouds).transform(clouds).shape == (24, 17)


def test_nothing_but_numpy_is_imported():
    script = """
import sys
import tda_physics as tda
assert "numpy" not in sys.modules
tda.Landscape(1).fit_transform(tda.Cubical().transform(tda.rings.simulate(2)[0]))
tda.solitons.detect_each(tda.solitons.simulate(1)[0])
assert not {"sklearn", "scipy", "pandas", "astropy", "typing_extensions"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
