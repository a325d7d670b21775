"""Files past the limits of docs/input.md are refused before they are read to their end."""

import os

import pytest

READERS = {
    "heat": ["heat.file={}"],
    "data": ["run.workload=md", "md.data_file={}"],
    "eam": ["run.workload=md", "md.eam_format=alloy", "md.eam_file={}"],
    "stl": [
        "run.workload=sph",
        "sph.spacing=0.1",
        "tank.max=1 1",
        "fluid.a.max=1 1",
        "obstacle.a.stl={}",
    ],
}


@pytest.fixture
def refusal(miniapp, tmp_path):
    """The message for a file, when it is given to one of the readers or as the input."""
    (tmp_path / "case.ini").write_text("[run]\nsteps = 0\n")

    def run(reader, path):
        if reader == "ini":
            return miniapp(ini=path, code=2).message
        return miniapp(*(key.format(path) for key in READERS[reader]), code=2).message

    return run


@pytest.mark.parametrize("reader", ["ini", *READERS])
def test_what_is_no_text_file_is_refused(refusal, tmp_path, reader):
    with open(tmp_path / "zero.bin", "wb") as file:
        file.truncate(1 << 34)
    (tmp_path / "folder").mkdir()
    os.mkfifo(tmp_path / "pipe")
    for path in ["zero.bin", "/dev/zero", "folder", *["pipe"] * (reader != "ini")]:
        assert path in refusal(reader, path)


@pytest.mark.parametrize(
    ("reader", "piece", "count", "says"),
    [
        ("ini", "#", (4 << 20) + 1, "big:1: the file is over the limit of 4.0 MiB"),
        ("heat", "1", (64 << 20) + 1, "big:1: this line is over the limit of 64.0 MiB"),
        ("data", "#" * 62 + "\n\n", (1 << 18) + 1, "blank lines in a row is 16.0 MiB"),
    ],
    ids=["file", "line", "comments"],
)
def test_too_much_text_is_refused(refusal, tmp_path, reader, piece, count, says):
    (tmp_path / "big").write_text(piece * count)
    assert says in refusal(reader, "big")
    (tmp_path / "big").unlink()


@pytest.mark.parametrize(
    ("line", "count", "says"),
    [
        ("k{} = 1", 50_000, "big:2: [run] k0 = 1 is an unknown key"),
        ("k{} = 1", 50_001, "big:50002: the limit of an input is 50000 keys"),
        ("[s{}]\nk = 1", 10_000, "big:3: [s0] k = 1 is an unknown key"),
        (
            "[s{}]\nk = 1",
            10_001,
            "big:20003: the limit of an input is 50000 keys in 10000 sections",
        ),
        ("steps = " + "0" * 4096, 1, "is not a finite number"),
        (
            "steps = " + "0" * 4097,
            1,
            "big:2: the value of run.steps is over the limit of 4096 bytes",
        ),
        ("k" * 101 + " = 1", 1, "big:2: the name of this key is over 100 bytes"),
    ],
    ids=["keys", "more-keys", "sections", "more-sections", "value", "longer-value", "name"],
)
def test_the_limits_of_an_input_are_exact(miniapp, tmp_path, line, count, says):
    (tmp_path / "big").write_text("\n".join(["[run]", *map(line.format, range(count))]))
    assert says in miniapp(ini="big", out=None, code=2).message


def test_a_field_too_short_for_its_header_is_refused_at_the_first_row(refusal, tmp_path):
    (tmp_path / "f.dat").write_text("# 1000000 3\n" + "1 2 3\n" * 1000)
    assert "f.dat:2: the header promises 1000000 x 3 values" in refusal("heat", "f.dat")


def test_a_field_may_have_a_million_values_on_a_line(miniapp, tmp_path):
    (tmp_path / "f.dat").write_text("# 1 1000000\n" + "2 4 " * 500_000)
    (tmp_path / "case.ini").write_text("[run]\nsteps = 0\n[heat]\nfile = f.dat\n")
    assert miniapp().observables["mean_temperature"] == 3
