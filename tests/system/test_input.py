"""The command line, the input file and field files: what is read, and what is refused."""

import os
import subprocess

import h5py
import numpy as np
import pytest
from conftest import ROOT

CLEAN = "[run]\nsteps = 20\n[heat]\ncells = 40 30\ndt = 1e-5\ninitial = sine\n"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n").strip(),
        CLEAN.upper().replace("\n", "\n\n\t ").replace("40 30", "40x30").replace("[", "[ "),
        CLEAN.replace("\n", " # note = 1\n").replace("1e-5", "1.0d-5").replace("40 30", "40,30"),
        f"; {'long ' * 999}\n" + CLEAN.replace("40 30", f"4e1{' ' * 999}30 ; [x]"),
        CLEAN.replace(" = ", ":").replace("sine", '"sine"').replace("20", "2e1"),
    ],
    ids=["windows", "case-and-indent", "comments", "long-lines", "colons-and-quotes"],
)
def test_ordinary_spellings_mean_the_same(miniapp, tmp_path, text):
    (tmp_path / "case.ini").write_bytes(text.encode())
    found = miniapp().results["input"]
    assert found["run"]["steps"] == 20
    assert [found["heat"][key] for key in ("cells", "dt", "initial")] == [[40, 30], 1e-5, "sine"]


@pytest.mark.parametrize(
    ("lines", "says"),
    [
        ("difusivity = 1", "Did you mean [heat] diffusivity?"),
        ("h = 25", "is an unknown key. --help"),
        ("steps = 1", "Did you mean [run] steps?"),
        ("[heet]\ncells = 4 4", "Did you mean [heat] cells?"),
        (
            "dt = 1e-4",
            "unstable: the limit for this spacing and diffusivity = 0.5 is 5e-05.",
        ),
        ("dt = 0", "out of range"),
        ("dt = nan", "not a finite number"),
        ("dt = 1e-5s", "not a finite number"),
        ("source = \u22125", "special character"),
        ("dt =", "has no value"),
        ("diffusivity = 0,5", "has a comma"),
        ("spacing = 1,5", "ambiguous comma"),
        ("spacing = 1 1 1", "2-D grid"),
        ("cells = 2,048", "ambiguous comma"),
        ("cells = 1,500 80", "ambiguous comma"),
        ("cells = 40", "too few numbers"),
        ("cells = 4 4 4 4", "too many numbers"),
        ("cells = 4.5 4", "not a whole number"),
        ("cells = 1e8 1e8 1e8", "too large"),
        ("initial = cube", "disc, sphere, sine, random, file"),
        ("initial = file", "needs a file"),
        ("file = absent.dat", "does not exist"),
        ('file = "open', "stray quote"),
        ("boundary_x_max = periodic", "only one x face periodic"),
        ("boundary_z_min = 1", "2-D grid lacks"),
        ("cells = 4 4 4\nsteps_per_pass = 5", "at most 4"),
        ("mode = 1\nMODE = 1", "already set at case.ini:2"),
        (f"[probe.{'long' * 20}]\nat = 1 1", "over 48 bytes"),
        ("cells 40 30", "key = value"),
        ("\n  \n# blank lines count\ncells 40 30 ; a = b", "key = value"),
        ("= 3", "unknown key"),
        ("[run", "line of its own"),
        ("[run] steps = 1", "line of its own"),
        ("[run]\nworkload = cfd", "It takes: heat"),
        ("[parallel]\ndecomposition = 2 2", "is for 4 ranks"),
    ],
)
def test_bad_input_gets_one_message_with_its_place(miniapp, tmp_path, lines, says):
    (tmp_path / "case.ini").write_text(f"[heat]\n{lines}\n")
    run = miniapp(code=2)
    assert f"case.ini:{2 + lines.count(chr(10))}: " in run.message
    assert says in run.message
    assert not run.folder.exists()


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ([], "no input file"),
        (["/dev/null"], "sets no key"),
        (["absent.ini"], "cannot read absent.ini"),
        (["case.ini", "--restrat"], "not an option"),
        (["case.ini", "--restart"], "needs a value"),
        (["case.ini", "--ranks", "4"], "goes with --dry-run"),
        (["case.ini", "steps=4"], "section.key=value"),
        (["case.ini", "heat.cell=4 4"], "command line: [heat] cell = 4 4 is an unknown key"),
        (["case.ini", "heat.cells=2 2"], "auto with 2 ranks"),
        (["case.ini", "heat.cells=2e6 2e6"], "too large for the memory"),
    ],
)
def test_bad_usage_is_said_once_for_all_ranks(miniapp, tmp_path, arguments, says):
    assert says in miniapp(*arguments, ini=None, out=None, ranks=3, code=2).message
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "text", ["", "\ufeff\r\n", "# steps = 3\n; more\n", "[run]\n[heat] # none"]
)
def test_a_file_without_a_key_is_refused_whatever_the_command_line_sets(miniapp, tmp_path, text):
    (tmp_path / "case.ini").write_text(text)
    run = miniapp(run_steps=1, code=2)
    assert "case.ini sets no key" in run.message
    assert not run.folder.exists()


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("a;b#c=d:e ; note", "a;b#c=d:e"),
        ("' a ;b #c ' # it's a note", " a ;b #c "),
        (" " * 300 + '"a ; b"' + " " * 300 + ";", "a ; b"),
        ("\u00e9 long/" * 100 + "end  # note", "\u00e9 long/" * 100 + "end"),
    ],
    ids=["marks", "quoted", "padded", "long"],
)
def test_a_value_arrives_whole(miniapp, tmp_path, written, meant):
    (tmp_path / "case.ini").write_text(f"{CLEAN}[output]\n  directory={written}\n")
    miniapp(out=None)
    assert (tmp_path / meant / "results.json").exists()


def test_paths_start_from_the_file_or_the_working_directory(miniapp, tmp_path):
    folder = tmp_path / "mes cas é"
    folder.mkdir()
    (folder / "a #1.dat").write_text("# 1 2\n3 3\n")
    (tmp_path / "a #1.dat").write_text("# 1 2\n8 8\n")
    (folder / "plate.ini").write_text('[heat]\nfile = "a #1.dat"  # quoted\n')
    for keys, mean in [({}, 3), ({"heat_file": "a #1.dat"}, 8)]:
        run = miniapp(ini="mes cas é/plate.ini", out=None, **keys)
        assert run.folder == tmp_path / "out/plate"
        assert run.results["observables"]["mean_temperature"] == pytest.approx(mean)


def test_names_that_are_not_utf8_are_refused_at_the_start(miniapp, sph, tmp_path):
    """The input goes into checkpoints and results as JSON, which could not hold them."""
    latin = os.fsdecode(b"s\xe4ule")
    (tmp_path / latin).mkdir()
    (tmp_path / latin / f"{latin}.ini").write_text("[output]\ndirectory = out\n")
    (tmp_path / f"{latin}.ini").write_text(CLEAN)
    assert "UTF-8" in sph(f"fluid.{latin}.max=0.2 0.2", code=2).message
    for ini in (f"{latin}.ini", f"{latin}/{latin}.ini"):
        assert "UTF-8" in miniapp(ini=ini, out=None, code=2).message


@pytest.mark.skipif(not os.path.isdir("/usr/share/i18n/charmaps"), reason="needs glibc's locales")
def test_a_locale_with_a_decimal_comma_changes_nothing(miniapp, tmp_path):
    (tmp_path / "comma.txt").write_text(
        'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
    )
    subprocess.run(["localedef", "-c", "-i", "comma.txt", "./comma"], cwd=tmp_path)
    comma = {"LOCPATH": str(tmp_path), "LC_ALL": "comma"}
    assert (
        subprocess.check_output(["locale", "decimal_point"], env={**os.environ, **comma}) == b",\n"
    )
    run = miniapp(env=comma, heat_dt="1.5e-5")
    assert [run.results["time"], run.column("time")[-1]] == pytest.approx([37 * 1.5e-5] * 2)


def test_comments_in_a_text_field(miniapp, tmp_path):
    (tmp_path / "f.dat").write_text("# 2 2\n; note\n1 2 ; 9\n3 4# 9\n; end\n")
    run = miniapp(heat_file="f.dat", output_snapshot_every=100)
    assert run.field(0).tolist() == [[1, 2], [3, 4]]


def test_rows_of_a_text_field_run_along_y(miniapp, tmp_path):
    (tmp_path / "f.dat").write_bytes(b"\xef\xbb\xbf#2\t3\r\n\r\n 1 2.\t3e0\r\n# note\r\n4 5 .6d1")
    run = miniapp(ranks=2, heat_file="f.dat", output_snapshot_every=100)
    assert run.field(0).tolist() == [[1, 2, 3], [4, 5, 6]]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("1 2\n3 4\n", 'f.dat:1: a field file must be HDF5, or start with "# nx ny"'),
        ("# 2 2\n1 2\n", "f.dat:2: the file ends after 1 rows"),
        ("# 2 2\n1 2\n3\n", "f.dat:3: this row has 1 values"),
        ("# 2 2\n1 2\n3 4\n5 6\n", "f.dat:4: there are more rows"),
        ("# 2 2\n1 2\n3 nan\n", 'f.dat:3: value 2, "nan", is not a finite number'),
        ("# 2 2\n1,5 2\n3 4\n", 'f.dat:2: value 1, "1,5", has a comma'),
        ("# 99999999 99999999\n1 2\n", "f.dat:2: this row has 2 values"),
    ],
)
def test_bad_text_fields_are_refused(miniapp, tmp_path, text, says):
    (tmp_path / "f.dat").write_text(text)
    assert says in miniapp(ranks=2, heat_file="f.dat", code=2).message


def test_datasets_of_an_hdf5_field(miniapp, tmp_path):
    with h5py.File(tmp_path / "f.h5", "w") as file:
        file.create_dataset("group/counts", data=np.arange(12).reshape(3, 4), compression="gzip")
        file["holes"] = [[1, np.nan], [2, 3]]
        file["line"] = [1.0, 2.0]
    run = miniapp(ranks=2, heat_file="f.h5", heat_dataset="group/counts", output_snapshot_every=99)
    assert (run.field(0) == np.arange(12).reshape(3, 4).T).all()
    assert "holes, line" in miniapp(heat_file="f.h5", code=2).message
    refused = miniapp(ranks=2, out="none", heat_file="f.h5", heat_dataset="holes", code=2)
    assert "NaN" in refused.message
    assert not refused.folder.exists()


def test_dry_run_plans_for_other_ranks_and_writes_nothing(miniapp):
    run = miniapp("--dry-run", "--ranks", "4096", heat_cells="16384 16384 16384")
    assert "16 x 16 x 16 (4096 ranks)" in run.stdout
    gibibytes = float(run.stdout.split("Memory:")[1].split("GiB per rank")[0])
    assert 16 <= gibibytes <= 17.5  # two fields of 8 GiB, with ghosts, padding and mailboxes
    assert not run.folder.exists()


@pytest.mark.parametrize("ini", sorted(ROOT.glob("inputs/**/*.ini")), ids=lambda ini: ini.name)
def test_shipped_inputs_are_sound(miniapp, ini):
    assert "The input is sound" in miniapp("--dry-run", ini=ini).stdout


def test_key_reference_is_the_help_text(miniapp):
    text = miniapp("--help", ini=None, out=None, ranks=2).stdout
    assert text.count("Usage:") == 1
    assert text in (ROOT / "docs/keys.md").read_text(), "paste `miniapp --help` into docs/keys.md"
    assert "steps_per_pass" in miniapp("--help", "heat", ini=None, out=None).stdout
