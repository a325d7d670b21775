"""Break a copy of the program on purpose. A shipped input must then fail the expected check."""

import os
import shutil
import subprocess

import benchmark_faults
import conftest
import heat_faults
import md_faults
import pytest
import sph_faults
from conftest import BACKEND, ROOT, needs_cpu
from link_faults import LINK_EDITS, OVERLAP, WAITS
from test_transports import CASES, SEEDS

pytestmark = pytest.mark.faults
CMAKE = os.environ.get("MINIAPP_CMAKE", "cmake")
# Those in one file stand together, since each costs the building of its file.
FAULTS = sorted(
    heat_faults.FAULTS + md_faults.FAULTS + sph_faults.FAULTS + benchmark_faults.FAULTS,
    key=lambda fault: fault.file,
)


def cmake(*arguments):
    done = subprocess.run([CMAKE, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("broken")
    for name in ["cmake", "kernels", "src"]:
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "CMakeLists.txt", folder)
    architecture = os.environ.get("MINIAPP_GPU_ARCH", "")
    options = [f"-DMINIAPP_BACKEND={BACKEND}", f"-DMINIAPP_GPU_ARCH={architecture}"]
    options += ["-DCMAKE_C_FLAGS_RELEASE=-O1 -DNDEBUG"]  # building takes longer than the runs
    cmake("-S", folder, "-B", folder / "build", *options)
    return folder


def build_with(copy, edits):
    """Each edit is of a file, its sound text, and the broken one. Returns the program."""
    originals = {file: (copy / file).read_text() for file, _, _ in edits}
    try:
        for file, sound, broken in edits:
            text = (copy / file).read_text()
            assert text.count(sound) == 1, "the source has changed: move the fault with it"
            (copy / file).write_text(text.replace(sound, broken))
        cmake("--build", copy / "build", "--parallel", os.cpu_count())
    finally:
        for file, text in originals.items():
            (copy / file).write_text(text)
    return copy / "build/miniapp"


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_a_check_catches(fault, copy, shipped, monkeypatch):
    command = fault.command.split()
    assert "Solution validates" in shipped(*command, ranks=fault.ranks, out="sound").stdout

    broken = build_with(copy, [(fault.file, fault.sound, fault.broken)])
    monkeypatch.setattr(conftest, "EXE", str(broken))
    run = shipped(*command, ranks=fault.ranks, code=3)
    assert f'the check "{fault.check}" failed' in run.message
    assert "Solution validates" not in run.stdout
    assert run.results["valid"] is False


@pytest.fixture(scope="module")
def with_link_faults(copy):
    return shutil.copy(build_with(copy, LINK_EDITS), copy / "with_link_faults")


@pytest.fixture
def broken_links(with_link_faults, shipped, monkeypatch):
    monkeypatch.setattr(conftest, "EXE", str(with_link_faults))
    return lambda fault, *more, env=None, **keys: shipped(
        *more, env={"FAULT": fault, **(env or {})}, **keys
    )


@pytest.mark.parametrize(
    ("transport", "fault", "code", "words"),
    [
        ("peer", "torn", 3, "arrived torn"),
        ("peer", "short", 3, "arrived torn"),
        ("peer", "unsent", 1, "is missing"),
        ("peer", "unsent-words", 1, "is missing"),
        ("mpi", "torn", 3, "arrived torn"),
        ("mpi", "unpacked", 3, "arrived stale"),
        ("mpi", "unpacked-words", 3, "arrived stale"),
        ("mpi", "lost", 1, "is missing"),
    ],
)
def test_a_bad_message_ends_the_run(broken_links, transport, fault, code, words):
    """Each fault strikes what rank 1 sends to rank 0, once a checkpoint of step 20 exists."""
    command = ["lj_melt", "md.lattice_cells=6", "run.steps=100", "checkpoint.every=20"]
    command += [f"parallel.transport={transport}", "run.stall_timeout=3"]
    command += ["parallel.overlap=yes"]
    run = broken_links(fault, *command, "checkpoint.background=no", ranks=2, code=code)
    assert any(f"{words} on the link from rank 1 to rank 0" in line for line in run.messages)
    assert run.steps_of("checkpoint") == [20]
    assert run.results is None


@pytest.mark.parametrize("fault", ["hidden", "trial"])
def test_peer_links_that_fail_at_set_up_give_way_to_mpi(broken_links, fault):
    """As where Slurm hides the neighbours' GPUs, or where two GPUs order their writes badly."""
    cause = {"hidden": "invalid device ordinal", "trial": "a trial message arrived torn"}[fault]
    sound = broken_links("", *CASES["md"].split(), ranks=3)
    run = broken_links(fault, *CASES["md"].split(), "parallel.transport=auto", ranks=3)
    assert f"because peer is impossible here: {cause}" in run.stdout
    assert (run.digest, run.results["links"]["peer"]) == (sound.digest, 0)
    asked = broken_links(fault, *CASES["md"].split(), "parallel.transport=peer", ranks=3, code=2)
    assert cause in asked.message


def test_a_link_whose_mailbox_cannot_grow_goes_on_by_mpi(broken_links):
    case = ["heat3d", "heat.cells=120 110 9", "heat.initial=random", "run.steps=12"]
    case += ["parallel.decomposition=1 1 3", "parallel.transport=peer"]
    run = broken_links("cramped", *case, ranks=3)
    assert (run.results["links"]["peer"], run.results["links"]["mpi"]) == (2, 2)
    assert run.digest == broken_links("", *case, ranks=3).digest


@needs_cpu
@pytest.mark.parametrize("wait", WAITS)
def test_shuffled_streams_miss_no_dependency(broken_links, wait):
    assert (ROOT / OVERLAP).read_text().count("device_await(") == len(WAITS)

    def outcome(fault, seed):
        env = {"MINIAPP_SHUFFLE_STREAMS": seed}
        command = [*CASES["md"].split(), "run.stall_timeout=3", "--overwrite"]
        run = broken_links(fault, *command, env=env, ranks=2, code=None)
        return run.messages or run.digest

    sound = outcome("", SEEDS[0])
    assert any(outcome(wait, seed) != sound for seed in SEEDS)
