"""The page of an acceptance test."""

from collections import Counter
from pathlib import Path
from xml.etree.ElementTree import Element

from ..analyse.acceptance import slowing
from ..analyse.findings import Finding, exit_code_of
from ..run.trial import Launch, Trial
from ..words import amount, counted, duration
from . import rank_charts
from .markup import table, tag
from .parts import figure_of, finding_list, machine_rows, number, shape, write_page
from .ranks import SENSORS, probe_section, sensor_cells


def _devices(launch: Launch) -> list[Element]:
    first = next(iter(launch.runs.values()))
    ((usual, _),) = Counter(run.digest for run in launch.runs.values()).most_common(1)
    sensed = any(run.records[0].sensors for run in launch.runs.values())
    steady = all(slowing(run) is not None for run in launch.runs.values())
    rows: list[list[Element | str]] = [
        [
            *(str(rank), run.devices[0]["host"], run.devices[0]["address"], number(run.rate)),
            *[f"{round(100 * (slowing(run) or 0))}%"] * steady,
            run.digest if run.valid and run.digest == usual else tag("mark", run.digest),
            *sensor_cells(run.records[0].sensors) * sensed,
        ]
        for rank, run in launch.runs.items()
    ]
    head = ["Rank", "Host", "Device", first.unit, *["Slowed by"] * steady, "Digest"]
    title = f"{launch.case}: size {shape(first.size)}, {amount(first.device_bytes)}, "
    return [
        tag("h3", f"{title}{counted(first.steps, 'step')}"),
        table(head + SENSORS * sensed, rows, "numbers"),
    ]


def _together(launches: list[Launch]) -> list[Element]:
    rows = [
        [
            launch.case,
            run.carried_by,
            duration(run.seconds),
            f"{number(run.rate)} {run.unit}",
            run.digest,
        ]
        for launch in launches
        if launch.stage == "together"
        for run in launch.runs.values()
    ]
    head = ["Case", "Transport", "Time", "Rate", "Digest"]
    return [tag("h2", "All together"), table(head, rows, "numbers")] if rows else []


def write_acceptance(trial: Trial, findings: list[Finding], runs: Path, folder: Path) -> None:
    latest = {each.case: each for each in trial.launches if each.stage != "together" and each.runs}
    body = [finding_list(findings)]
    if latest:
        marked = {finding.facts["rank"] for finding in findings if "rank" in finding.facts}
        figure = rank_charts.burn_in({name: each.runs for name, each in latest.items()}, marked)
        caption = (
            "Every device does the same work at the same time, so the lines should lie together."
        )
        body += [tag("h2", "Each device alone"), figure_of(figure, folder / "alone.png", caption)]
    body += [part for launch in latest.values() for part in _devices(launch)]
    body += _together(trial.launches)
    if trial.probe:
        body += [tag("h2", "The probe"), *probe_section(trial.probe, 0, folder)]
    made = [run for launch in trial.launches for run in launch.runs.values()]
    rows = (
        [row for row in machine_rows(made[-1], "Devices") if row[0] != "Workload"] if made else []
    )
    body += [
        tag("h2", "Machine and build"),
        table([], [*rows, ("Runs and logs", str(runs))], "words"),
    ]
    verdict = "NOT accepted" if exit_code_of(findings) else "accepted"
    write_page(folder, f"miniapp acceptance test: {verdict}", findings, body)
