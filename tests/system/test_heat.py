"""Heat against published values, analytic solutions and a plain NumPy solver."""

import math
import random

import file_format
import h5py
import numpy as np
import pytest
from conftest import ROOT, too_slow_sanitized

CSC_CASE = ROOT / "inputs/heat2d.ini"


def mean_at(run, step):
    return next(float(row["mean_temperature"]) for row in run.series() if int(row["step"]) == step)


@pytest.mark.quick
@pytest.mark.parametrize(
    ("cells", "start", "end"),
    [("2000 2000", 59.763305, 59.281238917), ("200 200", 59.7425, 55.186341638)],
)
@too_slow_sanitized
def test_disc_gives_the_values_of_csc(miniapp, cells, start, end):
    run = miniapp(ini=CSC_CASE, ranks=2, heat_cells=cells)
    assert mean_at(run, 0) == pytest.approx(start, abs=5e-7)
    assert run.results["observables"]["mean_temperature"] == pytest.approx(end, abs=1e-9)


@pytest.mark.parametrize("ranks", [1, 4])
def test_bottle(miniapp, reference, ranks):
    bottle = reference / "heat/bottle.dat"
    run = miniapp(ini=CSC_CASE, ranks=ranks, heat_file=bottle, run_steps=1000)
    assert mean_at(run, 0) == pytest.approx(86.513850, abs=5e-7)
    assert mean_at(run, 500) == pytest.approx(86.560478772, abs=1e-9)
    assert mean_at(run, 1000) == pytest.approx(86.726628669, abs=1e-9)


@pytest.mark.parametrize("dims", [2, 3])
def test_sine_mode_converges_at_second_order(miniapp, dims):
    errors = []
    for intervals in (16, 32, 64):
        run = miniapp(
            heat_initial="sine",
            heat_cells=" ".join([str(intervals - 1)] * dims),
            heat_spacing=1 / intervals,
            heat_diffusivity=1,
            run_steps=intervals**2 // 8,
            output_snapshot_every=10**6,
        )
        wave = np.sin(np.pi * np.arange(1, intervals) / intervals)
        shape = math.prod(np.ix_(*[wave] * dims))
        exact = shape * math.exp(-dims * math.pi**2 * run.results["time"])
        errors.append(np.abs(run.field() - exact).max())
        assert run.results["observables"]["analytic_error"] == pytest.approx(errors[-1], rel=1e-6)
    assert np.log2(np.divide(errors[:-1], errors[1:])) == pytest.approx(2, abs=0.05)


@pytest.mark.parametrize(
    "faces",
    [
        {"heat_boundary": "periodic", "heat_source": 40},
        {"heat_boundary": "insulated", "heat_precision": "single"},
        {"heat_boundary_x_min": "insulated", "heat_boundary_y_max": "insulated"},
    ],
)
def test_sine_mode_fits_its_faces(miniapp, faces):
    run = miniapp(heat_initial="sine", heat_mode=3, heat_cells="60 50 40", **faces)
    check = run.results["checks"]["analytic_solution"]
    assert check["value"] <= check["limit"] < 1e-4
    assert 1e-7 < run.results["observables"]["analytic_error"] < 1e-2


def plain_solver(start, faces, weights, added, steps):
    """faces[axis] is a pair of "fixed", "insulated", "periodic" or a temperature."""
    u = start.copy()
    for _ in range(steps):
        change = added
        for axis, weight in enumerate(weights):
            ghosts = []
            for face, near, far in zip(faces[axis], (0, -1), (-1, 0), strict=True):
                shown = {"fixed": (start, near), "insulated": (u, near), "periodic": (u, far)}
                field, index = shown.get(face) or (np.full_like(u, face), near)
                ghosts.append(np.take(field, [index], axis))
            change = change + weight * np.diff(u, 2, axis, prepend=ghosts[0], append=ghosts[1])
        u = u + change
    return u


@pytest.mark.parametrize(
    "seed", [pytest.param(seed, marks=[pytest.mark.quick] * (seed < 4)) for seed in range(20)]
)
def test_random_problems_follow_a_plain_solver(miniapp, tmp_path, seed):
    draw = random.Random(seed)
    dims = 2 + seed % 2
    cells = [draw.choice([1, 2, 5, 23, 70]) for _ in range(dims)]
    cells[draw.randrange(dims)] = draw.randint(7, 90)
    spacing = [draw.uniform(0.5, 1.5) for _ in range(dims)]
    kinds = ["fixed", "insulated", 3.5, -20.0]
    faces = [draw.choices(kinds, k=2) if draw.random() < 0.7 else ["periodic"] * 2 for _ in cells]
    dt = draw.uniform(0.5, 1) / sum(1 / size**2 for size in spacing)
    source, precision = draw.choice([0, 0.7, -2]), draw.choice(["double", "double", "single"])
    start = np.random.default_rng(seed).uniform(-10, 10, cells)
    with h5py.File(tmp_path / "start.h5", "w") as file:
        file["anything"] = start.T

    face_keys = {
        f"heat_boundary_{axis}_{side}": face
        for axis, pair in zip("xyz", faces, strict=False)
        for side, face in zip(("min", "max"), pair, strict=True)
    }
    run = miniapp(
        ranks=draw.choice([1, 2, 3, 4, 7]),
        heat_file="start.h5",
        heat_spacing=" ".join(map(repr, spacing)),
        heat_dt=dt,
        heat_source=source,
        heat_precision=precision,
        heat_steps_per_pass=draw.randint(1, 16 if dims == 2 else 4),
        output_snapshot_every=1000,
        **face_keys,
    )
    wanted = plain_solver(start, faces, [0.5 * dt / size**2 for size in spacing], source * dt, 37)
    tolerance = 1e-12 if precision == "double" else 2e-4
    assert np.abs(run.field() - wanted).max() < tolerance
    assert run.results["observables"]["mean_temperature"] == pytest.approx(
        wanted.mean(), abs=tolerance
    )
    assert run.digest == f"{file_format.digest(run.field().T):016x}"


def test_sphere_has_the_volume_of_one(miniapp):
    run = miniapp(heat_cells="90 60 50", run_steps=0, output_snapshot_every=1)
    assert set(np.unique(run.field())) == {5, 65}
    assert (run.field() == 5).sum() == pytest.approx(4 / 3 * math.pi * 15**3, rel=0.02)


def test_noise_is_uniform_and_follows_the_seed(miniapp):
    keys = {"heat_initial": "random", "heat_cells": "300 200", "run_steps": 0}
    noise = miniapp(output_snapshot_every=1, **keys).field()
    other = miniapp(output_snapshot_every=1, run_seed=2, **keys).field()
    assert np.histogram(noise, 10, (0, 1))[0] == pytest.approx(6000, rel=0.05)
    for a, b in [(noise, other), (noise[1:], noise[:-1])]:
        assert abs(np.corrcoef(a.ravel(), b.ravel())[0, 1]) < 0.02


def test_single_precision_does_not_leak_heat(miniapp):
    run = miniapp(
        heat_precision="single", heat_boundary="insulated", heat_dt=3.1e-5, run_steps=3000
    )
    assert mean_at(run, 3000) == pytest.approx(mean_at(run, 0), abs=1e-4)


def test_end_time_or_steps_whichever_comes_first(miniapp, tmp_path):
    (tmp_path / "timed.ini").write_text("[run]\nend_time = 0.035\n[heat]\ncells = 20 20\n")
    assert miniapp(ini="timed.ini").results["step"] == 1400
    assert miniapp(ini="timed.ini", run_steps=9).results["step"] == 9
    short = miniapp(ini="timed.ini", heat_dt=5e-5, run_end_time=1.2e-4, run_steps=9)
    assert short.results["step"] == 3


def test_overflow_ends_the_run_and_is_not_saved(miniapp):
    run = miniapp(
        ranks=2, code=3, heat_precision="single", heat_source=1e42, checkpoint_every=1, run_steps=99
    )
    assert '"finite" failed' in run.message
    assert "Solution validates" not in run.stdout
    assert run.results["valid"] is False
    assert run.results["observables"]["mean_temperature"] is None
    assert max(run.steps_of("checkpoint")) == run.results["step"] - 1 < 10


@pytest.mark.parametrize(
    ("check", "keys", "error"),
    [
        ("finite", {}, math.nan),
        ("maximum_principle", {}, 100),
        ("conservation", {"heat_boundary": "periodic"}, -1e-6),
        ("analytic_solution", {"heat_initial": "sine"}, 1e-9),
    ],
)
def test_each_check_catches_one_wrong_cell(miniapp, check, keys, error):
    path = miniapp(checkpoint_every=100, **keys).path_of("checkpoint", 37)
    with h5py.File(path, "r+") as file:
        file["temperature"][20, 30] += error
    file_format.seal(path)
    run = miniapp("--restart", "auto", run_steps=50, code=3, **keys)
    assert [name for name, found in run.results["checks"].items() if not found["passed"]] == [check]
