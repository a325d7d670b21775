"""A site is described once, and a real Slurm of two nodes starts the ranks as it says."""

import re
from collections import Counter
from pathlib import Path

import pytest
from conftest import EXE, ROOT

from miniapp_lab.run.cluster import SHIPPED

from .private_slurm import private_slurm, wait_for
from .tools import execute, script

MINE = """[site]
gpus_per_node = 3
gres = gpu:v100   # a comment
cpus_per_task = 2
partitions = gputest:1 gpu
environment = MPICH_GPU_SUPPORT_ENABLED=$(no);
"""


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    with (
        pytest.MonkeyPatch.context() as patch,
        private_slurm(tmp_path_factory.mktemp("slurm"), patch, a="v100", b="v100"),
    ):
        patch.setenv("SLURM_MPI_TYPE", "none")  # two PMIx servers cannot share a machine
        yield


@pytest.fixture
def exe(slurm, lab):
    """In place of a run, each rank notes what it was given."""
    told = "$SLURMD_NODENAME $SLURM_JOB_PARTITION $SLURM_GPUS_ON_NODE"
    told += " ${MPICH_GPU_SUPPORT_ENABLED:-unset} ${SLURM_CPU_BIND_LIST:-unbound}"
    return script(
        "exe", f'[ "$SLURM_JOB_ID" ] || exec {EXE} "$@"\necho "{told}" >>{Path.cwd()}/told'
    )


def ranks_told():
    wait_for(lambda: not execute("squeue", "-h"), "the jobs")
    return Counter(Path("told").read_text().splitlines())


BOUND = "1 49,57,17,25,1,9,33,41"


@pytest.mark.parametrize(
    ("site", "ranks", "told"),
    [
        (["lumi"], 2, {f"a small-g 8 {BOUND}": 2}),
        (["LUMI"], 9, {f"a small-g 8 {BOUND}": 5, f"b small-g 8 {BOUND}": 4}),
        (["lumi", "--gpus-per-node", 1], 2, {f"{node} small-g 8 {BOUND}": 1 for node in "ab"}),
        (["lumi", "--gpus-per-node", 0], 2, {"a main  unset unbound": 2}),
        (["puhti"], 5, {"a gpu 3 unset unbound": 3, "b gpu 3 unset unbound": 2}),
        (["mine.ini"], 4, {"a gpu 2 $(no); unbound": 2, "b gpu 2 $(no); unbound": 2}),
    ],
)
def test_what_the_ranks_of_a_study_get(lab, exe, site, ranks, told):
    Path("mine.ini").write_text(MINE)
    study = ["study", "heat.ini", "--exe", exe, "--repeats", 1, "--ranks", ranks, "--no-wait"]
    lab(*study, "--site", *site)
    assert ranks_told() == told
    assert "Warning" not in Path(f"out/heat-strong/ranks-{ranks:04d}/run-1/log.txt").read_text()


def test_what_the_ranks_of_a_batch_script_get(lab, exe):
    Path("mine.ini").write_text(MINE)
    Path("mine.sh").write_text(lab("script", "mine.ini"))
    for path in ("mine.sh", ROOT / "jobs/lumi.sh"):
        execute("sbatch", "--nodelist=a", path, "heat.ini", env={"MINIAPP_EXE": str(exe)})
    assert ranks_told() == {"a gputest 3 $(no); unbound": 3, f"a standard-g 8 {BOUND}": 8}


def test_nothing_is_queued_if_a_rank_count_cannot_run(lab, exe):
    study = ["study", "md.ini", "--exe", exe, "--site", "slurm", "--sbatch=--hold", "--no-wait"]
    assert "cannot run on 97 ranks" in lab(*study, "--ranks", 1, 97, code=2)
    assert not execute("squeue", "-h")


@pytest.mark.parametrize("site", SHIPPED)
def test_the_batch_scripts_are_those_of_the_sites(lab, site):
    remedy = f"miniapp-lab script {site} >jobs/{site}.sh"
    assert lab("script", site) == (ROOT / f"jobs/{site}.sh").read_text(), remedy


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MINE + "gpus = 4", "my.ini:7: gpus is no key"),
        (MINE.replace("v100", "v100:3"), "my.ini:3: gres = gpu:v100:3 must be"),
        (MINE.replace("= 2", "= 0"), "my.ini:4: cpus_per_task = 0 must be"),
        (MINE.replace(":1 ", ", "), "my.ini:5: partitions = gputest, gpu must be"),
        (MINE + "whole_nodes = true", "must be yes or no"),
        (MINE + "gres = gpu", "line 7.*already exists"),
        (MINE + "[other]", "one section"),
        ("[site]\ngres = gpu", "with gpus_per_node"),
        ("gpus_per_node = 4", "no section"),
    ],
)
def test_a_bad_site_is_refused(lab, text, message):
    Path("my.ini").write_text(text)
    assert re.search(message, lab("script", "my.ini", code=2))


def test_an_unknown_site_is_refused(lab):
    assert "one of lumi, puhti" in lab("script", "mahti", code=2)
