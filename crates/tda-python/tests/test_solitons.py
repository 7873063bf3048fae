"""The soliton tool against the command."""

import pickle
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from records import check, check_rows

from tda_physics import solitons

SHOTS, TRUTH = solitons.simulate(30, seed=5)
LABELS = [row["label"] for row in TRUTH]
SHOT = solitons.simulate(1, solitons=2, vortices=1, thermal=0.2, seed=3)[0][0]
RAW = solitons.simulate(2, solitons=1, photons=900, raw=True)[0]


@pytest.mark.parametrize(
    ("name", "options", "flags"),
    [
        ("detect", {}, "detect"),
        ("detect", {"profile": True, "pixel_size": 0.9}, "detect --profile --pixel-size 0.9"),
        ("detect", {"region": np.s_[:120, 4:160]}, "detect --region 0:120,4:160"),
        ("detect", {"region": np.s_[:, 4:]}, "detect --region 0:132,4:164"),
        ("fit", {"region": ((0, 132), (4, 164))}, "fit --region :,4:"),
        ("detect", {"min_depth": 0.9, "offset": 0}, "detect --min-depth 0.9 --offset 0"),
        ("detect", {"antidark": True, "width": 5}, "detect --antidark --width 5"),
        ("detect_bright", {"min_contrast": 0.1}, "detect --bright --min-depth 0.1"),
        ("fit", {"shape": "bimodal", "pixel_size": 2}, "fit --shape bimodal --pixel-size 2"),
        ("fit_line", {}, "fit --line"),
        ("features", {"features": "loops", "crop": True}, "features --features loops --crop"),
    ],
)
def test_each_call_equals_the_command(command, name, options, flags):
    np.save("shot.npy", SHOT)
    lines = command(f"solitons {flags} shot.npy")
    for image in (SHOT, "shot.npy"):
        check(getattr(solitons, name)(image, **options), lines[0])
    check_rows(getattr(solitons, f"{name}_each")([SHOT], **options), lines)


def test_camera_frames_in_every_form(command):
    counts = RAW.astype(np.uint16)
    np.save("raw.npy", counts)
    np.save("probe.npy", counts[1::3])
    lines = command("solitons detect raw.npy --frames 0,1,2")
    assert [line["count"] for line in lines] == [1, 1]
    for images in ("raw.npy", counts, counts.reshape(2, 3, *counts.shape[1:])):
        check_rows(solitons.detect_each(images, frames=(0, 1, 2)), lines)
    for atoms in (counts[::3], list(counts[::3])):
        check_rows(solitons.detect_each(atoms, probe="probe.npy", dark=counts[2::3]), lines)
    check(solitons.detect(counts[[2, 0, 1]], frames=[1, 2, 0]), lines[0])
    check(solitons.detect(counts[0], probe=counts[1], dark=counts[2]), lines[0])
    check(solitons.detect(solitons.optical_density(*counts[:3])), lines[0])
    assert all("frames=(0, 1, 2)" in row["error"] for row in solitons.detect_each(counts))


def test_a_batch_has_a_row_for_each_image_or_each_soliton(command):
    np.save("shots.npy", shots := np.concatenate([SHOTS[:8], np.full_like(SHOTS[:1], 0.1)]))
    lines = command("solitons detect shots.npy", without=["file"])
    assert "no cloud" in lines[-1]["error"]
    check_rows(solitons.detect_each(shots), lines)
    table = pd.DataFrame(solitons.detect_each(shots, per_soliton=True))
    assert table.groupby("index").depth.count().tolist() == [it.get("count", 0) for it in lines]


def test_track_equals_the_command(command):
    shots = solitons.simulate(20, solitons=1, period=12)[0]
    shots[4] = 0
    for number, shot in enumerate(shots):
        with h5py.File(f"shot_{number}.h5", "w") as file:
            file["density"], file.attrs["hold"] = shot, 0.5 * number
    [expected] = command("solitons track . --frame-time 0.5 --pixel-size 2")
    assert expected["frequency"] == pytest.approx(1 / 6, rel=0.02)
    for times in ({"frame_time": 0.5}, {"time_attribute": "hold"}):
        with pytest.warns(match="1 of 20 images left out"):
            tracks = solitons.track(".", pixel_size=2, **times)
        check(tracks, {"tracks": [expected]})
    with pytest.warns(match="the first is 4: no cloud"):
        [track] = solitons.track(shots, np.arange(20) / 2)
    assert track.frequency == pytest.approx(expected["frequency"]) and 4 not in track.shots


def test_models_are_the_commands(command):
    np.save("shots.npy", SHOTS)
    pd.DataFrame({"index": range(30), "label": LABELS}).to_csv("labels.csv", index=False)
    options = {"classes": 2, "feature_count": 2, "features": "profile", "cutoff": 0.01}
    flags = "shots.npy --labels labels.csv --classes 2 --feature-count 2 --features profile"
    command(f"solitons train {flags} --cutoff 0.01 --model theirs.json")
    model = solitons.train(SHOTS, LABELS, **options)
    assert model == solitons.Model.load("theirs.json") == pickle.loads(pickle.dumps(model))
    assert repr(model) == "<Model: profile features, two classes>"

    model.save(Path("ours.json"))
    lines = command("solitons classify shots.npy --model ours.json")
    check(model.classify(SHOTS[0]), lines[0])
    check_rows(model.classify_each(SHOTS), lines)

    [trial] = command(f"solitons evaluate {flags} --cutoff 0.01 --train-fraction 0.5 --seed 2")
    scores = solitons.evaluate(SHOTS, LABELS, train_fraction=0.5, seed=2, **options)
    check(scores, {key: trial[key] for key in scores.to_dict()})


def test_simulate_equals_the_command(command):
    images, truth = solitons.simulate(2, trap="box", rotate=True, vortices=1, noise=2, seed=9)
    flags = "--count 2 --box --rotate --vortices 1 --noise 2 --seed 9"
    assert truth == command(f"solitons simulate all.npy {flags}", without=())
    np.testing.assert_array_equal(images, np.load("all.npy"))
