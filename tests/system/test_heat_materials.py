"""Heat with regions, faces and probes, by all three methods, against independent answers."""

import h5py
import numpy as np
import plain_heat
import pytest
from heat_scenes import METHODS, mostly_long


@pytest.mark.parametrize("seed", mostly_long(range(90), range(9)))
def test_random_problems_follow_a_dense_solver(miniapp, tmp_path, seed):
    problem = plain_heat.Problem(seed, METHODS[seed // 3 % 3])
    run = miniapp(ini=problem.write(tmp_path))
    wanted, flows = problem.solve()
    solid = ~np.isnan(wanted)
    assert np.array_equal(run.snapshot()["material"].T, problem.map)
    assert np.abs(run.field() - wanted)[solid].max() < 1e-8 * np.nanmax(np.abs(wanted))
    assert run.observables["mean_temperature"] == pytest.approx(np.nanmean(wanted), rel=1e-8)
    assert run.observables["min_temperature"] == run.field()[solid].min()
    found = {name: run.observables[f"heat_flow_{name}"] for name in flows}
    assert found == pytest.approx(flows, abs=1e-7 * max(map(abs, flows.values())))


# ---- Published cases ----


@pytest.mark.parametrize("keys", mostly_long(["", "heat.method=explicit heat.dt=0.005"], [""]))
def test_nafems_t3(shipped, keys):
    assert shipped("nafems_t3", *keys.split()).observables["B"] == pytest.approx(36.6031, abs=0.005)


def test_nafems_t4(shipped):
    assert shipped("nafems_t4").observables["E"] == pytest.approx(18.2538, abs=0.005)


def test_iso_10211_case_2(shipped):
    found = shipped("iso10211").observables
    published = [7.1, 0.8, 7.9, 6.3, 0.8, 16.4, 16.3, 16.8, 18.3]
    assert [found[name] for name in "ABCDEFGHI"] == pytest.approx(published, abs=0.05)
    assert [found["heat_flow_y_min"], -found["heat_flow_y_max"]] == pytest.approx(
        [9.5] * 2, abs=0.02
    )


@pytest.mark.long
def test_iso_10211_case_3(shipped):
    found = shipped("iso10211_balcony").observables
    flows = [found["heat_flow_below"], found["heat_flow_above"]]
    assert flows == pytest.approx([46.09, 13.89], rel=0.01)
    assert [found["corner_below"], found["corner_above"]] == pytest.approx([11.32, 11.11], abs=0.1)


def test_iso_10211_case_4(shipped):
    found = shipped("iso10211_bar").observables
    assert 4 * found["heat_flow_room"] == pytest.approx(0.540, rel=0.01)
    assert found["outer_surface"] == pytest.approx(0.805, abs=0.005)


TEALEAF = {
    10: 157.55084183279294,
    250: 106.27221178646569,
    500: 99.955877498324,
    1000: 97.277332050749976,
    4000: 95.462351583362249,
}


@pytest.mark.parametrize("cells", mostly_long(TEALEAF, [10, 250]))
def test_tealeaf_totals(shipped, cells):
    last = shipped("tealeaf", heat_cells=f"{cells} {cells}", heat_spacing=10 / cells).snapshot()
    density = np.where(last["material"] == 0, 100, 0.1)
    assert 100 * (density * last["temperature"]).mean() == pytest.approx(TEALEAF[cells], rel=1e-9)


def test_all_the_chips_power_leaves_by_the_air(shipped):
    run = shipped("heat_sink", output_snapshot_every=0)
    assert run.observables["heat_flow_air"] == pytest.approx(-25, rel=1e-8)
    assert run.observables["iterations"] <= 25


# ---- Orders ----


def test_layers_are_exact_also_at_probes_and_in_the_flux(case):
    """1000 W/m^2 go through 10 mm at 2 W/(m K), 1 mm at 0.01, 9 mm at 2, and a film of 50."""
    places = {"in": 0, "cell": 0.0043, "joint": 0.01, "film": 0.0107, "out": 0.02}
    run = case(
        {
            "heat": {"method": "steady", "cells": "3 2 20", "spacing": 0.001, "conductivity": 2},
            "region.glue": {"min": "0 0 0.01", "max": "1 1 0.011", "conductivity": 0.01},
            "face.z_min": {"flux": 1000},
            "face.z_max": {"ambient": 20, "transfer": 50},
        }
        | {f"probe.{name}": {"at": [0.003, 0.0007, z]} for name, z in places.items()},
        heat_boundary="insulated",
    )
    wanted = [149.5, 147.35, 144.5, 74.5, 40]
    assert [run.observables[name] for name in places] == pytest.approx(wanted, rel=1e-8)
    assert run.snapshot()["heat_flux_z"] == pytest.approx(1000, rel=1e-7)
    assert np.abs(run.snapshot()["heat_flux_x"]).max() < 1e-4


@pytest.mark.parametrize("barrier", ["layer", "film"])
def test_the_flow_through_a_barrier_is_right_by_default(case, barrier):
    """Metal whose conductance is over 1e9 times the barrier's."""
    heat = {"method": "steady", "cells": "211 53", "spacing": "0.001 0.01", "conductivity": 1e4}
    sections = {"heat": heat | {"boundary": "insulated"}, "face.x_min": {"temperature": 1}}
    if barrier == "layer":
        sections["region.a"] = {"min": "0.05 0", "max": "0.15 1", "conductivity": 1e-5}
        sections["face.x_max"] = {"temperature": 0}
    else:
        sections["face.x_max"] = {"ambient": 0, "transfer": 1e-4}
    assert case(sections).observables["heat_flow_x_min"] == pytest.approx(0.53e-4, rel=5e-3)


def two_halves(x, y):
    """A steady state of conductivities 1 and 1000 that meet at x = 1/2, with its flux continuous.
    Each half is harmonic and 0 at y = 0 and y = 1."""
    s = np.pi * (x - 0.5)
    return np.sin(np.pi * y) * (np.cosh(s) + np.where(s < 0, 1, 1e-3) * np.sinh(s))


def test_second_order_in_space_across_a_jump(case, tmp_path):
    """The rims hold the solution, which a file gives them through the cells next to them."""
    errors = []
    for n in (15, 31, 63):
        x, y = np.meshgrid((np.arange(n + 1) + 0.5) / (n + 1), np.arange(1, n + 1) / (n + 1))
        start = two_halves(x + np.sign(x - 0.5) / (n + 1), y)
        with h5py.File(tmp_path / "start.h5", "w") as file:
            file["temperature"] = start
        heat = {"method": "steady", "file": "start.h5", "spacing": 1 / (n + 1), "conductivity": 1}
        run = case(
            {
                "heat": heat | {"boundary": "fixed", "boundary_y_min": 0, "boundary_y_max": 0},
                "region.metal": {"min": "0.5 0", "max": "1 1", "conductivity": 1000},
                "probe.p": {"at": [0.5, 0.25 - 0.5 / (n + 1)]},
            }
        )
        at_probe = abs(run.observables["p"] - two_halves(0.5, 0.25))
        errors.append([np.abs(run.field().T - two_halves(x, y)).max(), at_probe])
    assert np.log2(np.divide(errors[:-1], errors[1:])) == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize(("theta", "order"), [(1, 1), (0.5, 2)])
def test_order_in_time(case, theta, order):
    """Against the exact decay of a sine mode on the same cells."""
    heat = {"method": "implicit", "theta": theta, "cells": "15 15", "spacing": 1 / 16}
    decay = np.exp(-0.5 * 8 * 16**2 * np.sin(np.pi / 32) ** 2 * 0.1)
    errors = []
    for steps in (10, 20):
        run = case({"heat": heat}, heat_initial="sine", heat_dt=0.1 / steps, run_end_time=0.1)
        errors.append(abs(run.observables["max_temperature"] - decay))
    assert np.log2(errors[0] / errors[1]) == pytest.approx(order, abs=0.05)
