"""SPH against analytic solutions and experiments: coarse, and in the long tier as shipped.

Each test prints its error (pytest -s), which docs/sph.md quotes.
"""

import numpy as np
import pytest
from conftest import needs_gpu, too_slow_sanitized

pytestmark = too_slow_sanitized

GRAVITY = 9.81


def coarse_and_shipped(spacing, *narrower):
    return pytest.mark.parametrize(
        "size",
        [
            pytest.param([f"sph.spacing={spacing}", *narrower], id="coarse"),
            pytest.param([], id="shipped", marks=pytest.mark.long),
        ],
    )


def table(reference, name):
    return np.loadtxt(reference / f"sph/{name}.csv", delimiter=",", skiprows=1).T


def last_fluid(run):
    snapshot = run.snapshot()
    fluid = snapshot["kind"] == 0
    return {name: snapshot[name][fluid] for name in ("position", "velocity", "pressure")}


def stated(what, error):
    print(f"\n{what}: {error:.4g}")
    return error


def peak(time, values, over=0.005):
    evenly = np.interp(np.arange(0, time[-1], over / 20), time, values)
    return np.convolve(evenly, np.ones(20) / 20).max()


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


@coarse_and_shipped(0.02, "tank.max=0.26 0.6", "fluid.water.max=0.26 0.5")
def test_still_water_keeps_its_hydrostatic_pressure(shipped, size):
    run = shipped("hydrostatic", *size, output_report_every=20, output_snapshot_every=10**9)
    bottom = 1000 * GRAVITY * 0.5
    assert run.results["time"] >= 2
    probes = [
        run.column(name) - share * bottom
        for name, share in (("floor", 1), ("middle", 0.5), ("side", 0.75))
    ]
    assert stated("probes, share of the bottom pressure", np.abs(probes).max() / bottom) < 0.02
    fluid = last_fluid(run)
    error = fluid["pressure"] / bottom - (1 - fluid["position"][:, 1] / 0.5)
    assert stated("particles at 2 s", np.abs(error).max()) < 0.02


def test_the_bulk_viscosity_damps_sound_as_theory_says(sph):
    """A layer rings with a quarter wave in its depth, and decays faster by tau omega^2 / 2."""
    keys = ["tank.max=0.12 0.6", "tank.periodic=x", "fluid.water.max=0.12 0.4", "sph.spacing=0.02"]
    keys += ["fluid.water.velocity=0 -0.01", "sph.sound_speed=40", "output.report_every=2"]
    omega, decays = np.pi * 40 / (2 * 0.4), []
    for bulk in 0, 0.5:
        run = sph(*keys, sph_bulk_viscosity=bulk, run_steps=1200)
        time, energy = run.column("time"), run.column("potential_energy")
        periods = [(time * omega // (2 * np.pi)) == number for number in (1, 4)]
        early, late = (energy[period].std() for period in periods)
        decays.append(np.log(early / late) * omega / (6 * np.pi))
    theory = 0.5 * 0.04 / 40 * omega**2 / 2
    assert abs(stated("added decay", (decays[1] - decays[0]) / theory - 1)) < 0.15


def poiseuille(y, time, force=0.8, viscosity=0.1):
    k = np.pi * np.arange(1, 200, 2)[:, None]
    modes = 4 / k**3 * np.sin(k * y) * np.exp(-(k**2) * viscosity * time)
    return force / viscosity * (y * (1 - y) / 2 - modes.sum(axis=0))


@coarse_and_shipped(0.04)
def test_poiseuille_flow_follows_the_series(shipped, size):
    run = shipped("poiseuille", *size, output_snapshot_every=400)
    errors = []
    for step in run.steps_of("snapshot")[1:]:
        snapshot = run.snapshot(step)
        fluid = snapshot["kind"] == 0
        exact = poiseuille(snapshot["position"][fluid, 1], snapshot["time"])
        errors.append(np.abs(snapshot["velocity"][fluid, 0] - exact).max() / exact.max())
    assert len(errors) > 4
    assert stated("share of the centre's speed", max(errors)) < 0.02


@coarse_and_shipped(0.025)
def test_taylor_green_vortices_decay(shipped, size):
    run = shipped("taylor_green", *size)
    exact = np.exp(-8 * np.pi**2 * 0.01 * run.results["time"])
    assert abs(stated("peak speed", run.observables["max_speed"] / exact - 1)) < 0.05
    energy = run.column("kinetic_energy")
    assert abs(stated("kinetic energy", energy[-1] / energy[0] / exact**2 - 1)) < 0.1


@coarse_and_shipped(0.03125)
def test_the_cavity_agrees_with_ghia(shipped, reference, size):
    wanted, probes = {}, []
    for axis, file in ("x", "u"), ("y", "v"):
        for index, (at, speed, _) in enumerate(table(reference, f"cavity_ghia_1982_{file}").T):
            name = f"{file}{index}"
            wanted[name] = speed
            probes += [f"probe.{name}.kind=velocity", f"probe.{name}.along={axis}"]
            probes.append(f"probe.{name}.at={f'0.5 {at}' if axis == 'x' else f'{at} 0.5'}")
    run = shipped("cavity", *size, *probes)
    errors = [abs(run.observables[name] - speed) for name, speed in wanted.items()]
    assert stated("share of the lid's speed", max(errors)) < 0.03


@coarse_and_shipped(0.0038)
def test_the_surge_front_follows_martin_and_moyce(shipped, reference, size):
    width = 0.05715
    run = shipped("dambreak2d", *size, run_end_time=0.19, output_report_every=10)
    times, fronts = table(reference, "dambreak_martin_moyce_1952_front")
    ours = run.column("time") * np.sqrt(2 * GRAVITY / width)
    assert ours[-1] > times[-1]
    lead = np.interp(times, ours, run.column("front") / width) / fronts - 1
    assert stated("largest lead", np.abs(lead).max()) < 0.25
    stated("last lead", lead[-1])


@pytest.mark.long
def test_sloshing_follows_faltinsen(shipped, reference):
    run = shipped("sloshing", output_report_every=50)
    times, heights = table(reference, "sloshing_faltinsen_2000")
    error = np.interp(times, run.column("time"), run.column("height") - 0.6) - heights
    stated("measured elevation, RMS", rms(heights))
    stated("largest error", np.abs(error).max())
    assert stated("error, RMS", rms(error)) < 0.4 * rms(heights)


# The RMS errors without bulk viscosity, with probes that ignore the air and a row every 50 steps,
# in m and Pa. Splashing is chaotic, so a run's may be a quarter larger.
SPHERIC_2_ERRORS = {"H1": 0.076, "H2": 0.040, "H3": 0.019, "H4": 0.005}
SPHERIC_2_ERRORS |= {"P1": 1142, "P2": 802, "P3": 823, "P4": 1537}
SPHERIC_2_ERRORS |= {"P5": 623, "P6": 469, "P7": 640, "P8": 995}


@pytest.mark.long
@needs_gpu
def test_spheric_2_follows_the_experiment(shipped, reference):
    run = shipped("spheric2", sph_spacing=0.0087, output_report_every=10)
    assert run.column("fluid_particles")[0] > 10**6
    time = run.column("time")
    evenly = np.linspace(0, 2, 2001)
    errors = {}
    for file, letter in ("heights", "H"), ("pressures", "P"):
        times, *records = table(reference, f"spheric2_{file}")
        for number, record in enumerate(records, 1):
            name = f"{letter}{number}"
            error = run.column(name) - np.interp(time, times, record)
            errors[name] = stated(f"{name}, RMS", rms(np.interp(evenly, time, error)))
    times, measured = table(reference, "spheric2_pressures")[:2]
    stated(
        "peak at P1 over 5 ms, of the measured",
        peak(time, run.column("P1")) / peak(times, measured),
    )
    assert abs(stated("impact at P1", time[run.column("P1").argmax()]) - 0.415) < 0.03
    shares = {name: errors[name] / usual for name, usual in SPHERIC_2_ERRORS.items()}
    assert all(share < 1.25 for share in shares.values()), shares
