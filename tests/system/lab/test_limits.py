"""Every kind of file has a limit, past which it is refused unread."""

import os
import shutil
import tracemalloc
from pathlib import Path

import pytest
from conftest import EXE, ROOT

from .tools import HERE, rows_of

RUN = "s/ranks-0001/run-1"
STUDY = ["study", "heat.ini", *HERE, "--ranks", 1]
MD_SERIES = "step,time,atoms,virial,kinetic_energy,potential_energy,total_energy\n0,0,1,1,1,1,1\n"


@pytest.fixture(autouse=True)
def folders(lab):
    shutil.copytree(
        ROOT / "tests/data/study-format1", "s", ignore=shutil.ignore_patterns("*g.csv", "runs.csv")
    )
    Path("series.csv").write_text(MD_SERIES)


def grow(name, size=3 * 2**30):
    with open(name, "a") as file:
        os.truncate(file.fileno(), size)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("heat.ini", STUDY),
        ("heat.ini", ["bench", "--exe", EXE, "--inputs", "."]),
        ("probe.json", [*STUDY, "--probe", "probe.json"]),
        ("s/probe.json", ["report", "s"]),
        ("s/study.json", ["report", "s"]),
        (f"{RUN}/results.json", ["report", "s"]),
        (f"{RUN}/exit-code", ["report", "s"]),
        ("results.json", ["plot", "."]),
        ("series.csv", ["plot", "."]),
        ("rdf.csv", ["plot", "."]),
        ("a.csv", ["plot", ".", "--reference", "a.csv"]),
    ],
)
def test_a_huge_file_is_refused_unread(lab, name, arguments):
    grow(name)
    tracemalloc.start()
    try:
        assert f"{name} is over" in lab(*arguments, code=2)
        assert tracemalloc.get_traced_memory()[1] < 2**27
    finally:
        tracemalloc.stop()


def test_huge_files_of_other_kinds(lab):
    grow("snapshot-000000000.h5")
    assert "not a sound snapshot" in lab("plot", ".", code=2)
    grow("program")
    Path("program").chmod(0o755)
    assert "cannot be run here" in lab(*STUDY, "--exe", "./program", code=2)


def test_the_end_of_a_long_log_gives_the_cause(lab):
    Path(RUN, "exit-code").write_text("1\n")
    grow(f"{RUN}/log.txt")
    with open(f"{RUN}/log.txt", "a") as log:
        log.write("\nminiapp: the disk is full.\n")
    lab("report", "s", code=1)
    assert rows_of("s/runs.csv")[0]["cause"] == "exit code 1: the disk is full."


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t,h\n" + "0" * 2**21, "line 2 of a.csv is over 1 MiB"),
        (",".join(f"c{n}" for n in range(2000)) + "\n0,1\n", "1000 columns"),
        ("t," + "h" * 1000 + "\n0,1\n", "200 characters"),
        ("t,h\n0," + "1" * 100_000 + "x\n", "not a finite number"),
    ],
    ids=["line", "columns", "name", "number"],
)
def test_the_limits_within_a_table(lab, text, message):
    Path("a.csv").write_text(text)
    printed = lab("plot", ".", "--reference", "a.csv", code=2)
    assert message in printed
    assert len(printed) < 300


def test_endless_or_bottomless_files(lab):
    assert "is over" in lab("plot", ".", "--reference", "/dev/zero", code=2)
    assert "is over" in lab("report", "s", "--probe", "/dev/zero", code=2)
    assert "not an ordinary file" in lab("study", "/dev/zero", *HERE, "--ranks", 1, code=2)
    Path("deep.json").write_text("[" * 10**6)
    assert "damaged" in lab("report", "s", "--probe", "deep.json", code=2)
