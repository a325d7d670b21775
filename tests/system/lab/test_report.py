"""Reports of made-up timings, whose right figures can be worked out by hand."""

import json
import random
import re
from pathlib import Path

import pytest

from miniapp_lab.analyse.analysis import analyse
from miniapp_lab.analyse.projection import Request
from miniapp_lab.read.results import Link
from miniapp_lab.report import charts

from .made_up import PROBE, made_up_results, made_up_study
from .tools import Page, execute, reader, rows_of

SIZE = [4096, 4096]


def analysis_of(folder, runs, request=None, **fields):
    return analyse([made_up_study(folder, runs, **fields)], None, request or Request())[0]


def findings(analysis):
    return " ".join(finding.text for finding in analysis.findings())


def test_medians_spread_and_the_limit(lab):
    runs = [made_up_results([1, 2], SIZE, seconds) for seconds in (8, 9, 7)]
    runs += [made_up_results([2, 2], SIZE, 4, halo) for halo in (1, 6, 0)]
    runs += [made_up_results([2, 4], SIZE, 2, halo=1.5, slowest=2.5)]
    lab("report", made_up_study(Path("s"), runs))

    two, four, eight = rows_of("s/scaling.csv")
    expected = {"seconds": 5, "seconds_min": 4, "seconds_max": 10, "speed_up": 3.2}
    expected |= {"efficiency": 0.8, "efficiency_min": 0.4, "efficiency_max": 1, "halo_seconds": 1}
    assert {name: float(four[name]) for name in expected} == pytest.approx(expected)
    assert (float(two["speed_up"]), float(eight["imbalance"])) == pytest.approx((2, 0.25))

    page = Page(Path("s/report.html"))
    assert "above 75% efficiency is 4, with 80%. On 8 ranks it is 50%." in page.text
    assert "the halo exchange, at 38% of the time" in page.text
    assert "On 2 and 4 ranks the repeats differ by more than 25%" in page.text
    assert "Projection: these figures were not measured" in page.text
    sources = [
        value for _, found in page.tags for key, value in found.items() if key in ("src", "href")
    ]
    assert len(sources) == len(list(Path("s").glob("*.png"))) == 3
    assert all(source.startswith("data:image/png") for source in sources)


@pytest.mark.parametrize(
    ("timing", "cause"),
    [
        ({"compute": 7, "halo": 1}, "slower computing"),
        ({"compute": 4, "halo": 1, "slowest": 7}, "load imbalance"),
        ({"compute": 4, "halo": 3, "slowest": 5}, "the halo exchange"),
    ],
)
def test_waiting_for_a_slow_rank_is_not_blamed_on_the_network(tmp_path, timing, cause):
    runs = [made_up_results([1, 1], SIZE, 8), made_up_results([1, 2], SIZE, **timing)]
    assert re.search(f"loss there is {cause}.*at 38%", findings(analysis_of(tmp_path, runs)))


def test_a_wrong_digest_or_result_is_a_fault(tmp_path):
    runs = [made_up_results([1, 1], SIZE, 8), made_up_results([1, 2], SIZE, 4, digest="f" * 16)]
    strong, weak = (analysis_of(tmp_path / mode, runs, mode=mode) for mode in ("strong", "weak"))
    assert "DISAGREE" in findings(strong)
    assert (strong.curve.exit_code, weak.curve.exit_code) == (3, 0)

    runs[1] = made_up_results([1, 2], SIZE, 4, valid=False)
    curve = analysis_of(tmp_path / "invalid", runs).curve
    assert (curve.exit_code, len(curve.points)) == (3, 1)


@pytest.mark.parametrize(("kernel", "code"), [("own", 3), ("vendor", 0)])
def test_a_vendors_digest_may_depend_on_the_ranks(tmp_path, kernel, code):
    same = {"workload": "sgemm", "input": {"sgemm": {"kernel": kernel}}}
    runs = [made_up_results([1, ranks], SIZE, 8, digest=str(ranks), **same) for ranks in (1, 2)]
    analysis = analysis_of(tmp_path, runs)
    assert analysis.exit_code == code
    assert "runs agree" not in findings(analysis)


def test_shared_gpus_are_pointed_out(tmp_path):
    runs = [made_up_results([1, 1], SIZE, 8), made_up_results([1, 2], SIZE, 8)]
    assert "share" not in findings(analysis_of(tmp_path / "own", runs)).replace("shared hard", "")
    runs[1]["devices"][1]["address"] = "0"
    assert "on 2 ranks had to share GPUs" in findings(analysis_of(tmp_path / "shared", runs))


@pytest.mark.parametrize("mode", ["strong", "weak"])
@pytest.mark.parametrize("seed", range(3))
def test_projection_finds_a_machine_that_follows_its_model(tmp_path, mode, seed):
    draw = random.Random(seed).uniform
    per_cell, launch = draw(1e-12, 1e-10), draw(0, 1e-5)
    link = Link(draw(1e-6, 2e-5), draw(5, 50))

    def run(x, y):
        size = [SIZE[0] * x, SIZE[1] * y] if mode == "weak" else SIZE
        width, height = size[0] // x, size[1] // y
        around = [
            (i, j) for i in (-1, 0, 1) for j in (-1, 0, 1) if (x > 1 or not i) and (y > 1 or not j)
        ]
        peers = {(i % x, j % y) for i, j in around} - {(0, 0)}
        cells = sum((1 if i else width) * (1 if j else height) for i, j in around if i or j)
        halo = link.latency_s * len(peers) + 8e-9 * cells / link.gb_per_s
        return made_up_results(
            [x, y], size, 1000 * (launch + per_cell * width * height), 1000 * halo
        )

    runs = [run(1, 1), run(1, 2), run(2, 2), run(4, 4)]
    runs[-1]["rate"]["value"] *= 0.5  # a surprise, which must not get into the fit
    analysis = analysis_of(tmp_path, runs, Request(4096, 4, link), mode=mode)
    assert analysis.projection.rows[-1].rate == pytest.approx(run(64, 64)["rate"]["value"], 1e-4)
    assert "Fitted on 1, 2 and 4 ranks, the projection for 16" in findings(analysis)
    assert "(+100%)" in analysis.findings()[-1].text
    assert analysis.findings()[-1].level == "warning"


def test_peer_links_cost_one_latency_and_reach_no_further_than_a_node(tmp_path):
    def run(x, y):
        ghosts = (SIZE[0] // x + 2 * (x > 1)) * (SIZE[1] // y + 2 * (y > 1)) - SIZE[0] * SIZE[
            1
        ] // (x * y)
        halo = 1000 * (x * y > 1) * (3e-6 + 8 * ghosts / 200e9)
        return made_up_results([x, y], SIZE, 1 / (x * y), halo, links={"peer": x * y - 1})

    runs = [run(1, 1), run(1, 2), run(2, 2), run(2, 4)]
    projection = analysis_of(tmp_path, runs, Request(16, link=Link(2e-5, 10))).projection
    assert projection.model.peer_latency == pytest.approx(3e-6)
    *measured, beyond = projection.rows
    assert [row.error for row in measured] == pytest.approx([0] * 4, abs=1e-6)
    assert beyond.seconds["halo"] == pytest.approx(8 * 2e-5 + 8 * (1026**2 - 1024**2) / 10e9)


def test_hidden_halo_time_stands_beside_the_exposed(lab):
    run = made_up_results([1, 2], SIZE, 8, halo=0.25)
    run["timers"]["halo_hidden"] = {"min": 1.0, "mean": 1.75, "max": 2.5}
    made_up_study(Path("s"), [run])
    lab("report", "s", "s/ranks-0002/run-1")
    text = Page(Path("out/report/report.html")).text
    assert re.search(r"halo_hidden \(s\).*0\.2500\s*0\.0000\s*1\.7500", text, re.DOTALL)
    assert "0.25 s exposed, and 1.75 s behind the interior" in text


def test_roofline_is_per_rank(lab):
    achieved = {
        "bytes_per_step": 16,
        "flops_per_step": 8,
        "gflop_per_s": 1200,
        "precision": "double",
    }
    runs = [made_up_results([2, 2], SIZE, 4, achieved=achieved)]
    made_up_study(Path("s"), runs)
    Path("s/probe.json").write_text(json.dumps(PROBE))
    lab("report", "s")
    assert Path("s/roofline-1.png").exists()

    (analysis,) = analyse([Path("s")], None, Request())
    double, _, point = charts.roofline(analysis.curve, analysis.probe, 0).axes[0].lines
    assert list(double.get_xydata()[1]) == [8, 8000]
    assert list(point.get_xydata()[0]) == [0.5, 300]

    Path("cpu.json").write_text(json.dumps(PROBE | {"backend": "cpu"}))
    assert "of the cpu build" in lab("report", "s", "--probe", "cpu.json", code=2)
    Path("other.json").write_text(json.dumps(PROBE).replace("a GPU", "an older GPU"))
    assert "is of an older GPU" in lab("report", "s", "--probe", "other.json", code=2)


def test_studies_lie_over_one_another_and_their_text_stays_text(lab):
    hostile = '=1+1 </pre><script>alert("$\\frac{$")</script>'
    for name, label in (("a", hostile), ("b", "_b")):
        run = made_up_results([1, 1], SIZE, 8, build={hostile: hostile})
        made_up_study(Path(name), [run], label=label, input_text=hostile)
    Path("a/probe.json").write_text(json.dumps(PROBE))
    lab("report", "a", "b")

    page = Page(Path("out/report/report.html"))
    assert "script" not in [tag for tag, _ in page.tags]
    assert page.text.count(hostile) >= 4
    assert "There is no roofline" in page.text
    assert [row["study"] for row in rows_of("out/report/scaling.csv")] == [f"'{hostile}", "_b"]
    curves = {
        index: each.curve
        for index, each in enumerate(analyse([Path("a"), Path("b")], None, Request()))
    }
    legend = charts.scaling(curves).axes[1].get_legend()
    assert {text.get_text().strip() for text in legend.texts} == {"ideal", hostile, "_b"}


def test_damaged_files_are_named(lab):
    assert "no study.json" in lab("report", ".", code=2)
    made_up_study(Path("s"), [made_up_results([1, 1], SIZE, 8)])
    Path("s/ranks-0001/run-1/results.json").write_text('{"format_version": 1, "work')
    lab("report", "s", code=1)
    assert "results.json is damaged" in Page(Path("s/report.html")).text
    Path("s/study.json").write_text('{"format_version": 3}')
    assert "has format 3" in lab("report", "s", code=2)


def test_extrap_reads_the_export_and_finds_the_law(lab):
    extrap = reader("extrap")
    counts = (2, 4, 8, 16, 32)
    runs = [made_up_results([1, ranks], SIZE, 3, halo=0.5 * ranks) for ranks in counts * 2]
    lab("report", made_up_study(Path("s"), runs, mode="weak"), "--fit-up-to", 1)
    printed = execute(extrap, "--json", "s/extrap.jsonl", "--print", "all")
    law = re.search(
        r"Callpath: total->loop\n.*?Model: (\S+) \+ (\S+) \* ranks\^\(1\)", printed, re.S
    )
    assert list(map(float, law.groups())) == pytest.approx([3, 0.5])
