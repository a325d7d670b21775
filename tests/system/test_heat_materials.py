"""Heat with regions, faces and probes, by all three methods, against independent answers."""

import h5py
import numpy as np
import plain_heat
import pytest
import surfaces
from plain_heat import ini_of

METHODS = ["explicit", "implicit", "steady"]


def mostly_long(values, quick):
    return [
        pytest.param(value, marks=() if value in quick else pytest.mark.long) for value in values
    ]


@pytest.fixture
def case(miniapp, tmp_path):
    """As `miniapp`, from a dictionary of sections."""

    def run(sections, *more, **keys):
        (tmp_path / "given.ini").write_text(
            ini_of({"output": {"snapshot_every": 10**6}} | sections)
        )
        return miniapp(*more, ini="given.ini", **keys)

    return run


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


def test_boxes_whose_faces_cut_cells_keep_their_watts(case):
    """The second takes a corner of the first, and reaches out of the grid. 8 W are the source's."""
    sections = {
        "heat": BLOCK | {"boundary": "insulated", "heat_capacity": 1, "source": 1},
        "region.a": {"min": [0.13] * 3, "max": [1.24] * 3, "power": 10},
        "region.b": {"min": [0.87] * 3, "max": [1.62, 1.62, 3], "power": 100},
        "face.x_min": {"temperature": 0},
    }
    watts = 8 + 10 * (1.11**3 - 0.37**3) + 100 * 0.75**2 * 1.13
    assert case(sections).observables["heat_flow_x_min"] == pytest.approx(-watts, rel=1e-8)


def test_weak_scaling_repeats_the_regions(case):
    """Between periodic faces, so each copy has the temperatures of the one."""
    sections = {
        "heat": BLOCK | {"boundary": "periodic"},
        "region.chip": {"min": "0.2 0.3 0.4", "max": "0.9 3 1", "power": 10, "conductivity": 7},
        "region.air": {"min": "1.5 0 1", "max": "2 1 2", "ambient": 20, "transfer": 5},
    }
    one = case(sections, out="one")
    four = case(sections, ranks=4, run_scaling="weak", parallel_decomposition="2 2 1")
    assert four.field() == pytest.approx(np.tile(one.field(), (2, 2, 1)), rel=1e-8)


@pytest.mark.parametrize(
    ("second", "refused"),
    [
        ("1.03 0 0 / 2 2 2 / 50", "in x from 1 to 1.03"),  # a gap
        ("0 0 0 / 1 1.94 2 / 7", "in y from 1.94 to 2"),  # a coat, at a face of the grid
        ("1.001 0 0 / 2 2 2 / 50", None),  # rounded figures
        ("1.03 0 0 / 2 2 2 / 1", None),  # as the background
        ("0.97 0 0 / 2 2 2 / 7", None),  # an overlap
    ],
)
def test_a_layer_that_boxes_leave_is_not_lost(case, second, refused):
    sections = {
        "heat": BLOCK,
        "region.a": {"min": "0 0 0", "max": "1 2 2", "conductivity": 50},
        "region.b": dict(zip(["min", "max", "conductivity"], second.split(" / "), strict=True)),
    }
    if refused:
        assert f"thinner than a cell: {refused}" in case(sections, code=2).message
    else:
        assert "thinner" not in case(sections).stderr


def test_a_coat_that_the_cells_round_gets_a_warning(case):
    heat = {**BLOCK, "cells": "100 2 2", "spacing": 0.1}
    core = {"min": "0.14 0 0", "max": "10 0.2 0.2", "conductivity": 50}
    said = case({"heat": heat, "region.core": core}).stderr
    assert (
        "[region.core] leaves a layer that is 0.14 thick in x, and its cells make that 0.1." in said
    )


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


# ---- The solver ----


def hard_problem(kind, cells, spacing=None):
    """On a unit square, with conductivities 10,000 times apart."""
    spacing = 1 / np.array(cells) if spacing is None else np.array(spacing)
    size, thin = np.multiply(cells, spacing), 1 / cells[1]
    boxes = {
        "blocks": [(0.1, 0.1, 0.45, 0.4), (0.45, 0.4, 0.8, 0.7), (0.2, 0.75, 0.9, 0.85)],
        "wires": [(0.1, y, 0.9, y + thin) for y in (0.13, 0.37, 0.61)] + [(0.3, 0.1, 0.32, 0.9)],
        "films": [(0, y, 1, y + thin) for y in (0.13, 0.37, 0.61, 0.8)],
    }[kind]
    heat = {"method": "steady", "cells": cells, "spacing": spacing, "conductivity": 1}
    sections = {"heat": heat | {"boundary": "insulated"}, "output": {"snapshot_every": 0}}
    for number, corners in enumerate(boxes):
        keys = {"min": corners[:2] * size, "max": corners[2:] * size, "power": 1}
        sections[f"region.{number}"] = keys | {"conductivity": 1e-4 if kind == "films" else 1e4}
    return sections | {"face.y_min": {"temperature": 0}, "face.y_max": {"flux": 1}}


@pytest.mark.parametrize("finest", mostly_long([512, 2048], [512]))
@pytest.mark.parametrize("kind", mostly_long(["blocks", "wires", "films"], ["blocks"]))
def test_iterations_hardly_grow_with_the_grid(case, kind, finest):
    few, many = (case(hard_problem(kind, [n, n])).observables["iterations"] for n in (128, finest))
    assert many <= 1.5 * few <= 60


@pytest.mark.parametrize(
    ("kind", "cells", "spacing"), [("wires", [211, 97], [1, 10]), ("films", [97, 211], [10, 1])]
)
def test_prime_counts_of_long_cells(case, kind, cells, spacing):
    assert case(hard_problem(kind, cells, spacing)).observables["iterations"] <= 40


def finned(cells, spacing, transfer):
    """Fins of one cell, three apart, on a base; pins in 3-D. Each has its own power."""
    dims, rng = len(cells), np.random.default_rng(0)
    heat = {"method": "steady", "cells": cells, "spacing": spacing, "conductivity": 1}
    sections = {"heat": heat | {"boundary": "insulated"}, "face.y_min": {"temperature": 0}}
    size = np.multiply(cells, spacing)
    if transfer is not None:
        air = {"min": [0] * dims, "max": size, "ambient": 20, "transfer": transfer}
        sections["region.air"] = air
    metal = {"conductivity": 1e4, "min": [0] * dims}
    sections["region.base"] = metal | {"max": size * [1, 4 / cells[1], 1][:dims]}
    for x in range(1, cells[0] - 1, 3):
        for z in range(1, cells[2] - 1, 3) if dims == 3 else [0]:
            corners = np.array([[x, 4, z], [x + 1, cells[1] - 2, z + 1]])[:, :dims] * spacing
            keys = {"min": corners[0], "max": corners[1], "power": rng.random()}
            sections[f"region.{x}_{z}"] = metal | keys
    return sections


FINS = {
    "in a void": ([61, 401], [1, 1], 0),
    "in air": ([331, 431], [1, 1], 1e-3),
    "in an insulator": ([331, 431], [1, 1], None),
    "2000 cells long": ([127, 2003], [1, 1], 0),
    "of flat cells": ([331, 211], [10, 1], None),
    "of long cells": ([331, 211], [1, 10], None),
    "pins": ([31, 211, 31], [1, 1, 1], None),
    "pins of long cells": ([31, 211, 31], [1, 10, 1], None),
}


@pytest.mark.parametrize("name", mostly_long(FINS, ["in a void"]))
def test_many_thin_fins_converge_alike_on_any_ranks(case, name):
    one, three = (case(finned(*FINS[name]), ranks=ranks, out=f"on{ranks}") for ranks in (1, 3))
    assert one.observables["iterations"] <= (100 if "long cells" in name else 45)
    assert three.digest == one.digest


def test_a_field_may_decay_to_the_end_of_the_numbers(miniapp):
    run = miniapp(heat_method="implicit", heat_dt=1e6, heat_boundary=0, run_steps=60)
    assert run.observables["max_temperature"] < 1e-250


def test_a_solve_that_does_not_converge_fails_the_run(shipped):
    run = shipped("iso10211", heat_max_iterations=3, checkpoint_every=1, code=3)
    assert "did not converge in 3 iterations" in run.stdout + run.stderr
    assert not run.steps_of("checkpoint")


# ---- The same bits ----


@pytest.mark.parametrize("seed", mostly_long(range(100, 124), [101, 102, 104]))
def test_ranks_transports_and_restarts_change_no_bit(miniapp, tmp_path, seed):
    problem = plain_heat.Problem(seed, METHODS[seed % 3], 200_000 if seed > 105 else 8000)
    ini, ranks = problem.write(tmp_path), int(min(2 + seed % 7, max(problem.cells)))
    keys = [f"probe.p.at={problem.spacing[0]}" + " 0" * (len(problem.cells) - 1)]
    keys += ["output.report_every=1", "checkpoint.every=2"]
    whole = miniapp(*keys, ini=ini, out="whole")
    transport = ["peer", "mpi"][seed // 2 % 2]
    miniapp(*keys, ini=ini, ranks=ranks, parallel_transport=transport, run_steps=2)
    shuffled = {"MINIAPP_SHUFFLE_STREAMS": str(seed)}
    second = miniapp("--restart", "auto", ini=ini, ranks=min(ranks, 2), env=shuffled)
    assert (second.digest, second.series()) == (whole.digest, whole.series())
    assert second.results["checks"]["heat_balance"] == whole.results["checks"]["heat_balance"]
    for name, values in whole.snapshot().items():
        assert np.array_equal(second.snapshot()[name], values), name


@pytest.mark.long
@pytest.mark.parametrize("transport", ["peer", "mpi"])
@pytest.mark.parametrize("name", ["iso10211", "heat_sink"])
def test_shipped_solves_on_one_to_eight_ranks(shipped, name, transport):
    runs = [shipped(name, ranks=ranks, parallel_transport=transport) for ranks in range(1, 9)]
    assert len({(run.digest, run.observables["iterations"]) for run in runs}) == 1


@pytest.mark.long
def test_a_line_of_more_ranks_than_an_exchange_has_links(shipped):
    many = shipped("nafems_t4", ranks=31, parallel_decomposition="slab")
    assert many.digest == shipped("nafems_t4").digest


def test_loopback_and_threads_change_no_bit_of_a_solve(shipped):
    keys = ["heat.cells=401 347", "heat.boundary=periodic", "run.steps=1", "heat.spacing=0.025"]
    looped = shipped("tealeaf", *keys, parallel_loopback="yes", env={"OMP_NUM_THREADS": "2"})
    assert looped.digest == shipped("tealeaf", *keys).digest


def test_a_restart_takes_new_materials_and_faces_but_no_new_shapes(shipped):
    shipped("nafems_t4", checkpoint_every=1)
    keys = ["heat.conductivity=5", "face.y_min.temperature=50"]
    again = shipped("nafems_t4", "--restart", "auto", *keys, run_steps=2)
    assert again.digest == shipped("nafems_t4", *keys, out="new").digest
    more = ["region.a.min=0 0", "region.a.max=0.1 0.1"]
    assert "A restart cannot" in shipped("nafems_t4", "--restart", "auto", *more, code=2).message


def test_a_checkpoint_alone_has_the_regions_in_their_order(shipped, miniapp):
    whole = shipped("tealeaf", "heat.cells=20 20", heat_spacing=0.5, checkpoint_every=5, out="a")
    again = miniapp("--restart", whole.path_of("checkpoint", 5), "probe.p.at=1 1", ini=None)
    assert again.digest == whole.digest


def test_one_material_keeps_its_kernels_and_bits_with_probes_and_watts(miniapp):
    keys = {"heat_initial": 20, "heat_boundary_x_min": 100, "output_snapshot_every": 100}
    plain = miniapp(**keys)
    run = miniapp("probe.p.at=0 0.105", heat_conductivity=2, heat_heat_capacity=4, **keys)
    assert run.digest == plain.digest
    assert run.results["input"]["heat"]["steps_per_pass"] > 1
    assert run.observables["p"] == pytest.approx((100 + run.field()[0, 10]) / 2, rel=1e-12)
    assert run.observables["heat_flow_x_min"] == pytest.approx(2 * (100 - run.field()[0]).sum())


# ---- The input ----

BLOCK = {"method": "steady", "cells": "20 20 20", "spacing": 0.1, "conductivity": 1, "boundary": 0}


def test_a_surface_takes_the_cells_whose_centres_it_holds(case, tmp_path):
    surfaces.write_binary(tmp_path / "gem.stl", surfaces.octahedron(0, 820))
    gem = {"stl": "gem.stl", "scale": 0.001, "offset": "1 1 0.5", "power": 1}
    run = case({"heat": BLOCK, "region.gem": gem}, ranks=2)
    x, y, z = (np.indices((20, 20, 20)) + 0.5) / 10
    assert np.array_equal(
        run.snapshot()["material"].T, abs(x - 1) + abs(y - 1) + abs(z - 0.5) < 0.82
    )


def test_the_walls_of_a_surface_are_measured(case, tmp_path):
    def run(*parts, **keys):
        surfaces.write_binary(tmp_path / "part.stl", np.concatenate(parts))
        return case({"heat": BLOCK, "region.part": {"stl": "part.stl"}}, **keys)

    block = surfaces.outward(surfaces.box([0.2, 0.2, 0.2], [1.8, 1.8, 0.8]))
    fin = surfaces.outward(surfaces.box([0.96, 0.2, 0.8], [1.02, 1.8, 1.8]))
    wire = surfaces.outward(surfaces.box([0.98, 0.98, 0.8], [1.02, 1.02, 1.8]))
    ball = surfaces.outward(surfaces.ball(1, 0.87))
    assert "thinner" not in run(ball, out="ball").stderr
    for name, part in {"fin": fin, "wire": wire}.items():
        told = run(block, part, out=name, ranks=2).stderr
        assert "a part of [region.part] is thinner than a cell, as at x = " in told
    hollow = surfaces.inward(surfaces.ball(1, 0.83))
    assert "is mostly thinner than a cell" in run(ball, hollow, code=2).message


def maze(folder, seed, power):
    """Voids at random, and which cells no path joins to x_min, the only way out for heat."""
    rng = np.random.default_rng(seed)
    cells = [23, 19] if seed % 2 == 0 else [9, 8, 7]
    dims, periodic = len(cells), seed % 4 < 2
    heat = {"method": "steady", "cells": cells, "spacing": 1, "conductivity": 1}
    heat |= {f"boundary_y_{end}": "periodic" for end in ("min", "max") if periodic}
    sections = {"heat": heat | {"boundary": "insulated"}, "face.x_min": {"temperature": 5}}
    solid = rng.random(cells) < (0.62 if dims == 2 else 0.4)
    corners = [np.append(cell, 0)[:3] for cell in np.argwhere(~solid)]
    cubes = [surfaces.box(corner + 0.004, corner + 0.996) for corner in corners]
    surfaces.write_binary(folder / "voids.stl", np.concatenate(cubes))
    sections["region.voids"] = {"stl": "voids.stl", "ambient": 0, "transfer": 0}
    joined = solid & (np.indices(cells)[0] == 0)
    for _ in range(solid.size):
        for axis, shift in np.ndindex(dims, 2):
            moved = np.roll(joined, 2 * shift - 1, axis)
            np.moveaxis(moved, axis, 0)[shift - 1] &= periodic and axis == 1
            joined |= moved & solid
    cut_off = solid & ~joined
    heated = np.argwhere(cut_off if power == "cut off" else joined)[-1]
    sections["region.heater"] = {"min": heated, "max": heated + 1, "power": 1}
    return sections, cut_off, heated


@pytest.mark.parametrize("seed", mostly_long(range(12), [0]))
def test_solids_that_voids_cut_off_are_refused_if_heated_and_else_left_out(case, tmp_path, seed):
    sections, _, heated = maze(tmp_path, seed, "cut off")
    run = case(sections, ranks=2 + seed % 7, code=2)
    assert f"the solid at x = {heated[0] + 0.5}, y = {heated[1] + 0.5}" in run.message
    assert not run.folder.exists()

    sections, cut_off, _ = maze(tmp_path, seed, "joined")
    one, many = (case(sections, ranks=ranks, out=f"on{ranks}") for ranks in (1, 2 + seed % 7))
    assert f"voids cut off {cut_off.sum()} cell" in many.stderr
    assert (many.digest, many.observables) == (one.digest, one.observables)
    assert many.observables["min_temperature"] > 5 - 1e-8
    assert many.observables["heat_flow_x_min"] == pytest.approx(-1)


BOX = "region.a.min=0x0x0 region.a.max=1x1x1"
AIR = "region.a.ambient=20 region.a.transfer=5"
REFUSALS = {
    "heat.boundary=insulated face.x_min.flux=5": "heat has no way to leave",
    "region.a.min=3x0x0 region.a.max=4x1x1": "[region.a] is outside the domain: in x",
    "region.a.min=0x0x0.52 region.a.max=1x1x0.58": "is thinner than a cell: 0.06 in z",
    f"{BOX} {AIR} region.a.power=1": "power = 1 is for a solid",
    f"{BOX} {AIR} probe.p.at=0.5x0.5x0.5": "is in air",
    "face.x_min.flux=1 face.x_min.temperature=2": "has more than one condition",
    "heat.diffusivity=1": "diffusivity = 1 would have no effect",
    "face.left.flux=1": "is not a face of a 3-D grid",
    "face.x_min.ambient=1": "Convection needs both",
    "face.x_min.flux=1 heat.boundary_x_min=3": "the face has a section of its own",
    "face.x_min.flux=1 heat.boundary=periodic": "leaves only one x face periodic",
    "face.x_min.temperature=20C": "is not a number, and there is no file",
    "face.x_min.temperature=20,5": "has a comma",
    "face.x_min.temperature=given.ini": "a steady state has no time",
    "region.a.min=0x0 region.a.max=1x1": "Give 3 numbers",
    "region.a.min=0x0x0": "is neither a box nor a surface",
    f"{BOX} region.b.min=0x0x0 region.b.max=2x2x2": "[region.a] has no cells",
    f"region.a.min=0x0x0 region.a.max=2x2x2 {AIR}": "leaves nothing but air",
    "region.a.min=1x0x0 region.a.max=1.1x2x2 region.a.ambient=0 region.a.transfer=0"
    " heat.boundary=insulated face.x_min.temperature=0 face.x_max.flux=1": "voids cut it off",
    "probe.p.at=1x1x2.1": "is outside the domain",
    "probe.iterations.at=1x1x1": "has the name of another column",
    "heat.dt=1": "a steady state has no time",
    "heat.theta=0.5": "it is for method = implicit",
    "heat.method=implicit heat.dt=1": "heat_capacity is missing",
    "heat.method=implicit heat.heat_capacity=1": "needs a time step",
    "heat.precision=single": "Use double",
    f"heat.method=explicit heat.heat_capacity=1 heat.dt=1e-3 {BOX} region.a.conductivity=2": (
        "is unstable"
    ),
}


@pytest.mark.parametrize("keys", mostly_long(REFUSALS, list(REFUSALS)[:7]))
def test_bad_input_gets_one_message_and_writes_nothing(case, keys):
    run = case({"heat": BLOCK}, *keys.split(), code=2)
    assert REFUSALS[keys] in run.message
    assert not run.folder.exists()


TABLES = {
    "time,flux\n0,1\n2,1\n1,1\n": "flux.csv:4: time = 1 is not later than the row before",
    "time,flux\n#0,2\n0,1\n#N/A,5\n8,1\n": "flux.csv:4: the time is a spreadsheet's error, #N/A.",
    "0,1\n1,2\n": 'flux.csv:1: the first column is headed "0"',
    "time;flux\n0;1\n": "not separated by commas",
    "time,flux\n0,1,5\n": "flux.csv:2: this row has 3 values",
    "time,a,b\n0,1,2\n": "Give exactly one",
    "time,flux\n": "no rows",
}
BAR = {
    "heat": {"cells": "4 1", "spacing": 1, "conductivity": 1, "heat_capacity": 1, "dt": 1},
    "face.x_min": {"flux": "flux.csv"},
}
BAR_KEYS = ["heat.method=implicit", "heat.theta=0.5", "heat.boundary=insulated", "run.steps=5"]


@pytest.mark.parametrize("text", mostly_long(TABLES, list(TABLES)[:2]))
def test_a_bad_time_table_is_refused_with_its_line(case, tmp_path, text):
    (tmp_path / "flux.csv").write_text(text)
    assert TABLES[text] in case(BAR, *BAR_KEYS, code=2).message


def test_a_spreadsheets_table_is_interpolated_and_held_at_both_ends(case, tmp_path):
    (tmp_path / "flux.csv").write_bytes(b'\xef\xbb\xbf"Time", "q, in",\r\n1, 2,\r\n,,\r\n3,"6"\r\n')
    run = case(BAR, *BAR_KEYS, output_report_every=1)
    assert run.column("heat_flow_x_min") == pytest.approx([2, 2, 4, 6, 6, 6])
    assert run.observables["mean_temperature"] == pytest.approx(22 / 4)


PLATE = {"method": "implicit", "cells": "2 1", "spacing": 0.01, "conductivity": 1e4}
PLATE |= {"heat_capacity": 1e6, "initial": 300, "boundary": "insulated"}
PULSE = "time,value\n2,{0}\n2.001,{1}\n3,{1}\n3.001,{0}\n"


@pytest.mark.parametrize(
    ("face", "table", "keys", "rise"),
    [
        ({"flux": "t.csv"}, PULSE.format(0, 1e6), [], 50),
        ({"flux": "t.csv"}, PULSE.format(0, 1e6), ["heat.theta=0.5", "run.end_time=250"], 50),
        ({"flux": "t.csv"}, "time,flux\n0,1e6\n1,0\n", [], 25),
        (
            {"flux": "t.csv"},
            "time,flux\n0,1e6\n1,0\n",
            ["heat.method=explicit", "heat.conductivity=0.1"],
            25,
        ),
        ({"ambient": 400, "transfer": "t.csv"}, PULSE.format(0, 2e3), [], 100 * -np.expm1(-0.1)),
        ({"ambient": "t.csv", "transfer": 20}, PULSE.format(300, 400), [], 0.1 * np.exp(-0.1275)),
    ],
)
def test_the_default_step_follows_a_pulse(case, tmp_path, face, table, keys, rise):
    """A plate of 2e4 J/(m^2 K), which is as good as evenly warm."""
    (tmp_path / "t.csv").write_text(table)
    run = case({"run": {"end_time": 130}, "heat": PLATE, "face.x_min": face}, *keys)
    assert run.observables["mean_temperature"] - 300 == pytest.approx(rise, rel=0.02)
    assert "warning" not in run.stderr


def test_a_step_is_warned_of_only_where_it_misses_a_table(case, tmp_path):
    (tmp_path / "t.csv").write_text(PULSE.format(0, 1e6))
    plate = {"heat": PLATE, "face.x_min": {"flux": "t.csv"}, "checkpoint": {"every": 999}}
    said = case(plate, heat_dt=5, run_end_time=100, out="coarse").stderr
    assert "t.csv: what they apply is off by 100% of what it holds" in said
    assert case(plate, run_end_time=2, out="before").results["step"] == 100

    assert "too long" not in case(plate, heat_dt=0.005, run_end_time=4).stderr
    after = case(plate, "--restart", "auto", heat_dt=6, run_end_time=100)
    assert "too long" not in after.stderr


def test_a_surface_in_millimetres_is_warned_of(case, tmp_path):
    surfaces.write_binary(tmp_path / "a.stl", surfaces.box([0, 0, 0], [1000, 1000, 1000]))
    part = {"heat": BLOCK, "region.a": {"stl": "a.stl"}}
    assert "[region.a] is 500 times as large as the domain" in case(part, "--dry-run").stderr
    assert not case(part, "--dry-run", "region.a.scale=0.001").stderr


def test_keys_without_effect_are_warned_of(case):
    keys = ["run.seed=5", "heat.mode=2", "heat.dataset=u", *BOX.split(), "region.a.initial=80"]
    said = case({"heat": BLOCK}, "--dry-run", *keys).stderr
    for key in ["[run] seed", "[heat] mode", "[heat] dataset", "[region.a] initial"]:
        assert f"{key} has no effect" in said
    for used in [("heat.initial=random", "run.seed=5"), ("heat.initial=sine", "heat.mode=2")]:
        assert not case({"heat": BLOCK}, "--dry-run", *used).stderr


def test_a_face_that_only_air_touches_is_warned_of(case):
    air = {"min": "1 0 0", "max": "2 2 2", "ambient": 20, "transfer": 5}
    faces = {"face.x_min": {"flux": 1}, "face.x_max": {"flux": 1}}
    said = case({"heat": BLOCK, "region.air": air} | faces, ranks=2).stderr
    assert said.count("has no effect") == said.count("[face.x_max] has no effect") == 1
