"""A report's numbers for other programs: CSV, and the JSON Lines that Extra-P reads."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path

from ..analyse.analysis import Analysis
from ..analyse.projection import Projection
from ..analyse.scaling import PHASES, Curve, Range
from ..spreadsheet import guarded
from . import proposal

Row = dict[str, object]


def _write_csv(path: Path, rows: list[Row]) -> None:
    def as_text(value: object) -> object:
        return guarded(value) if isinstance(value, str) else value

    if not rows:
        return
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows({name: as_text(value) for name, value in row.items()} for row in rows)


def _columns(name: str, values: Range) -> Row:
    return {name: values.median, f"{name}_min": values.min, f"{name}_max": values.max}


def _point_rows(curve: Curve) -> Iterator[Row]:
    for point in curve.points:
        yield {
            "study": curve.label,
            "mode": curve.study.mode,
            "ranks": point.ranks,
            "runs": len(point.runs),
            **_columns("seconds", point.seconds),
            **_columns("rate", point.rate),
            "unit": curve.example.unit,
            **_columns("speed_up", curve.speed_up(point)),
            **_columns("efficiency", curve.efficiency(point)),
            **_columns("imbalance", point.imbalance),
            **{f"{name}_seconds": point.phase(name) for name in (*PHASES, "setup", "io")},
        }


def _run_rows(curve: Curve) -> Iterator[Row]:
    for run in curve.runs:
        row: Row = {"study": curve.label, "run": run.name, "ranks": run.ranks, "state": run.state}
        for name in ("seconds", "rate", "unit", "digest"):
            row[name] = getattr(run.results, name, None)
        yield {**row, "cause": run.cause}


def _projection_rows(label: str, projection: Projection | str) -> Iterator[Row]:
    if isinstance(projection, str):
        return
    for row in projection.rows:
        yield {
            "study": label,
            "ranks": row.ranks,
            "in_fit": row.ranks in projection.fitted_on,
            "projected_rate": row.rate,
            "projected_efficiency": row.efficiency,
            "measured_rate": row.measured_rate,
            "error": row.error,
            "messages_per_step": row.traffic.messages,
            "bytes_per_step": row.traffic.bytes,
            **{f"{name}_seconds_per_step": value for name, value in row.seconds.items()},
        }


def _extrap_lines(curve: Curve) -> Iterator[str]:
    paths = {"total": "total", "setup": "total->setup", "io": "total->io", "loop": "total->loop"}
    paths |= {name: f"total->loop->{name}" for name in PHASES}
    for point in curve.points:
        for run in point.runs:
            for timer, path in paths.items():
                line = {"params": {"ranks": point.ranks}, "callpath": path, "metric": "time"}
                yield json.dumps({**line, "value": run.timers[timer].mean}) + "\n"


def export(analyses: list[Analysis], folder: Path) -> None:
    curves = [analysis.curve for analysis in analyses]
    _write_csv(folder / "scaling.csv", [row for curve in curves for row in _point_rows(curve)])
    _write_csv(folder / "runs.csv", [row for curve in curves for row in _run_rows(curve)])
    _write_csv(
        folder / "projection.csv",
        [row for each in analyses for row in _projection_rows(each.curve.label, each.projection)],
    )
    measured = [curve for curve in curves if curve.points]
    _write_csv(
        folder / "proposal.csv",
        [{"study": c.label, **cost._asdict()} for c in measured for cost in proposal.costs(c)],
    )
    if measured:
        (folder / "proposal.tex").write_text("\n".join(map(proposal.latex, measured)), "utf-8")
    for number, curve in enumerate(curves, 1):
        name = "extrap.jsonl" if len(curves) == 1 else f"extrap-{number}.jsonl"
        if curve.points:
            (folder / name).write_text("".join(_extrap_lines(curve)))
