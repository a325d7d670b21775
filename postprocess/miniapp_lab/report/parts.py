"""What the pages of studies, runs, probes, comparisons and acceptance tests share."""

import json
from collections import Counter
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element

from ..analyse.findings import Finding
from ..read.results import Results
from ..words import counted
from .markup import page, picture, table, tag

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PAGE, FINDINGS = "report.html", "findings.json"


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def shape(lengths: list[int]) -> str:
    return " × ".join(map(str, lengths))


def figure_of(figure: "Figure", path: Path, caption: str) -> Element:
    figure.savefig(path)
    return picture(path, caption)


def finding_list(findings: Iterable[Finding]) -> Element:
    return tag("ul", *(tag("li", f.text, class_=f.level) for f in findings), class_="findings")


def write_page(folder: Path, title: str, findings: list[Finding], body: list[Element]) -> None:
    top = [tag("h1", title), tag("p", f"Written on {date.today()}", class_="aside")]
    (folder / PAGE).write_text(page(title, *top, tag("h2", "Findings"), *body), encoding="utf-8")
    listed = [finding.as_json() for finding in findings]
    (folder / FINDINGS).write_text(json.dumps(listed, indent=2) + "\n")


def machine_rows(run: Results, heading: str) -> list[tuple[str, str]]:
    devices = Counter(device["name"] for device in run.devices)
    used = "; ".join(f"{counted(count, 'rank')} on {name}" for name, count in devices.items())
    if run.backend == "cpu":
        used += f", with {counted(run.devices[0]['threads'], 'thread')} each"
    hosts = list(dict.fromkeys(device["host"] for device in run.devices))
    rows = [
        (heading, used),
        ("Nodes", f"{len(hosts)}: {', '.join(hosts[:16])}{', …' * (len(hosts) > 16)}"),
        ("Halo transport", run.carried_by),
        ("Workload", f"{run.workload}, {run.steps} steps, on the {run.backend} back end"),
        ("Build", "; ".join(f"{key.replace('_', ' ')} {text}" for key, text in run.build.items())),
    ]
    if run.job:
        job = run.job["slurm_job_id"]
        rows.append(("Started", run.job["started"] + f", in Slurm job {job}" * bool(job)))
    return rows


def input_that_ran(run: Results) -> Element:
    def shown(value: object) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        return " ".join(map(shown, value)) if isinstance(value, list) else str(value)

    resolved = [
        (f"[{section}]", "; ".join(f"{k} = {shown(v)}" for k, v in keys.items() if v is not None))
        for section, keys in run.input.items()
    ]
    return table([], resolved, "words")
