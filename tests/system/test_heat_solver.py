"""That heat's solves converge, and give the same bits on any ranks and across restarts."""

import numpy as np
import plain_heat
import pytest
from heat_scenes import METHODS, mostly_long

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
