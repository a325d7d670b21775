"""Studies that really run, on this machine."""

import fcntl
import re
import signal
import sys
from pathlib import Path

import pytest
from conftest import EXE, MPIEXEC, ROOT, needs_cpu

from miniapp_lab.analyse.messages import layout_of
from miniapp_lab.read.results import read_results

from .tools import CASES, HERE, Page, execute, results_in, rows_of


def states(folder="s"):
    return {row["run"]: row["state"] for row in rows_of(Path(folder, "runs.csv"))}


def test_a_study_does_only_what_is_missing(lab):
    study = ["study", "heat.ini", *HERE, "--out", "s", "--repeats", 2]
    lab(*study, "--no-report", "--ranks", 1, 2)
    kept = {path: path.stat().st_mtime_ns for path in Path("s").glob("*/run-1/results.json")}
    Path("s/ranks-0002/run-2/exit-code").unlink()  # as after a kill

    printed = lab(*study, "--ranks", 1, 2, 3)
    assert "3 runs to make" in printed
    assert "[3/3" in printed
    assert len(kept) == 2
    assert kept == {path: path.stat().st_mtime_ns for path in kept}
    assert list(states().values()) == ["valid"] * 6

    digest = execute(EXE, "heat.ini").split("Digest: ")[1][:16]
    assert f"All 6 valid runs agree on the digest {digest}" in Page(Path("s/report.html")).text
    loops = [results_in(run)["timers"]["loop"]["max"] for run in Path("s").glob("ranks-0003/run-*")]
    assert float(rows_of("s/scaling.csv")[2]["seconds"]) == pytest.approx(sum(loops) / 2)


def test_ctrl_c_promises_to_resume_only_what_can_be_resumed(lab):
    Path("ctrl-c").write_text("#!/bin/sh\nkill -INT $PPID\n")
    Path("ctrl-c").chmod(0o755)

    def interrupted(*arguments):
        return execute(
            *("sh", "-c", 'exec "$@" 2>&1', "sh", sys.executable, "-m", "miniapp_lab", *arguments),
            code=130,
            env={"PYTHONPATH": str(ROOT / "postprocess"), "PYTHONDONTWRITEBYTECODE": "1"},
            # A suite that runs in the background ignores this signal, and so would its children.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ).splitlines()[-1]

    assert interrupted("bench", "--exe", "./ctrl-c", "--inputs", ".") == "miniapp-lab: interrupted."
    study = ["study", "heat.ini", "--exe", EXE, "--out", "s", "--ranks", 1, "--repeats", 1]
    assert interrupted(*study, "--launcher", "./ctrl-c").endswith("command does what is left.")
    lab(*study, "--launcher", MPIEXEC)
    assert list(states().values()) == ["valid"]


@pytest.mark.parametrize("workload", CASES)
def test_weak_scaling_grows_the_problem_and_is_projected(lab, workload):
    lab("study", f"{workload}.ini", *HERE, "--mode", "weak", "--ranks", 1, 2, "--repeats", 1)
    folder = Path(f"out/{workload}-weak")
    one, two = (
        float(row["rate"]) * float(row["seconds"]) for row in rows_of(folder / "scaling.csv")
    )
    assert two == pytest.approx(2 * one)
    last = rows_of(folder / "projection.csv")[-1]
    assert last["ranks"] == "4096"
    assert float(last["bytes_per_step"]) > 0
    assert float(last["projected_rate"]) > 0


@pytest.mark.parametrize("mode", ["strong", "weak"])
@pytest.mark.parametrize("case", ["heat3d", "lj_melt", "spheric2"])
def test_the_projection_takes_the_grid_of_ranks_that_miniapp_would(lab, case, mode):
    line = [EXE, ROOT / f"inputs/{case}.ini", f"run.scaling={mode}", "run.steps=0"]
    execute(*line)
    layout = layout_of(read_results(Path(f"out/{case}/results.json")))
    for ranks in (6, 16):
        printed = execute(*line, "--dry-run", "--ranks", ranks)
        grid = " x ".join(map(str, layout.on(ranks, mode == "weak").grid))
        assert re.search(rf"^Decomposition: +{grid} ", printed, re.MULTILINE)


@pytest.mark.parametrize("case", ["iso10211", "heat_sink"])
def test_the_projection_sends_what_the_solver_would(lab, case):
    line = [EXE, ROOT / f"inputs/{case}.ini", "heat.tolerance=0.1", "output.snapshot_every=0"]
    execute(*line)
    run = read_results(Path(f"out/{case}/results.json"))
    traffic = layout_of(run).on(64, weak=False).traffic()
    printed = execute(*line, "--dry-run", "--ranks", 64)
    messages, kibibytes = re.search(
        r"iteration: +(\d+) messages with about (\S+) KiB", printed
    ).groups()
    assert traffic.messages == int(messages) * run.observables["iterations"]
    wanted = 1024 * float(kibibytes) * run.observables["iterations"]
    assert traffic.bytes == pytest.approx(wanted, rel=0.1)


@pytest.mark.usefixtures("lab")
@pytest.mark.parametrize(
    ("case", "keys", "skin", "sums"),
    [
        ("silicon", ["md.lattice_cells=12 12 12"], 1, 1),
        ("lj_melt", ["md.lattice=hcp", "md.lattice_cells=12 12 12"], 0.3, 1),
        ("copper_tension", ["md.lattice_cells=10", "stage.settle.minimize=yes"], 1, 1 + 7 / 6),
    ],
)
def test_the_projection_sends_what_atoms_would(case, keys, skin, sums):
    line = [EXE, ROOT / f"inputs/{case}.ini", *keys, "run.steps=0"]
    execute(*line)
    run = read_results(Path(f"out/{case}/results.json"))
    layout, printed = layout_of(run).on(32, weak=False), execute(*line, "--dry-run", "--ranks", 32)
    reach = float(re.search(r"cutoff ([\d.]+)", printed)[1]) + skin
    spacing = run.observables["density"] ** (-1 / 3)
    assert layout.depth * spacing == pytest.approx(reach, rel=1e-4)
    assert layout.extent[1] * spacing == pytest.approx(run.observables["box_y"])
    assert layout.traffic().messages == int(re.search(r"(\d+) messages", printed)[1])
    assert layout.sums_per_step == pytest.approx(sums)


def test_a_failed_run_is_shown_and_in_no_curve_even_once_it_is_made_good(lab):
    Path("launch").write_text(
        f'#!/bin/sh\n[ $2 = 2 ] && echo no slots && exit 1\nexec {MPIEXEC} "$@"'
    )
    Path("launch").chmod(0o755)
    study = ["study", "heat.ini", "--exe", EXE, "--out", "s", "--repeats", 1, "--ranks", 1, 2]
    assert "exit code 1: no slots" in lab(*study, "--launcher", "./launch", code=1)
    assert [row["ranks"] for row in rows_of("s/scaling.csv")] == ["1"]

    assert "1 run to make" in lab(*study, "--launcher", MPIEXEC)
    assert list(states().values()) == ["valid", "failed", "valid"]
    assert [row["runs"] for row in rows_of("s/scaling.csv")] == ["1", "1"]
    assert "no slots" in Page(Path("s/report.html")).text


@pytest.mark.parametrize(
    ("arguments", "state", "code", "cause"),
    [
        (["md.ini", "md.dt=0.5"], "invalid", 3, "the check"),
        (["heat.ini", "run.steps=0"], "failed", 1, "no steps"),
        (["heat.ini", "run.steps=1e12", "run.max_walltime=0.01"], "failed", 1, "exit code 75"),
    ],
)
def test_a_run_that_does_not_count(lab, arguments, state, code, cause):
    lab("study", *HERE, "--out", "s", "--ranks", 1, "--repeats", 1, *arguments, code=code)
    assert states() == {"ranks-0001/run-1": state}
    assert cause in Page(Path("s/report.html")).text
    assert not Path("s/scaling.csv").exists()


def test_another_problem_or_a_second_study_is_kept_out_of_the_folder(lab):
    study = ["study", "heat.ini", *HERE, "--out", "s", "--ranks", 1, "--repeats", 1, "--no-report"]
    lab(*study)
    before = Path("s/study.json").read_text()
    assert "another mode" in lab(*study, "--mode", "weak", code=2)
    assert "another list of overrides" in lab(*study, "run.steps=3", code=2)
    with open("s/.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another study is at work" in lab(*study, code=2)
    Path("heat.ini").write_text(CASES["heat"] + "source = 1\n")
    assert "another input file" in lab(*study, code=2)
    assert Path("s/study.json").read_text() == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["heat.ini", "heat.difusivity=1"], "Did you mean"),
        (["none.ini"], "none.ini: No such file"),
        (["heat.ini", "--exe", "./none"], "--exe"),
        (["heat.ini", "--launcher", "no-mpirun"], "--launcher"),
        (["heat.ini", "--ranks", "0"], "not above 0"),
        (["md.ini", "--ranks", 1, 2, 97, 101], "cannot run on 97 and 101 ranks"),
        (["heat.ini", "--repeats", "1.5"], "not a whole number"),
        (["heat.ini", "--account", "x"], "--site"),
        (["heat.ini", "run.scaling=weak"], "--mode"),
        (["heat.ini", "--probe", "none.json"], "none.json: No such file"),
    ],
)
def test_bad_usage_is_refused_before_anything_is_written(lab, arguments, message):
    assert message in lab("study", *HERE, "--ranks", 1, "--out", "s", *arguments, code=2)
    assert not Path("s").exists()


@needs_cpu
@pytest.mark.skipif(Path(EXE) != ROOT / "build/cpu/miniapp", reason="is about the usual build")
def test_local_script_ends_with_a_picture_and_keeps_the_exit_code(lab):
    local, env = ROOT / "jobs/local.sh", {"MINIAPP_BACKEND": "cpu"}
    last = execute(local, "md.ini", "md.dt=0.5", env=env, code=3).splitlines()
    pictures = [line.removeprefix("Picture: ") for line in last if line.startswith("Picture: ")]
    assert Path(pictures[0]).read_bytes().startswith(b"\x89PNG")
