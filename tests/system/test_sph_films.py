"""Archimedes holds for a floating body that touches another solid, with no particle in between."""

import numpy as np
import pytest
from conftest import too_slow_sanitized
from sph_solids import GRAVITY, STILL, obstacle, until

WATER = 1000 * GRAVITY
STILL_3D = ["tank.max=0.4 0.4 0.4", "fluid.water.max=0.4 0.4 0.3", "sph.spacing=0.025"]
ON_FLOOR = {"min": "0.2 0", "max": "0.4 0.15"}


def late_mean(run, name):
    values = run.column(name)
    return values[len(values) // 2 :].mean()


@pytest.mark.parametrize("precision", ["double", "mixed"])
@pytest.mark.parametrize("on_a_step", [False, True])
@too_slow_sanitized
def test_a_sunken_box_has_its_buoyancy(sph, on_a_step, precision):
    keys = obstacle("a", **ON_FLOOR, density=1100)
    if on_a_step:
        keys = obstacle("a", min="0.2 0.1", max="0.4 0.25", density=1100)
        keys += obstacle("step", min="0.1 0", max="0.5 0.1")
    run = sph(*STILL, *keys, **until(0.3), sph_precision=precision, output_report_every=20)
    assert late_mean(run, "a_force_y") == pytest.approx(WATER * 0.2 * 0.15, rel=0.03)
    assert abs(run.observables["a_y"]) < 1e-4


@pytest.mark.long
def test_a_sunken_box_has_its_buoyancy_in_3d(sph):
    keys = obstacle("a", min="0.1 0.1 0", max="0.3 0.3 0.15", density=1100)
    run = sph(*STILL_3D, *keys, **until(0.3), output_report_every=20)
    assert late_mean(run, "a_force_z") == pytest.approx(WATER * 0.2**2 * 0.15, rel=0.03)


@pytest.mark.parametrize(
    "shape",
    [ON_FLOOR, {"shape": "sphere", "center": "0.3 0.1", "radius": 0.1}],
    ids=["box", "disc"],
)
@too_slow_sanitized
def test_a_light_body_leaves_the_floor(sph, shape):
    run = sph(*STILL, *obstacle("a", **shape, density=600), **until(0.6))
    assert run.observables["a_y"] > 0.1


@too_slow_sanitized
def test_each_of_a_stack_has_its_buoyancy(sph):
    keys = obstacle("a", min="0.15 0", max="0.45 0.125", density=1500)
    keys += obstacle("b", min="0.2 0.125", max="0.4 0.275", density=1500)
    run = sph(*STILL, *keys, **until(0.3), output_report_every=20)
    assert late_mean(run, "a_force_y") == pytest.approx(WATER * 0.3 * 0.125, rel=0.05)
    assert late_mean(run, "b_force_y") == pytest.approx(WATER * 0.2 * 0.15, rel=0.05)


@too_slow_sanitized
def test_a_box_floats_against_a_wall(sph):
    """The thrust on its far side is 28 N."""
    keys = obstacle("a", min="0 0.075", max="0.3 0.225", density=500)
    keys += ["tank.max=0.45 0.25", "fluid.water.max=0.45 0.15", "sph.spacing=0.0125"]
    run = sph(*keys, **until(0.4), output_report_every=20)
    assert abs(late_mean(run, "a_force_x")) < 7
    assert np.abs(run.column("a_angle")).max() < 2


def test_water_on_one_side_gives_a_dam_half_its_uplift(sph):
    """The pressure under it falls evenly to the dry side. The floor takes the thrust on its last
    half spacing."""
    keys = ["tank.max=0.6 0.6", "fluid.water.max=0.3 0.2", "sph.spacing=0.025"]
    keys += obstacle("a", min="0.3 0", max="0.5 0.3", density=2400)
    run = sph(*keys, **until(0.3), output_report_every=20)
    assert late_mean(run, "a_force_y") == pytest.approx(WATER * 0.2 * 0.2 / 2, rel=0.25)
    assert late_mean(run, "a_force_x") == pytest.approx(WATER * 0.1875**2 / 2, rel=0.05)


@pytest.mark.parametrize("precision", ["double", "mixed"])
def test_a_film_is_the_same_on_any_ranks_without_a_list_and_across_restarts(sph, precision):
    keys = [*STILL, *obstacle("a", **ON_FLOOR, density=400), f"sph.precision={precision}"]
    keys += obstacle("b", min="0.4 0", max="0.6 0.2", density=700)
    unbroken = sph(*keys, run_steps=150, out="unbroken")
    assert unbroken.observables["a_y"] > 0.001
    for ranks, last, *more in (4, 40), (3, 90, "sph.list_memory=0"), (2, 150):
        run = sph(
            *keys, *more, "--restart", "auto", ranks=ranks, run_steps=last, checkpoint_every=999
        )
    assert run.results["first_step"] == 90
    assert (run.digest, run.observables) == (unbroken.digest, unbroken.observables)
