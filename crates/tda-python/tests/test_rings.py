"""The ring tool against the command, from every kind of input."""

from pathlib import Path

import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from astropy.io import fits
from astropy.nddata import CCDData
from astropy.wcs import WCS
from records import check, check_rows

from tda_physics import rings

STEP = 2e-6 / 3600
HEADER = {"CTYPE1": "RA---SIN", "CTYPE2": "DEC--SIN", "CDELT1": -STEP, "CDELT2": STEP}


def ring(bright_side=60):
    """42 µas across at 2 µas a pixel, with row 0 south and column 0 east."""
    north, west = np.mgrid[-30:34, -32:32]
    angle = np.arctan2(-west, north) - np.radians(bright_side)
    noise = np.random.default_rng(bright_side).normal(0, 0.01, north.shape)
    return np.exp(-((np.hypot(north, west) - 10.5) ** 2) / 8) * (1 + 0.5 * np.cos(angle)) + noise


STOKES = np.multiply.outer([1, 0.3, 0.4, 0.1], ring())


class EhtImage:
    """What we use of eht-imaging's Image."""

    def __init__(self, stokes, time=0.0):
        self.planes = dict(zip("IQUV", stokes[:, ::-1], strict=False))
        self.psize, self.pa, self.time, self.polrep = np.radians(STEP), 0.0, time, "stokes"

    def imarr(self, pol):
        return self.planes.get(pol, np.array([]))


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({}, ""),
        ({"pixel_scale": 2.0, "profile": True}, "--pixel-scale 2 --profile"),
        ({"pixel_scale": (2, 2.1), "beam": (9, 5, 30)}, "--pixel-scale 2,2.1 --beam 9,5,30"),
        ({"pixel_scale": 0.002 * u.mas, "field_of_view": "0.1mas"}, "--pixel-scale 2 --fov 100"),
        ({"centre": (30, 31), "diameters": [15, 30]}, "--centre 30,31 --diameters 15,30"),
        ({"pixel_scale": 2, "diameters": (20, "0.08mas")}, "--pixel-scale 2 --diameters 20,80"),
        ({"min_fill": 0.9, "noise": 0.02}, "--min-fill 0.9 --noise 0.02"),
        ({"min_significance": 1e4, "min_arc": 200}, "--min-significance 1e4 --min-arc 200"),
    ],
)
def test_find_equals_the_command(command, options, flags):
    np.save("ring.npy", ring())
    [expected] = command(f"rings ring.npy {flags}")
    for image in (ring(), ring().astype(">f8", order="F"), Path("ring.npy")):
        check(rings.find(image, **options), expected)


def test_an_hdu_brings_its_sky(command):
    header = fits.Header({**HEADER, "CDELT1": STEP, "CROTA2": 20.0})
    fits.HDUList([fits.PrimaryHDU(), fits.ImageHDU(ring(), header)]).writeto("ring.fits")
    [expected] = command("rings ring.fits")
    with fits.open("ring.fits") as hdus:
        for image in (hdus, hdus[1], fits.CompImageHDU(ring(), header)):
            check(rings.find(image), expected)
    ccd = CCDData(ring(), unit="Jy", wcs=WCS(header), mask=ring() < -1)
    found = rings.find(ccd).rings[0]
    assert found.diameter == pytest.approx(42, abs=0.5)
    assert found.orientation == pytest.approx(expected["rings"][0]["orientation"])


def test_an_hdu_of_scaled_integers_is_scaled_once():
    hdu = fits.PrimaryHDU(ring() + 100, fits.Header(HEADER))
    hdu.scale("int16", "minmax")
    hdu.writeto("ring.fits")
    with fits.open("ring.fits") as hdus:
        assert rings.find(hdus[0]).evidence.sky_level == pytest.approx(100, abs=0.01)


def test_polarisation_from_every_input(command):
    hdu = fits.PrimaryHDU(STOKES, fits.Header({**HEADER, "CTYPE3": "STOKES"}))
    hdu.writeto("stokes.fits")
    [expected] = command("rings stokes.fits --polarisation")
    check(rings.find(hdu, polarisation=True), expected)
    for image, scale in [(STOKES, 2), (EhtImage(STOKES), None), (EhtImage(STOKES[:3]), None)]:
        found = rings.find(image, pixel_scale=scale, polarisation=True).rings[0]
        assert found.polarisation.net == pytest.approx(0.5, abs=0.01)
        assert (found.row, found.diameter, found.orientation) == pytest.approx((30, 42, 60), abs=1)
    rows = rings.find_each(np.stack([STOKES] * 2), polarisation=True)
    assert [round(row["polarisation"]["circular"], 2) for row in rows] == [0.1, 0.1]


def test_an_ehtim_image_gives_the_plane_that_is_asked_for_and_keeps_its_north():
    image = EhtImage(np.array([ring(60), ring(200)]))
    assert rings.find(image, stokes="Q").rings[0].orientation == pytest.approx(200, abs=1)
    with pytest.raises(ValueError, match="no Stokes U"):
        rings.find(image, polarisation=True)
    with pytest.raises(ValueError, match="knows its north"):
        rings.find(image, north_first=True)


def test_the_directions_of_an_array_can_be_given():
    found = rings.find(ring()[::-1, ::-1], north_first=True, west_first=True)
    assert found.rings[0].orientation == pytest.approx(60, abs=1)


def test_a_masked_pixel_is_blank():
    image = ring()
    image[5, 5] = 1e6
    assert rings.find(np.ma.masked_greater(image, 9)) == rings.find(
        np.where(image > 9, np.nan, image)
    )


def test_a_batch_has_the_commands_lines_and_a_row_for_each_failure(command):
    Path("all/more").mkdir(parents=True)
    np.save("all/stack.npy", images := rings.simulate(6, seed=4)[0])
    fits.writeto("all/more/ring.fits", ring(), fits.Header(HEADER))
    Path("all/empty.fits").touch()
    rows = rings.find_each("all")
    check_rows(rows, command("rings all", without=()))
    table = pd.DataFrame(rows)
    assert table.error.notna().tolist() == [True] + [False] * 7
    assert table.diameter[1] == pytest.approx(42, abs=0.5)

    rows = rings.find_each([images, "missing.fits", None, np.full((9, 9), np.inf), [1j], ring()])
    assert [row["error"] is None for row in rows] == [True] * 6 + [False] * 4 + [True]
    assert [row["index"] for row in rows] == [0, 1, 2, 3, 4, 5, 0, 7, 8, 9, 10]
    assert rings.find_each([]) == []


def test_scan_equals_the_command(command):
    np.save("ring.npy", ring())
    options = {"grid": 12, "thresholds": [0.3, 0.6], "bisect": 0.01, "phase_diagram": [0.5, 1]}
    flags = "--grid 12 --thresholds 0.3,0.6 --bisect=0.01 --phase-diagram 0.5,1 --min-death 2"
    lines = command(f"rings ring.npy --method paper {flags}")
    check(rings.scan(ring(), min_death=2, **options), lines[0])
    check_rows(rings.scan_each([ring()], min_death=2, **options), lines)


def test_motion_equals_the_command(command):
    movie = np.array([ring(15 * step) for step in range(12)])
    for step, image in enumerate(movie):
        np.save(f"frame_{step}.npy", image)
    [expected] = command("rings motion . --frame-time 0.5")
    assert expected["pattern_speed"] == pytest.approx(30, rel=0.05)
    check(rings.motion(movie, frame_time=0.5), expected)
    check(rings.motion(movie, np.arange(12) / 2 * u.min), expected)
    check(rings.motion(sorted(Path().glob("*.npy")), frame_time=0.5), expected)
    backwards = rings.motion(movie[::-1], pd.Series(np.arange(12)[::-1] / 2, index=range(5, 17)))
    timed = rings.motion([EhtImage(image[None], step / 2) for step, image in enumerate(movie)])
    for motion in (backwards, timed):
        assert motion.pattern_speed == pytest.approx(expected["pattern_speed"], rel=0.01)


def test_simulate_equals_the_command(command):
    images, truth = rings.simulate(3, kind=["jet", "ring"], size=50, seed=7)
    flags = "--count 3 --kind jet,ring --size 50 --seed 7"
    assert truth == command(f"rings simulate all.npy {flags}", without=())
    np.testing.assert_array_equal(images, np.load("all.npy"))


def test_a_figure_is_never_of_another_image():
    buffer = ring()
    verdict = rings.find(buffer)
    buffer[:] = ring(200)
    assert verdict._repr_svg_() is None
    with pytest.raises(ValueError, match="the input has changed"):
        verdict.figure()
