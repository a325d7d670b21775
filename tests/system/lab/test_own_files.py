"""No command removes, moves or writes over a file that it did not write."""

import base64
import shutil
from pathlib import Path

import pytest
from conftest import EXE
from matplotlib.figure import Figure
from PIL import Image

from miniapp_lab.publish.publish import publishing

from .made_up import bench_exe, made_up_results, made_up_study
from .tools import HERE, Page, execute, results_in


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def plant(folder, *names):
    paths = [Path(folder, name) for name in names]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"my own {path.name}")
    return {path: path.read_bytes() for path in paths}


NOT_IN_FORMAT_1 = (
    "findings.json",
    "proposal.csv",
    "proposal.tex",
    "scaling-strong.pdf",
    "scaling-strong.svg",
)


def study(name):
    runs = [made_up_results([1, 1], [64, 64], 1)]
    return made_up_study(Path(name), runs)


def test_a_report_removes_only_what_it_wrote(lab):
    mine = plant(
        "figs", "roofline-paper.png", "roofline-1.png", "phases-2024.png", "projection.csv"
    )
    mine |= plant("figs", "extrap-7.jsonl", "scaling-weak.png")
    lab("report", study("a"), study("b"), "--out", "figs")
    shutil.copy("figs/phases-1.png", "figs/phases-3.png")
    Path("figs/extrap-1.jsonl").write_text("edited")
    mine |= {
        path: path.read_bytes() for path in map(Path, ["figs/phases-3.png", "figs/extrap-1.jsonl"])
    }

    lab("report", "a", "--out", "figs")
    assert mine.items() <= contents("figs").items()
    written = {path.name for path in contents("figs").keys() - mine.keys()}
    tables = {"scaling.csv", "runs.csv", "extrap.jsonl", ".miniapp-lab-report.json"}
    assert written == {
        "report.html",
        *NOT_IN_FORMAT_1,
        "scaling-strong.png",
        "phases-1.png",
        *tables,
    }


@pytest.mark.parametrize("name", ["report.html", "runs.csv", "phases-1.png"])
def test_a_report_writes_over_nothing_of_the_users(lab, name):
    mine = plant("figs", name)
    assert f"figs/{name}" in lab("report", study("a"), "--out", "figs", code=2)
    assert contents("figs") == mine


def test_a_report_without_a_list_of_its_files_is_replaced(lab):
    """So it is in a study of format 1, whose figures are just those in the page."""
    lab("report", study("a"), study("b"), "--out", "a")
    for name in (".miniapp-lab-report.json", *NOT_IN_FORMAT_1):
        Path("a", name).unlink()
    for _, image in filter(lambda tag: tag[0] == "img", Page(Path("a/report.html")).tags):
        Path(f"a/{image['alt']}.png").write_bytes(base64.b64decode(image["src"].split(",")[1]))
    mine = plant("a", "roofline-1.png", "projection.csv")
    lab("report", "a")
    assert mine.items() <= contents("a").items()
    assert not [*Path("a").glob("phases-2.png"), *Path("a").glob("extrap-*")]


@pytest.mark.parametrize("moves", range(4))
def test_a_kill_among_the_moves_disowns_no_file(tmp_path, monkeypatch, moves):
    def publish(text):
        with publishing(tmp_path, "report") as draft:
            for name in "abc":
                (draft / name).write_text(text)

    publish("first")
    replace, left = Path.replace, iter(range(moves))
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", lambda *paths: (1 / (1 + next(left, -1)), replace(*paths)))
        with pytest.raises(ZeroDivisionError):
            publish("second")
    publish("third")
    assert [(tmp_path / name).read_text() for name in "abc"] == ["third"] * 3


def test_plot_leaves_the_users_pictures_and_a_reports(lab):
    execute(EXE, "heat.ini", "output.snapshot_every=20")
    lab("report", study("a"), "--out", "figs")
    plant("figs", "particles-speed.png")
    Figure().savefig("figs/energy.png")
    mine = contents("figs")
    lab("plot", "out/heat", "--out", "figs")
    for name in ("series.png", "animation.gif"):
        with Image.open(f"figs/{name}") as image:
            image.verify()  # which checks a PNG's sums
    with Image.open("figs/temperature.png") as image:
        image.rotate(90).save("figs/temperature.png")
    mine[Path("figs/temperature.png")] = Path("figs/temperature.png").read_bytes()
    assert "figs/temperature.png" in lab("plot", "out/heat", "--out", "figs", code=2)

    execute(EXE, "heat.ini")
    lab("plot", "out/heat", "--out", "figs")
    assert mine.items() <= contents("figs").items()
    assert contents("figs").keys() - mine.keys() == {Path("figs/series.png")}


def test_every_picture_names_its_run_and_none_shows_what_is_set_aside(lab, monkeypatch):
    stamps = []
    monkeypatch.setattr(Figure, "supxlabel", lambda _, text, **__: stamps.append(text))
    execute(EXE, "heat.ini", "output.snapshot_every=20", "output.directory=first")
    execute(EXE, "heat.ini", "run.steps=7")
    Path("first").rename("out/heat/set-aside-1")
    for folder, step, count in (("out/heat", 7, 1), ("out/heat/set-aside-1", 40, 3)):
        stamps.clear()
        assert lab("plot", folder).count("Picture:") == len(stamps) == count
        digest = results_in(Path(folder))["digest"]
        assert all(stamp.endswith(f"to step {step}, digest {digest}") for stamp in stamps)


def test_a_study_leaves_the_users_files(lab):
    mine = plant("s", ".lock", "study.json.tmp", "input/heat.ini", "heat.ini")
    line = ["study", "heat.ini", *HERE, "--out", "s", "--ranks", 1, "--repeats", 1, "--no-report"]
    lab(*line)
    Path("s/ranks-0001/run-1/exit-code").unlink()  # as after a kill
    mine |= plant("s", "ranks-0001/run-1/notes.txt", "ranks-0001/run-2")
    assert "1 run to make" in lab(*line)
    assert mine.items() <= contents("s").items()


@pytest.mark.parametrize("name", ["study.json", "kept-input/heat.ini", "ranks-0001/run-1/log.txt"])
def test_a_study_does_not_take_over_the_users_folder(lab, name):
    mine = plant("s", name)
    lab("study", "heat.ini", *HERE, "--out", "s", "--ranks", 1, code=2)
    assert contents("s") == mine | {Path("s/.lock"): b""}


def test_bench_replaces_only_its_own_table_and_probe(lab):
    bench = ["bench", "--exe", bench_exe(f'exec {EXE} "$@"'), "--inputs", ".", "--only", "heat"]
    bench += ["--repeats", 1, "--out", "b"]
    for name in ("bench.md", "probe.json"):
        mine = plant("b", name)
        assert f"b/{name}" in lab(*bench, code=2)
        assert contents("b") == mine
        Path("b", name).unlink()

    lab(*bench)
    first = contents("b/1-heat")
    lab(*bench)
    Path("b/.miniapp-lab-bench.json").unlink()
    lab(*bench)
    assert first.items() < contents("b/1-heat").items()
