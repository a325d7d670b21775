"""Waves, floating bodies and loads against theory and experiments. Each prints its error."""

import numpy as np
import pytest
from conftest import needs_gpu, too_slow_sanitized
from sph_solids import body_of, obstacle, until
from test_sph_validation import stated, table

pytestmark = [too_slow_sanitized, pytest.mark.long]

# Coarser and softer than the shipped inputs, for the CPU.
COARSE = ["sph.spacing=0.02", "sph.sound_speed=20", "output.snapshot_every=0"]


def line_and_wave(time, values, period):
    """The slope, the amplitude and the misfit of the best line plus a sinusoid."""
    phase = 2 * np.pi * time / period
    terms = np.column_stack([np.ones_like(time), time, np.sin(phase), np.cos(phase)])
    fit, misfit = np.linalg.lstsq(terms, values, rcond=None)[:2]
    return fit[1], np.hypot(fit[2], fit[3]), misfit[0]


def test_a_piston_makes_waves_of_biesels_height(shipped):
    run = shipped("flume", "sph.spacing=0.016", run_end_time=6, output_report_every=50)
    time = run.column("time")
    for gauge in "near", "far":
        height = 2 * line_and_wave(time[time > 3.6], run.column(gauge)[time > 3.6], 1.2)[1]
        assert abs(stated(f"height, {gauge}", height / 0.1 - 1)) < 0.05


SMALL_POND = ["tank.max=1.2 0.6", "fluid.water.max=1.2 0.4", "damping.left.max=0.3 0.6"]
SMALL_POND += ["damping.right.min=0.9 0", "run.end_time=3", *COARSE]


def test_a_wide_box_rights_itself_at_its_draft(shipped):
    box = obstacle("box", min="0.4 0.3", max="0.8 0.5", density=400)
    run = shipped("floating_box", *SMALL_POND, *box, run_end_time=4)
    late = run.column("time") > 2.5
    assert abs(stated("tilt", run.column("box_angle")[late].mean() + 20)) < 3
    risen = run.column("box_y")[late].mean()
    level = -0.02 * 0.4 / 1.2  # falls as the box comes out of it
    assert abs(stated("draft, in spacings", (risen - 0.02 - level) / 0.02)) < 0.5


def test_a_tall_box_rolls_over(shipped):
    box = obstacle("box", min="0.52 0.24", max="0.68 0.56", rotate=5)
    run = shipped("floating_box", *SMALL_POND, *box)
    assert abs(stated("tilt", run.column("box_angle")[-20:].mean() + 5) - 90) < 15


BASIN = ["tank.max=0.65 0.55 0.5", "fluid.water.max=0.65 0.55 0.275", "sph.spacing=0.025"]
BASIN += ["sph.sound_speed=16", "sph.cfl=0.35", "sph.precision=mixed", "output.report_every=20"]
BASIN += ["damping.all.max=0.65 0.55 0.5", "damping.all.rate=3"]


def upright_axis(run, rotate):
    """Where a body's own z axis points, at each row. It was turned about x and then y."""
    x, y = np.radians(rotate)
    start = np.array([np.cos(x) * np.sin(y), -np.sin(x), np.cos(x) * np.cos(y)])
    turn = np.radians([run.column(f"a_angle_{axis}") for axis in "xyz"]).T[1:]
    angle = np.linalg.norm(turn, axis=1, keepdims=True)
    across = np.cross(turn / angle, start)
    return start + np.sin(angle) * across + (1 - np.cos(angle)) * np.cross(turn / angle, across)


def test_still_water_gives_buoyancy_in_3d(sph):
    sunk = obstacle("a", min="0.2 0.15 0.075", max="0.4 0.35 0.2")
    force = sph(*BASIN, *sunk, **until(0.3)).column("a_force_z").mean()
    assert abs(stated("buoyancy", force / (9810 * 0.2 * 0.2 * 0.125) - 1)) < 0.02


def test_a_wide_box_rights_itself_at_its_draft_in_3d(sph):
    box = obstacle("a", min="0.175 0.15 0.2", max="0.475 0.4 0.35", rotate="15 10 0", density=400)
    run = sph(*BASIN, *box, **until(2), output_snapshot_every=10**9)
    late = run.column("time") > 1.3
    upright = upright_axis(run, (15, 10))[late[1:]].mean(axis=0)
    assert stated("tilt", np.degrees(np.arctan2(np.hypot(*upright[:2]), upright[2]))) < 3
    start = run.snapshot(0)
    fluid, body = np.sum(start["kind"] == 0), body_of(start)
    level = (fluid + 0.4 * len(body)) * 0.025**3 / (0.65 * 0.55)
    centre = body[:, 2].mean() + run.column("a_z")[late].mean()
    assert abs(stated("draft, in spacings", (centre - level - 0.1 * 0.15) / 0.025)) < 0.5


def test_a_tall_box_rolls_over_in_3d(sph):
    box = obstacle("a", min="0.25 0.2 0.125", max="0.4 0.35 0.425", rotate="3 6 0", density=500)
    upright = upright_axis(sph(*BASIN, *box, **until(2)), (3, 6))
    assert abs(stated("tilt", np.degrees(np.arccos(upright[-20:, 2].mean()))) - 90) < 15


def test_a_box_in_waves_follows_ren(shipped):
    """At this spacing the empty flume's waves are 6% low, which the stroke makes up for."""
    keys = ["tank.max=5.2 0.7", "fluid.water.max=5.2 0.4", "damping.beach.min=3.2 0"]
    keys += obstacle("box", min="1.645 0.3", max="1.945 0.5", density=500)
    keys.append(f"obstacle.piston.amplitude={0.04033 / 0.94} 0")
    run = shipped("flume", *COARSE, *keys, run_end_time=8.2, output_report_every=50)
    late = run.column("time") > 4.3
    time, surge, heave = (run.column(name)[late] for name in ("time", "box_x", "box_y"))
    period = min(np.arange(1.1, 1.5, 0.002), key=lambda p: line_and_wave(time, heave, p)[2])
    errors = [
        stated("drift", line_and_wave(time, surge, period)[0] / 0.102 - 1),
        stated("heave", line_and_wave(time, heave, period)[1] / 0.048 - 1),
    ]
    stated("roll, degrees", line_and_wave(time, run.column("box_angle")[late], period)[1])
    assert np.abs(errors).max() < 0.2


def kramers_drop(spacing, width, depth):
    """In a periodic basin, whose waves are not back before the first crest."""
    keys = [f"tank.max={width} {width} {depth + 0.3}", f"fluid.water.max={width} {width} {depth}"]
    keys += ["tank.periodic=x y", f"sph.spacing={spacing}", "sph.precision=mixed"]
    keys += ["sph.density=998.2", "sph.gravity=9.82", "sph.artificial_viscosity=0.005"]
    keys += ["sph.sound_speed=30", "run.end_time=0.9", "run.steps=9999999"]
    centre = f"{width / 2} {width / 2} {depth + 0.09}"
    return keys + obstacle("ball", shape="sphere", center=centre, radius=0.15, mass=7.056, free="z")


@needs_gpu
def test_a_sphere_heaves_as_kramers_did(sph):
    run = sph(*kramers_drop(0.0075, 1.8, 0.6), output_report_every=40)
    time, height = run.column("time"), run.column("ball_z") / 0.09 + 1
    crest = np.where(time > 0.5, height, -1).argmax()
    period = stated("period", time[crest] / (1.034 * 0.7561) - 1)
    extremes = [stated("trough", height.min() + 0.848), stated("crest", height[crest] - 0.6399)]
    assert abs(period) < 0.03
    assert np.abs(extremes).max() < 0.08


@needs_gpu
def test_the_impulse_on_a_column_is_yeh_and_petroffs(shipped, reference):
    run = shipped("column", sph_spacing=0.005, run_end_time=1.4)
    time, force = run.column("time"), run.column("column_force_x")
    times, measured = table(reference, "column_yeh_petroff_force")
    second = np.linspace(0, 1, 1001)
    ours = np.interp(time[np.argmax(force > 3)] + second, time, force).mean()
    order = np.argsort(times)
    theirs = np.interp(0.33 + second, times[order], measured[order]).mean()
    assert abs(stated("impulse", ours / theirs - 1)) < 0.15
