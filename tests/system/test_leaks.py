"""Runs that succeed free all that they allocate."""

import os
from pathlib import Path

import pytest
from atoms import COPPER
from surfaces import box, write_ascii

pytestmark = pytest.mark.skipif("ASAN_OPTIONS" not in os.environ, reason="needs the sanitize build")

# Only whole stacks show that a leak is the MPI library's.
FIND_LEAKS = {
    "ASAN_OPTIONS": "detect_leaks=1:fast_unwind_on_malloc=0:exitcode=99",
    "LSAN_OPTIONS": f"suppressions={Path(__file__).with_name('mpi-leaks.supp')}",
    "OMPI_MCA_ess_singleton_isolated": "0",
}


def test_a_run_with_every_output_and_its_restart(miniapp, tmp_path):
    (tmp_path / "f.dat").write_text("# 2 3\n1 2 3\n4 5 6\n")
    keys = {"checkpoint_every": 10, "output_snapshot_every": 10, "env": FIND_LEAKS}
    runs = [
        miniapp(ranks=2, heat_file="f.dat", parallel_gpu_aware="no", **keys),
        miniapp("--restart", "auto", heat_file="f.dat", run_steps=50, heat_dt=1e-5, **keys),
        miniapp("--dry-run", heat_file="out/snapshot-000000010.h5", **keys),
        miniapp("--overwrite", heat_initial="sine", **keys),
    ]
    assert not [run.stderr for run in runs if "LeakSanitizer" in run.stderr]


def test_heat_with_regions_and_time_tables(shipped, tmp_path):
    write_ascii(tmp_path / "a.stl", box((0, 0, -1), (0.01, 0.001, 1)))
    keys = {"checkpoint_every": 1, "output_snapshot_every": 1, "env": FIND_LEAKS}
    runs = [
        shipped("nafems_t3", "region.a.stl=a.stl", run_steps=1, ranks=2, **keys),
        shipped("nafems_t3", "--restart", "auto", run_steps=2, **keys),
    ]
    assert not [run.stderr for run in runs if "LeakSanitizer" in run.stderr]


def test_molecular_dynamics(md):
    keys = {"checkpoint_every": 5, "output_snapshot_every": 5, "md_write_data": "yes"}
    keys |= {"md_eam_file": COPPER, "env": FIND_LEAKS}
    runs = [
        md("type.2.mass=9", md_lattice_cells=6, run_steps=5, ranks=2, **keys),
        md("type.2.mass=9", "--restart", "auto", md_lattice_cells=6, run_steps=7, **keys),
        md("type.2.mass=9", md_data_file="out/final.data", out="again", **keys),
    ]
    assert not [run.stderr for run in runs if "LeakSanitizer" in run.stderr]


def test_pipeline_and_sgemm(shipped):
    keys = {"run_steps": 1, "checkpoint_every": 1, "ranks": 2, "env": FIND_LEAKS}
    runs = [
        shipped("pipeline", pipeline_cells="9 9", **keys),
        shipped("sgemm", "--overwrite", sgemm_size=9, **keys),
    ]
    assert not [run.stderr for run in runs if "LeakSanitizer" in run.stderr]


def test_sph(sph, tmp_path):
    write_ascii(tmp_path / "a.stl", box((1, 0, -1), (1.2, 0.2, 1)))
    keys = {"checkpoint_every": 5, "output_snapshot_every": 5, "env": FIND_LEAKS}
    more = ["obstacle.a.stl=a.stl", "probe.a.kind=front"]
    runs = [
        sph(*more, run_steps=5, ranks=2, **keys),
        sph(*more, "--restart", "auto", run_steps=7, **keys),
    ]
    assert not [run.stderr for run in runs if "LeakSanitizer" in run.stderr]
