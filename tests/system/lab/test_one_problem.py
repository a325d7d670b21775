"""A study measures one problem, whatever becomes of the files that it began from."""

import hashlib
import json
import os
import shutil
from pathlib import Path

import pytest
from conftest import EXE, MPIEXEC, ROOT

from miniapp_lab.analyse.analysis import analyse
from miniapp_lab.analyse.projection import Request

from .made_up import bench_exe, made_up_results, made_up_study
from .tools import FIELD_CASE, HERE, Page, execute, results_in, rows_of, script, write_field

RELEASED = ROOT / "tests/data/study-format1"
ONCE = ("--repeats", 1, "--out", "s")
SIZE = [64, 64]


def digest_of(*arguments):
    execute(EXE, *arguments, "output.directory=alone")
    return results_in(Path("alone"))["digest"]


def digests_in(study):
    return [results_in(run)["digest"] for run in sorted(Path(study).glob("ranks-*/run-*"))]


@pytest.fixture
def field(lab):
    Path("in puts").mkdir()
    write_field("in puts/field.dat", 1)
    Path("in puts/case.ini").write_text(FIELD_CASE)
    return "in puts/case.ini"


@pytest.mark.parametrize("named_by", ["input", "override", "input, with a format in its name"])
def test_runs_read_the_copies(lab, field, named_by):
    arguments = [field]
    if named_by == "override":
        write_field("in puts/other.dat", 5)
        arguments.append("HEAT.file=in puts/other.dat")
    elif named_by != "input":
        shutil.copytree(ROOT / "inputs/potentials", "in puts/potentials")
        shutil.copy(ROOT / "inputs/eam_copper.ini", field)
        arguments += ["md.lattice_cells=6", "run.steps=2"]
    digest = digest_of(*arguments)
    launcher = script("launch", f'rm -rf "in puts"\nexec {MPIEXEC} "$@"')
    study = ["study", *arguments, "--exe", EXE, "--launcher", launcher, *ONCE, "--no-report"]
    lab(*study, "--ranks", 1, 2)
    assert digests_in("s") == [digest] * 2
    assert not list(Path("s").rglob("checkpoint*"))


def test_a_study_goes_on_only_with_the_problem_that_it_began_with(lab, field):
    digest = digest_of(field)
    options = [*HERE, "--repeats", 1, "--no-report", "--ranks", 1]
    lab("study", field, "--out", "s", *options)
    write_field("in puts/field.dat", 2)
    refusal = lab("study", field, "--out", "s", *options, 2, code=2)
    assert "another heat.file" in refusal
    assert "s/kept-input/case.ini" in refusal

    Path("s").rename("moved")
    resume = ["study", "moved/kept-input/case.ini", "--out", "moved", *options, 2]
    lab(*resume)
    assert digests_in("moved") == [digest] * 2
    write_field("moved/kept-input/1-field.dat", 3)
    assert "1-field.dat has changed" in lab(*resume, 3, code=2)


def test_a_copy_that_a_kill_left_unmade_is_made(lab, field):
    study = ["study", field, *HERE, *ONCE, "--no-report", "--ranks", 1]
    lab(*study)
    shutil.rmtree("s/kept-input")
    lab(*study, 2)
    assert digests_in("s") == [digest_of(field)] * 2


def test_a_program_that_is_built_again_ends_the_study(lab):
    exe = script("miniapp", f'exec {EXE} "$@"')
    launcher = script("launch", f'echo >>miniapp\nexec {MPIEXEC} "$@"')
    study = ["study", "heat.ini", "--exe", exe, "--launcher", launcher, *ONCE, "--ranks", 1, 2]
    assert "miniapp has changed" in lab(*study, code=2)
    assert len(digests_in("s")) == 1


def test_a_study_needs_the_list_of_files(lab):
    exe = script("miniapp", "echo libcuda.so.1 is missing >&2; exit 127")
    study = ["study", "heat.ini", "--exe", exe, *ONCE, "--ranks", 1]
    assert "libcuda.so.1 is missing" in lab(*study, code=2)
    assert not Path("s").exists()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("heat.precision=single", "heat.precision is single, not double"),
        ("heat.file=other.dat", "heat.file is a file of hash"),
    ],
)
def test_a_run_of_another_problem_is_in_no_curve(lab, field, change, cause):
    write_field("other.dat", 2)
    launcher = script("launch", f'[ $2 = 1 ] || set -- "$@" {change}\nexec {MPIEXEC} "$@"')
    study = ["study", field, "--exe", EXE, "--mode", "weak", *ONCE, "--ranks", 1, 2]
    assert cause in lab(*study, "--launcher", launcher, "--no-report", code=1)
    lab(*study, "--launcher", MPIEXEC)
    assert [run["state"] for run in rows_of("s/runs.csv")] == ["valid", "mismatched", "valid"]
    assert [point["runs"] for point in rows_of("s/scaling.csv")] == ["1", "1"]
    assert cause in Page(Path("s/report.html")).text


def changed(run, keys=None, **fields):
    run = json.loads(json.dumps(run)) | fields
    for name, value in (keys or {}).items():
        section, key = name.split(".")
        run["input"].setdefault(section, {})[key] = value
    return run


def with_file(path, text):
    return {"keys": {"heat.file": path}, "files": {"heat.file": {"path": path, "hash": text}}}


def devices(**fields):
    return [{"host": "node", "name": "a GPU", "address": "0", "threads": 1} | fields]


@pytest.mark.parametrize(
    ("first", "second", "shared"),
    [
        ({}, {"keys": {"output.directory": "there"}}, True),
        (with_file("here", "1"), with_file("there", "1"), True),
        (with_file("here", "1"), with_file("here", "2"), False),
        ({}, {"keys": {"run.end_time": 1}}, False),
        ({}, {"keys": {"parallel.overlap": False}}, False),
        ({"keys": {"heat.mode": 1}}, {"keys": {"heat.mode": None}, "files": {}}, True),
        ({"keys": {"heat.dt": 1}}, {"keys": {"heat.dt": 2}, "files": {}}, False),
        ({}, {"build": {"version": "9"}}, False),
        ({}, {"devices": devices(name="an older GPU")}, False),
        ({"backend": "cpu"}, {"backend": "cpu", "devices": devices(threads=8)}, False),
    ],
)
def test_which_runs_share_a_curve(tmp_path, first, second, shared):
    runs = [made_up_results([1, ranks], SIZE, 1) for ranks in (1, 2)]
    made_up_study(tmp_path, [changed(runs[0], **first), changed(runs[1], **second)], mode="weak")
    (analysis,) = analyse([tmp_path], None, Request())
    assert (len(analysis.curve.points), analysis.exit_code) == ((2, 0) if shared else (1, 1))


@pytest.mark.parametrize(
    ("mode", "grid", "change", "study", "code"),
    [
        ("strong", [1, 2], {}, {}, 3),
        ("strong", [1, 2], with_file("there", "1"), {}, 3),
        ("strong", [1, 1], {"keys": {"parallel.overlap": 0, "heat.steps_per_pass": 4}}, {}, 3),
        ("weak", [1, 1], {}, {}, 3),
        ("weak", [1, 2], {}, {}, 0),
        ("strong", [1, 1], with_file("here", "2"), {}, 0),
        ("strong", [1, 1], {"keys": {"run.steps": 7}}, {}, 0),
        ("strong", [1, 1], {"devices": devices(name="an older GPU")}, {}, 0),
        ("strong", [1, 1], {}, {"exe_sha256": "1"}, 0),
    ],
)
def test_two_studies_with_two_digests(tmp_path, mode, grid, change, study, code):
    one, other = (
        changed(made_up_results(each, SIZE, 1), **with_file("here", "1")) for each in ([1, 1], grid)
    )
    a = made_up_study(tmp_path / "a", [one, one], mode=mode)
    b = made_up_study(tmp_path / "b", [changed(other, digest="f", **change)], mode=mode, **study)
    analysis, _ = analyse([a, b], None, Request())
    text = " ".join(finding.text for finding in analysis.findings())
    assert (analysis.exit_code, "DISAGREE" in text, "agree" in text) == (code, code == 3, code == 0)


def test_real_studies_of_one_problem_are_held_against_each_other(lab, field):
    for out, extra in (("a", []), ("b", ["heat.steps_per_pass=2"])):
        lab(
            "study", field, *extra, *HERE, "--out", out, "--ranks", 1, "--repeats", 1, "--no-report"
        )
    assert "same problem, and has the same digest" in lab("report", "a", "b")
    run = Path("b/ranks-0001/run-1")
    (run / "results.json").write_text(json.dumps(results_in(run) | {"digest": "f" * 16}))
    assert "DISAGREE" in lab("report", "a", "b", code=3)


def test_a_study_of_format_1_is_reported_whole(lab):
    shutil.copytree(RELEASED, "s", ignore=shutil.ignore_patterns("scaling.csv", "runs.csv"))
    lab("report", "s")
    for name in ("scaling.csv", "runs.csv"):
        assert rows_of(Path("s", name)) == rows_of(RELEASED / name)


def test_a_study_of_format_1_goes_on(lab):
    """As if this build on this machine had made it."""
    shutil.copytree(RELEASED, "s", ignore=shutil.ignore_patterns("scaling.csv", "runs.csv"))
    study = json.loads(Path("s/study.json").read_text())
    study["exe_sha256"] = hashlib.sha256(Path(EXE).read_bytes()).hexdigest()
    Path("s/study.json").write_text(json.dumps(study))
    Path("heat.ini").write_text(study["input_text"])
    execute(EXE, "heat.ini", env={"OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS", "1")})
    now = results_in(Path("out/heat"))
    for run in Path("s").glob("*/run-1"):
        platform = {name: now[name] for name in ("build", "backend", "devices")}
        (run / "results.json").write_text(json.dumps(results_in(run) | platform))

    resume = ["study", "heat.ini", *HERE, *ONCE, "--ranks", 1, 2, 3]
    printed = lab(*resume)
    assert "1 run to make" in printed
    assert "All 3 valid runs agree" in printed
    assert json.loads(Path("s/study.json").read_text()).keys() == study.keys()

    launcher = script("launch", f'{MPIEXEC} "$@"\necho source = 1 >>heat.ini')
    assert "heat.ini has changed" in lab(*resume, "--repeats", 2, "--launcher", launcher, code=2)
    assert "another input file" in lab(*resume, code=2)


@pytest.mark.parametrize(
    ("mischief", "code", "cause"),
    [
        ("echo source = 1 >>heat.ini", 1, "heat.source is 1"),
        ('sed -i \'s/"digest": "/&f/\' out/bench/*/run-1/results.json', 3, "DISAGREE"),
    ],
)
def test_the_repeats_of_a_benchmark_are_of_one_problem(lab, mischief, code, cause):
    with open("heat.ini", "w") as file:
        file.write("[checkpoint]\nevery = 2\n[run]\nsteps = 4\n[heat]\ncells = 20 20\n")
    exe = bench_exe(f'{EXE} "$@" || exit\n{mischief}')
    bench = ["bench", "--exe", exe, "--inputs", ".", "--only", "heat", "--repeats", 2]
    assert cause in lab(*bench, code=code)
    assert not list(Path("out").rglob("checkpoint*"))
