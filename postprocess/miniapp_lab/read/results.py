"""What miniapp writes as JSON: results.json and probe.json."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any, TypeVar

from ..errors import Refusal
from .files import JSON, read_bytes

Json = dict[str, Any]
T = TypeVar("T")


def read_json(path: Path, parse: Callable[[Json], T], newest: int = 1) -> T:
    try:
        fields = json.loads(read_bytes(path, JSON))
        if fields["format_version"] not in range(1, newest + 1):
            raise Refusal(f"{path} has format {fields['format_version']}. Update miniapp-lab.")
        return parse(fields)
    except KeyError as error:
        raise Refusal(f"{path} lacks the field {error}. Is it the right file?") from error
    except (ValueError, TypeError, AttributeError, IndexError, RecursionError) as error:
        raise Refusal(f"{path} is damaged: {error}.") from error


@dataclass(frozen=True)
class Spread:
    min: float
    mean: float
    max: float


@dataclass(frozen=True)
class Achieved:
    """Over all ranks."""

    flops_per_byte: float
    gflop_per_s: float
    precision: str


@dataclass(frozen=True)
class Results:
    workload: str
    backend: str
    transport: str
    ranks: int
    decomposition: list[int]
    size: list[int]
    steps: int
    last_step: int
    valid: bool
    finished: bool
    digest: str
    rate: float
    unit: str
    timers: dict[str, Spread]
    observables: dict[str, float | None]
    failed_checks: list[str]
    input: dict[str, Json]
    files: dict[str, str] | None  # the hash of what each key names; older results have none
    build: dict[str, str]
    devices: list[Json]
    device_bytes: int
    achieved: Achieved | None

    @property
    def seconds(self) -> float:
        """In the time loop, on the slowest rank."""
        return self.timers["loop"].max

    @property
    def work(self) -> float:
        """Of the whole run, in the unit of the rate times seconds."""
        return self.rate * self.seconds

    @property
    def imbalance(self) -> float:
        return self.timers["compute"].max / self.timers["compute"].mean - 1


def _achieved(fields: Json | None) -> Achieved | None:
    if not fields or not fields["bytes_per_step"] or not fields["flops_per_step"]:
        return None
    intensity = fields["flops_per_step"] / fields["bytes_per_step"]
    return Achieved(intensity, fields["gflop_per_s"], fields["precision"])


def _hashes(files: Json | None) -> dict[str, str] | None:
    return None if files is None else {key: file["hash"] for key, file in files.items()}


def _results(fields: Json) -> Results:
    kept = "workload backend transport ranks decomposition size valid finished digest"
    kept += " observables input build devices"
    return Results(
        **{name: fields[name] for name in kept.split()},
        steps=fields["step"] - fields["first_step"],
        last_step=fields["step"],
        files=_hashes(fields.get("files")),
        rate=float(fields["rate"]["value"]),
        unit=fields["rate"]["unit"],
        timers={
            name: Spread(t["min"], t["mean"], t["max"]) for name, t in fields["timers"].items()
        },
        failed_checks=[name for name, check in fields["checks"].items() if not check["passed"]],
        device_bytes=fields["memory"]["peak_device_bytes"],
        achieved=_achieved(fields.get("achieved")),
    )


def read_results(path: Path) -> Results:
    return read_json(path, _results)


@dataclass(frozen=True)
class Link:
    latency_s: float
    gb_per_s: float


@dataclass(frozen=True)
class Probe:
    """The ceilings of one rank: medians over the ranks that were probed."""

    backend: str
    device: str
    copy_gb_per_s: float
    gflop_per_s: dict[str, float]
    links: dict[str, Link]

    def link(self, transport: str) -> Link | None:
        return self.links.get("gpu_aware" if transport == "gpu-aware" else "staged")


def _probe(fields: Json) -> Probe:
    ranks = fields["ranks"]

    def middle(rows: list[Json], name: str) -> float:
        return median(float(row[name]) for row in rows)

    links = {}
    for kind in ("staged", "gpu_aware"):
        if rows := [rank["links"][kind] for rank in ranks if (rank["links"] or {}).get(kind)]:
            links[kind] = Link(middle(rows, "latency_s"), middle(rows, "gb_per_s"))
    return Probe(
        backend=fields["backend"],
        copy_gb_per_s=middle(ranks, "copy_gb_per_s"),
        gflop_per_s={
            "double": middle(ranks, "fp64_gflop_per_s"),
            "single": middle(ranks, "fp32_gflop_per_s"),
        },
        device=ranks[0]["device"],
        links=links,
    )


def read_probe(path: Path) -> Probe:
    return read_json(path, _probe)
