"""The same bits however the work is split, and how ranks meet their launcher."""

import h5py
import numpy as np
import pytest
from conftest import BACKEND, needs_cpu, needs_gpu

# Large enough that every rank has an interior to overlap with, on a GPU too.
CASES = {
    "2d": {"heat_cells": "1103 257", "heat_boundary_y_min": "insulated", "heat_source": 3},
    "3d": {"heat_cells": "251 141 23", "heat_boundary_x_min": "insulated"},
    "2d-single": {"heat_cells": "2101 67", "heat_boundary": "periodic", "heat_precision": "single"},
    "3d-wide": {"heat_cells": "1301 509 7"},
    "3d-thin": {"heat_cells": "9 7 8", "heat_boundary": "periodic"},
}


def outcome(run):
    return run.digest, run.results["observables"]


@pytest.mark.parametrize(
    "case", [pytest.param(case, marks=[pytest.mark.quick] * (case == "2d")) for case in CASES]
)
@pytest.mark.sweep
def test_digest_is_the_same_on_any_split(miniapp, case):
    keys = {"heat_initial": "random", **CASES[case]}
    wanted = outcome(miniapp(heat_steps_per_pass=1, **keys))
    splits = [
        (1, {"env": {"OMP_NUM_THREADS": "3"}}),
        (2, {"parallel_decomposition": "2 1", "output_report_every": 7}),
        (3, {"parallel_gpu_aware": "no", "heat_steps_per_pass": 1}),
        (3, {"parallel_decomposition": "slab", "parallel_overlap": "no"}),
        (4, {"parallel_decomposition": "2 2"}),
        (4, {"parallel_decomposition": "2 2", "parallel_gpu_aware": "no"}),
        (7, {"parallel_decomposition": "slab"}),
        (7, {"parallel_gpu_aware": "no", "parallel_overlap": "no", "heat_steps_per_pass": 3}),
    ]
    for ranks, split in splits:
        run = miniapp(ranks=ranks, **keys, **split)
        assert run.results["ranks"] == ranks
        assert outcome(run) == wanted, split


@pytest.mark.quick
def test_boxes_cut_along_every_axis(miniapp):
    keys = {"heat_initial": "random", **CASES["3d"]}
    run = miniapp(ranks=8, parallel_decomposition="2 2 2", **keys)
    assert outcome(run) == outcome(miniapp(**keys))


def test_every_back_end_has_given_these_digests(miniapp):
    """Noise and the update are exactly specified, so CPU and GPU agree, in every release."""
    assert miniapp(heat_initial="random", heat_dt=1e-4 / 2).digest == "1a233de8e2a236bb"
    single = miniapp(
        heat_initial="random", heat_cells="20 30 9", heat_precision="single", heat_dt=1e-4 / 3
    )
    assert single.digest == "fe17f4feff1ee5bb"


def test_weak_scaling_repeats_the_size(miniapp):
    weak = miniapp(ranks=4, run_scaling="weak")
    assert weak.results["size"] == [122, 90]
    assert weak.digest == miniapp(heat_cells="122 90").digest


@pytest.mark.parametrize("name", ["tile.dat", "tile.h5"])
def test_weak_scaling_repeats_a_file(miniapp, tmp_path, name):
    tile = np.arange(15.0).reshape(5, 3)
    np.savetxt(tmp_path / "tile.dat", tile, header="5 3")
    with h5py.File(tmp_path / "tile.h5", "w") as file:
        file["temperature"] = tile.T
    run = miniapp(ranks=4, run_scaling="weak", heat_file=name, output_snapshot_every=100)
    assert (run.field(0) == np.tile(tile, (2, 2))).all()


def test_gpu_aware_is_used_where_present_and_refused_where_absent(miniapp):
    automatic = miniapp(ranks=2)
    if automatic.results["transport"] == "gpu-aware":
        assert miniapp(ranks=2, parallel_gpu_aware="yes").digest == automatic.digest
    elif BACKEND == "cpu" or "Open MPI v5" in automatic.results["build"]["mpi"]:
        assert "Use auto" in miniapp(ranks=2, parallel_gpu_aware="yes", code=2).message
    else:
        pytest.skip("this MPI may not know whether it is GPU-aware")


def test_tasks_without_pmi_are_refused(miniapp):
    run = miniapp(env={"SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "0"}, code=2)
    assert "srun --mpi=pmix" in run.message
    assert not run.folder.exists()


def test_one_rank_in_a_larger_batch_job_is_fine(miniapp):
    assert miniapp(env={"SLURM_NTASKS": "4"}).results["valid"]


@needs_cpu
def test_cpu_build_warns_of_idle_gpus(miniapp):
    assert miniapp(ranks=2, env={"SLURM_STEP_GPUS": "0"}).stderr.count("leaves them idle") == 1
    assert "idle" not in miniapp(env={"SLURM_GPUS_ON_NODE": "0"}).stderr


@needs_gpu
def test_gpu_build_without_a_gpu_says_so(miniapp):
    run = miniapp(ranks=2, env={"CUDA_VISIBLE_DEVICES": "-1", "HIP_VISIBLE_DEVICES": "-1"}, code=1)
    assert "finds no GPU" in run.message


@needs_gpu
def test_ranks_that_share_a_gpu_are_warned(miniapp):
    one = {"CUDA_VISIBLE_DEVICES": "0", "HIP_VISIBLE_DEVICES": "0"}
    assert miniapp(ranks=2, env=one).stderr.count("2 ranks share 1 GPU") == 1
    assert "share" not in miniapp(env=one).stderr


def test_a_failure_on_one_rank_ends_all(miniapp, tmp_path):
    (tmp_path / "file").write_text("")
    run = miniapp(ranks=3, out="file/out", code=1)
    assert "file/out" in run.message


@pytest.mark.quick
@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("heat3d", ["heat.cells=230 210 24", "heat.boundary=periodic", "heat.initial=random"]),
        ("lj_melt", ["md.lattice_cells=6", "md.temperature=4"]),
        ("taylor_green", ["sph.spacing=0.04"]),
    ],
)
def test_loopback_sends_own_halos_through_mpi(shipped, name, keys):
    """The staged halo of the grid takes several parts, by the relay and by MPI."""
    plain = shipped(name, *keys, run_steps=12)
    assert plain.results["timers"]["halo"]["max"] == 0
    assert not plain.results["shared_staging"]
    for ranks, aware, shared, overlap in [
        (1, "no", "yes", "yes"),
        (1, "no", "no", "yes"),
        (1, "auto", "yes", "no"),
        (2, "no", "yes", "yes"),
    ]:
        how = [f"parallel.gpu_aware={aware}", f"parallel.shared_staging={shared}"]
        how += [f"parallel.overlap={overlap}", "parallel.loopback=yes"]
        run = shipped(name, *keys, *how, run_steps=12, ranks=ranks)
        staged = run.results["transport"] == "staged"
        assert run.results["shared_staging"] == (staged and shared == "yes")
        assert run.digest == plain.digest
        assert run.results["timers"]["halo"]["max"] > 0
