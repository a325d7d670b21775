"""The program, the batch scripts, studies and the ReFrame test, on a real Slurm."""

import json
import os
import re
import shutil
import sys
import time
from pathlib import Path
from signal import SIGSTOP

import pytest
from conftest import EXE, ROOT, needs_cpu

from .private_slurm import private_slurm, wait_for
from .tools import (
    CASES,
    FIELD_CASE,
    Page,
    execute,
    reader,
    results_in,
    rows_of,
    script,
    write_field,
)

pytestmark = needs_cpu


@pytest.fixture(scope="module", autouse=True)
def slurm(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MINIAPP_EXE", EXE)
        patch.setenv("OMP_NUM_THREADS", "1")
        with private_slurm(tmp_path_factory.mktemp("slurm"), patch, a="v100", b="gh200"):
            yield


def digest_in(output):
    assert "Solution validates" in output
    return re.findall(r"^Digest: (\w+)", output, re.MULTILINE)[-1]


def job_fields(job):
    return dict(re.findall(r"(\S+?)=(\S*)", execute("scontrol", "show", "job", job)))


def submit(name, *arguments, options=()):
    return execute("sbatch", "--parsable", *options, ROOT / "jobs" / name, *arguments).strip()


def log_of(job):
    path = Path(f"slurm-{job}.out")
    return path.read_text() if path.exists() else ""


def wait_until_gone(*jobs):
    wait_for(lambda: not set(jobs) & set(execute("squeue", "-h", "-o%i").split()), "the jobs")


@pytest.mark.parametrize("workload", CASES)
def test_the_literal_srun_line(lab, workload):
    Path("miniapp").symlink_to(EXE)
    shutil.copy(f"{workload}.ini", "input.ini")
    alone = digest_in(execute("./miniapp", "input.ini"))
    for gpus in (4, 3):
        line = f"srun -n{gpus} --gres=gpu:v100:{gpus} ./miniapp input.ini"
        assert digest_in(execute(*line.split())) == alone
        assert results_in(Path("out/input"))["ranks"] == gpus


def test_batch_scripts(lab):
    three = ("--ntasks-per-node=3", "--gres=gpu:v100:3")
    cases = [("slurm.sh", (), 4), ("puhti.sh", three, 3), ("roihu.sh", (), 4), ("lumi.sh", (), 8)]
    jobs = [
        submit(name, "heat.ini", "heat.cells=50 30", f"output.directory={name}", options=options)
        for name, options, _ in cases
    ]
    alone = digest_in(execute(EXE, "heat.ini", "heat.cells=50 30"))
    wait_until_gone(*jobs)
    for job, (name, _, ranks) in zip(jobs, cases, strict=True):
        assert digest_in(log_of(job)) == alone
        assert results_in(Path(name))["ranks"] == ranks


def test_a_study_is_submitted_once_and_reported(lab):
    out = Path("it's $(touch harm); 100%j")
    study = ["study", "heat.ini", "heat.cells=50 30", "--exe", EXE, "--out", out, "--repeats", 2]
    study += ["--ranks", 1, 3, "--site", "puhti", "--account", "a project", "--time", "7"]

    jobs = re.findall(r"as job (\d+)", lab(*study, "--sbatch=--hold", "--no-wait"))
    assert len(jobs) == 2
    asked = {"Partition": "gpu", "TimeLimit": "00:07:00", "NumTasks": "3", "CPUs/Task": "10"}
    assert (asked | {"TresPerNode": "gres:gpu:v100:3"}).items() <= job_fields(jobs[1]).items()
    assert "submitted" not in lab(*study, "--no-wait")

    execute("scontrol", "release", jobs[0])
    execute("scancel", jobs[1])
    assert len(re.findall("as job", lab(*study))) == 1
    runs = rows_of(out / "runs.csv")
    assert [run["state"] for run in runs] == ["valid"] * 2 + ["failed"] * 2 + ["valid"] * 2
    assert f"job {jobs[1]} ended" in runs[2]["cause"]
    assert [row["ranks"] for row in rows_of(out / "scaling.csv")] == ["1", "3"]
    assert "All 4 valid runs agree" in Page(out / "report.html").text
    assert not list(Path().rglob("harm"))


def test_queued_jobs_run_the_input_and_the_program_as_submitted(lab):
    write_field("field.dat", 1)
    Path("case.ini").write_text(FIELD_CASE)
    digest = digest_in(execute(EXE, "case.ini"))
    exe = script("miniapp", f'exec {EXE} "$@"')
    study = ["study", "case.ini", "--exe", exe, "--out", "s", "--repeats", 1, "--site", "slurm"]
    printed = lab(*study, "--ranks", 1, 2, 3, "--sbatch=--hold", "--no-wait")
    first, second, third = re.findall(r"as job (\d+)", printed)

    def run(job):
        execute("scontrol", "release", job)
        wait_until_gone(job)

    run(first)
    write_field("field.dat", 2)
    Path("case.ini").write_text(FIELD_CASE + "precision = single\n")
    run(second)
    script("miniapp", f'exec {EXE} "$@" # built again')
    run(third)

    lab("report", "s", code=1)
    runs = rows_of("s/runs.csv")
    assert [run["digest"] for run in runs] == [digest, digest, ""]
    assert f"{exe} has changed since the study began" in runs[2]["cause"]


def test_a_refused_job_says_why_and_leaves_no_run(lab):
    study = ["study", "heat.ini", "--exe", EXE, "--ranks", 1, "--site", "slurm", "--out", "s"]
    assert "nvalid partition" in lab(*study, "--partition", "none", code=2)
    assert not list(Path("s").glob("*/run-*"))


def test_a_stopped_job_requeues_itself_and_ends_as_an_unbroken_run(lab):
    """Each part would run for ever unless stopped; the input gets its end before the last."""
    case = Path("long.ini")
    text = "[run]\n{}\n[heat]\ncells = 300 200\n[output]\nreport_every = 0\n"
    case.write_text(text.format("steps = 1e12"))
    job = submit("requeue.sh", case, options=["--ntasks-per-node=2"])

    def requeued(part, next_input):
        wait_for(lambda: job_fields(job)["Restarts"] == str(part), f"the end of part {part}")
        case.write_text(text.format(next_input(results_in(Path("out/long"))["step"])))
        wait_for(lambda: job_fields(job)["JobState"] == "PENDING", "the queue")

    def signal(part, name):
        wait_for(lambda: log_of(job).count("Halo transport") == part, f"the start of part {part}")
        execute("scancel", f"--signal={name}", job)

    signal(1, "USR1")
    requeued(1, lambda step: "steps = 1e12")
    signal(2, "TERM")
    requeued(2, lambda step: "steps = 1e12\nmax_walltime = 0.1")
    requeued(3, lambda step: f"steps = {step + 100}")
    wait_until_gone(job)

    assert log_of(job).count("Stopped early") == 3
    assert results_in(Path("out/long"))["first_step"] > 0
    assert job_fields(job)["JobState"] == "COMPLETED"
    assert digest_in(log_of(job)) == digest_in(execute(EXE, case, "output.directory=unbroken"))


@pytest.mark.parametrize(("signal", "notice"), [(None, 300), ("USR1@1200", 1200), ("USR1", 60)])
def test_a_requeueing_job_tells_the_run_its_notice(lab, monkeypatch, signal, notice):
    if signal:
        monkeypatch.setenv("SBATCH_SIGNAL", signal)
    wait_until_gone(submit("requeue.sh", "heat.ini", options=["--ntasks-per-node=1"]))
    assert results_in(Path("out/heat"))["input"]["checkpoint"]["notice_seconds"] == notice


def test_a_cancelled_job_stays_cancelled(lab):
    job = submit("requeue.sh", "heat.ini", "run.steps=1e12", options=["--ntasks-per-node=1"])
    wait_for(lambda: "Halo transport" in log_of(job), "the start")
    execute("scancel", job)
    wait_until_gone(job)
    assert {"JobState": "CANCELLED", "Restarts": "0"}.items() <= job_fields(job).items()


def process_of(job, rank):
    tasks = (line.split() for line in execute("scontrol", "listpids", f"{job}.0").splitlines())
    (process,) = (int(task[0]) for task in tasks if task[-1] == str(rank))
    return process


def test_a_job_with_a_frozen_rank_ends_and_frees_its_allocation(lab):
    keys = ["run.steps=1e12", "run.stall_timeout=3"]
    job = submit("requeue.sh", "heat.ini", *keys, options=["--ntasks-per-node=3"])
    wait_for(lambda: "Halo transport" in log_of(job), "the start")
    frozen = process_of(job, rank=1)
    os.kill(frozen, SIGSTOP)
    wait_until_gone(job)
    assert re.search(r"Rank 1 on \S+ did not arrive", log_of(job))
    assert "Exited with exit code 1" in log_of(job)
    assert {"JobState": "FAILED", "Restarts": "0"}.items() <= job_fields(job).items()
    assert not Path(f"/proc/{frozen}").exists()
    assert execute("sinfo", "-h", "-o%t") == "idle\n"


def test_a_job_that_slurm_suspends_has_not_stalled(lab):
    keys = ["run.steps=1e12", "run.stall_timeout=3"]
    job = submit("slurm.sh", "heat.ini", *keys, options=["--ntasks-per-node=2"])
    wait_for(lambda: "Halo transport" in log_of(job), "the start")
    status = Path(f"/proc/{process_of(job, rank=0)}/status")
    execute("scontrol", "suspend", job)
    wait_for(lambda: "(stopped)" in status.read_text(), "the tasks to stop")
    time.sleep(5)
    execute("scontrol", "resume", job)
    # Until they go on, Slurm drops signals.
    wait_for(lambda: "(stopped)" not in status.read_text(), "the tasks to go on")
    execute("scancel", "--signal=USR1", job)
    wait_until_gone(job)
    assert job_fields(job)["ExitCode"] == "75:0"


def test_accept_waits_for_its_job_and_has_its_exit_code(lab, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "postprocess"))
    exe = script(
        "faulty",
        f'case "$SLURM_PROCID $*" in 2*heat.ini*) set -- "$@" heat.mode=3;; esac\nexec {EXE} "$@"',
    )
    line = ["accept", "--exe", exe, "--ranks", 3, "--minutes", 0.01, "--memory", 2, "--out", "it's"]
    assert "Slurm refused" in lab(*line, "--site", "slurm", "--partition", "none", code=2)
    assert re.search(r"Rank 2 \(.*computes wrongly", lab(*line, "--site", "slurm", code=3))
    assert "NOT accepted" in Page(Path("it's/report.html")).text


def accept(*settings, case="", exe=EXE, launcher="srun", code=1):
    """What ReFrame reports of each case."""
    partition = {"name": "gpu", "scheduler": "squeue", "launcher": launcher}
    partition["environs"] = ["builtin"]
    site = {"systems": [{"name": "private", "hostnames": [".*"], "partitions": [partition]}]}
    Path("site.json").write_text(json.dumps(site))
    line = [reader("reframe"), "-C", "site.json", "-c", ROOT / "jobs/acceptance.py", "-r"]
    line += ["--prefix", "reframe", "--report-file", "report.json", "-n", f".*{case}"]
    for setting in (f"exe={exe}", "ranks=2", "gpus_per_node=4", "overrides=run.steps=4", *settings):
        line += ["-S", setting]
    execute(*line, code=code, env={"HOME": str(Path.cwd()), "PYTHONDONTWRITEBYTECODE": "1"})
    cases = json.loads(Path("report.json").read_text())["runs"][0]["testcases"]
    return {case["case"]: case for case in cases}


def test_reframe_accepts_a_sound_machine_but_not_a_slow_one(lab):
    command = script(
        "lab", f'PYTHONPATH={ROOT}/postprocess {sys.executable} -m miniapp_lab "$@" --memory 2'
    )
    burn_in = (f"lab={command}", "minutes=0.01", "tolerance=100")
    cases = accept("least_rates=heat2d:1e-3,lj_melt:1e12", *burn_in)
    failures = {name: case["fail_phase"] for name, case in cases.items()}
    assert failures == {"heat2d": None, "lj_melt": "performance", "spheric2": None, "burn_in": None}


@pytest.mark.parametrize("launcher", ["srun", "srunalloc", "mpirun"])
def test_reframe_rejects_a_machine_whose_ranks_compute_something_else(lab, launcher):
    many = '[ "${OMPI_COMM_WORLD_SIZE:-$SLURM_STEP_NUM_TASKS}" = 1 ] || set -- "$@" heat.source=1'
    exe = script("faulty", f'{many}\nexec {EXE} "$@"')
    (case,) = accept(case="heat2d", exe=exe, launcher=launcher).values()
    assert "and on one rank" in case["fail_reason"]


def test_reframe_rejects_a_second_run_that_is_not_on_one_rank(lab, monkeypatch):
    """A site's own srun, which drops the options."""
    drop = 'while [ "${1#-}" != "$1" ] && [ $# -gt 1 ]; do shift; done'
    srun = script("srun", f'{drop}\nexec {shutil.which("srun")} "$@"')
    monkeypatch.setenv("PATH", str(srun.parent), prepend=":")
    assert "had 2 ranks, and not 1" in accept(case="heat2d")["heat2d"]["fail_reason"]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("least_rates=heat2D:1e12", "The cases are: heat2d"),
        ("least_rates=lj_melt:nan", "not above 0"),
        ("least_rate=heat2d:1e12", "Did you mean least_rates"),
        ("MiniappAcceptance.min_rates=heat2d:1e12", "Did you mean least_rates"),
    ],
)
def test_reframe_fails_on_a_mistyped_threshold(lab, setting, message):
    assert message in accept(setting, case="heat2d")["heat2d"]["fail_reason"]
