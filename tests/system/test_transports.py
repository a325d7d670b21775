"""Every workload gives the digest of one rank by any transport, and in any order of its streams."""

import os
import shutil
import subprocess
import tempfile

import conftest
import pytest
from conftest import BACKEND, needs_cpu, needs_gpu

SEEDS = ["1", "2", "3"]
IN_SERIES = "0"
MELT = "lj_melt md.lattice_cells=12x7x7 md.temperature=3 run.steps=30"
CASES = {
    "heat": "heat3d heat.cells=230x110x24 heat.initial=random heat.boundary=periodic run.steps=13",
    "md": MELT,
    "md-nose-hoover": f"{MELT} md.thermostat=nose-hoover md.rebuild_every=7 md.rdf_every=4",
    "md-langevin": f"{MELT} md.thermostat=langevin md.precision=mixed",
    "eam": "eam_copper md.lattice_cells=10x6x6 md.temperature=4000 md.skin=0.4 run.steps=16",
    "sph": "dambreak2d sph.spacing=0.04 sph.skin=0.02 run.steps=150 output.snapshot_every=0",
    "sph-symplectic": "taylor_green sph.spacing=0.025 sph.integrator=symplectic run.steps=30",
    "pipeline": "pipeline pipeline.cells=300x200 pipeline.rows_per_message=30 run.steps=3",
    "sgemm": "sgemm sgemm.size=200 run.steps=2",
}
# Their own files try these with the other transports.
ALL_CASES = {
    **CASES,
    "solve": "heat_sink output.snapshot_every=0",
    "silicon": "silicon md.barostat=aniso md.temperature=4000 run.steps=20",
    "floater": "floating_box sph.spacing=0.02 run.steps=60",
}
QUICK = ("heat", "md", "sph")
each_case = pytest.mark.parametrize("case", CASES)


@pytest.fixture
def same_bits(shipped):
    """Runs a case, and compares it with one rank."""
    alone = {}

    def run(case, *keys, **how):
        if case not in alone:
            alone[case] = shipped(*ALL_CASES[case].split(), out="alone")
        split = shipped(*ALL_CASES[case].split(), *keys, "--overwrite", **how)
        assert (split.digest, split.observables) == (alone[case].digest, alone[case].observables)
        return split

    return run


def kinds_of_links(run):
    return {kind for kind, count in run.results["links"].items() if count and kind != "local"}


@pytest.mark.parametrize("transport", ["peer", "mpi"])
@pytest.mark.parametrize(
    "case", [pytest.param(case, marks=[pytest.mark.quick] * (case in QUICK)) for case in CASES]
)
@pytest.mark.sweep
def test_any_transport(same_bits, case, transport):
    for ranks in [3] if BACKEND == "cpu" else [2, 3, 4, 8]:
        overlap = f"parallel.overlap={'yes' if ranks == 3 else 'no'}"
        run = same_bits(case, f"parallel.transport={transport}", overlap, ranks=ranks)
        assert kinds_of_links(run) == {transport}
        assert f"Halo transport: {transport}" in run.stdout


@needs_gpu
@pytest.mark.parametrize("case", ALL_CASES)
def test_the_vendors_library(same_bits, miniapp, case):
    if "has neither" in miniapp(parallel_transport="ccl", code=None).stderr:
        pytest.skip("this build has no NCCL or RCCL")
    for ranks in (2, 4):
        assert kinds_of_links(same_bits(case, "parallel.transport=ccl", ranks=ranks)) == {"ccl"}


# So large that even the edges are too many for teams, and are read by texture.
BY_TEXTURE = {
    "lj": "bench/lj_4m md.lattice_cells=64",
    "two types": "kob_andersen md.lattice_cells=64 md.rdf_every=0",
    "eam": "bench/eam_1m",
    "sph": "bench/dambreak_1m tank.periodic=y",
    "sph-double": "bench/dambreak_1m tank.periodic=y sph.precision=double",
}


@needs_gpu
@pytest.mark.parametrize("case", BY_TEXTURE)
def test_textures_show_the_ghosts_that_arrive_beside_the_interior(shipped, case):
    """The interior fills the cache meanwhile. The plain kernels use no texture."""
    keys = [*BY_TEXTURE[case].split(), "run.steps=200", "output.snapshot_every=0", "--overwrite"]
    alone = shipped(*keys, run_kernels="tuned" if case == "eam" else "plain")
    sent = shipped(*keys, parallel_loopback="yes", parallel_overlap="yes", parallel_delay=2e-5)
    assert sent.results["overlapped"]
    assert sent.digest == alone.digest


@needs_cpu
def test_the_cpu_build_refuses_the_vendors_library(miniapp):
    run = miniapp(parallel_transport="ccl", code=2)
    assert "NCCL or RCCL" in run.message
    assert not run.folder.exists()


def test_a_key_of_mpi_asks_for_mpi_unless_the_transport_says_otherwise(same_bits):
    run = same_bits("heat", "parallel.transport=auto", "parallel.gpu_aware=no", ranks=2)
    assert "mpi (staged), because parallel.gpu_aware is set" in run.stdout
    run = same_bits("heat", "parallel.transport=peer", "parallel.gpu_aware=no", ranks=2)
    assert (kinds_of_links(run), run.results["transport"]) == ({"peer"}, "staged")


@pytest.mark.quick
@pytest.mark.parametrize(("case", "links"), [("heat", 7), ("md", 7), ("sph-symplectic", 3)])
def test_loopback_has_the_links_of_a_rank_among_neighbours(same_bits, case, links):
    run = same_bits(case, "parallel.loopback=yes", "parallel.transport=peer", "parallel.delay=1e-3")
    assert run.results["links"]["peer"] == links
    assert run.results["timers"]["halo"]["max"] > 0


@pytest.mark.parametrize("ranks", [9, 19])
@needs_cpu
def test_reductions_in_several_rounds(shipped, ranks):
    keys = ["md.lattice_cells=35x6x6", "md.thermostat=nose-hoover", "run.steps=12"]
    assert shipped("lj_melt", *keys, ranks=ranks).digest == shipped("lj_melt", *keys).digest


@needs_cpu
@conftest.too_slow_sanitized
def test_more_neighbours_than_an_exchange_has_links(miniapp):
    keys = {"heat_cells": "6 6", "heat_initial": "random", "heat_boundary": "periodic"}
    thin = miniapp(ranks=30, parallel_decomposition="6 5", heat_steps_per_pass=4, **keys)
    assert thin.digest == miniapp(**keys).digest
    assert thin.results["links"]["peer"] == 30 * 29


@needs_cpu
@each_case
@pytest.mark.sweep
def test_any_order_of_streams(same_bits, case):
    for seed in [IN_SERIES, *SEEDS]:
        transport = "mpi" if seed == SEEDS[-1] else "peer"
        env = {"MINIAPP_SHUFFLE_STREAMS": seed}
        same_bits(case, f"parallel.transport={transport}", ranks=2 + int(seed) % 2 * 2, env=env)


@pytest.fixture
def two_nodes(tmp_path, monkeypatch):
    """Open MPI starts the daemon of each made-up host here, under a host name of its own."""
    version = subprocess.check_output([conftest.MPIEXEC, "--version"], text=True)
    can_name = shutil.which("unshare") and not subprocess.run(["unshare", "-u", "true"]).returncode
    if ") 4." not in version or not can_name:
        give_up = pytest.fail if os.environ.get("MINIAPP_REQUIRE_TOOLS") else pytest.skip
        give_up("needs Open MPI 4, and the right to run unshare -u")
    agent = tmp_path / "agent"
    # A daemon outlives the agent that starts it, and its sockets need short paths.
    folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    agent.write_text(
        f'#!/bin/sh\nhost=$1\nshift\nexport TMPDIR="$(mktemp -d -p {folder.name})"\n'
        "unset OMPI_MCA_orte_top_session_dir\n"
        'unshare -u sh -c "hostname $host; $*"\n'
    )
    agent.chmod(0o755)
    settings = {
        "plm_rsh_agent": agent,
        "plm_rsh_no_tree_spawn": 1,
        "if_base_do_not_resolve": 1,
        "oob_tcp_if_include": "lo",
        "btl_tcp_if_include": "lo",
        "btl": "self,vader,tcp",
    }
    options = [str(word) for setting in settings.items() for word in ("--mca", *setting)]
    options += ["--host", "nodea:2,nodeb:2", "--bind-to", "none"]
    one_node = conftest.launch_line

    def launch_line(ranks, *arguments):
        line = one_node(ranks, *arguments)
        return [line[0], *options, *line[1:]] if ranks > 1 else line

    monkeypatch.delenv("OMPI_MCA_orte_top_session_dir")
    monkeypatch.setattr(conftest, "launch_line", launch_line)
    with folder:
        yield


@needs_cpu
@each_case
@pytest.mark.sweep
def test_two_nodes(same_bits, two_nodes, case):
    run = same_bits(case, "parallel.transport=auto", ranks=4, env={"MINIAPP_SHUFFLE_STREAMS": "4"})
    assert "peer within nodes, and mpi (host) between them" in run.stdout
    assert kinds_of_links(run) == {"peer", "mpi"}
