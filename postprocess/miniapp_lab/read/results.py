"""What miniapp writes as JSON: results.json and probe.json."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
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

    bytes_per_step: float
    flops_per_byte: float
    gflop_per_s: float
    precision: str


@dataclass(frozen=True)
class Sensors:
    joules: float | None
    megahertz: float | None
    most_celsius: float | None
    throttled: dict[str, float]  # by cause, the share of the readings


@dataclass(frozen=True)
class RankRecord:
    timers: dict[str, float]
    work: float
    exchanges: int
    sent_bytes: int
    median_seconds: float
    write_seconds: float
    sensors: Sensors | None


@dataclass(frozen=True)
class Spell:
    steps: int
    seconds: float
    compute: list[float]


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

    # Older results leave these empty.
    records: list[RankRecord]
    spells: list[Spell]
    links: dict[str, int]
    overlapped: bool
    writes: Json
    job: Json
    joules: float | None
    explanation: str

    counts_io: bool = False

    @property
    def seconds(self) -> float:
        """In the time loop, on the slowest rank."""
        return self.timers["loop"].max + self.counts_io * self.timers["io"].max

    def with_io(self) -> "Results":
        """Its time and rate include the writing that held up the steps."""
        longer = replace(self, counts_io=True)
        return replace(longer, rate=self.work / longer.seconds)

    @property
    def nodes(self) -> int:
        return len({device["host"] for device in self.devices})

    @property
    def carried_by(self) -> str:
        kinds = [kind for kind, count in self.links.items() if count and kind != "local"]
        text = " and ".join(kinds).replace("mpi", f"mpi ({self.transport})")
        return text or ("none" if self.links else f"mpi ({self.transport})")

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
    return Achieved(fields["bytes_per_step"], intensity, fields["gflop_per_s"], fields["precision"])


def _hashes(files: Json | None) -> dict[str, str] | None:
    return None if files is None else {key: file["hash"] for key, file in files.items()}


def _sensors(fields: Json | None) -> Sensors | None:
    if not fields:
        return None
    throttled = {
        cause: float(fields["throttled"][cause] or 0) for cause in ("power", "heat", "hardware")
    }
    return Sensors(fields["joules"], fields["megahertz"], fields["most_celsius"], throttled)


def _records(fields: Json) -> list[RankRecord]:
    return [
        RankRecord(
            {name: float(fields["rank_timers"][rank][name]) for name in fields["timers"]},
            float(fields["rank_work"][rank] or 0),
            int(fields["rank_exchanges"][rank]["count"]),
            int(fields["rank_exchanges"][rank]["sent_bytes"]),
            float(fields["rank_exchanges"][rank]["median_seconds"]),
            float(fields["rank_write_seconds"][rank]),
            _sensors(fields["rank_sensors"][rank]),
        )
        for rank in range(fields["ranks"] if "rank_write_seconds" in fields else 0)
    ]


def _spells(fields: Json) -> list[Spell]:
    ranks = range(fields["ranks"])
    return [
        Spell(each["steps"], float(each["seconds"]), [float(each["compute"][r]) for r in ranks])
        for each in fields.get("spells", [])
        if each["steps"] > 0
    ]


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
        records=_records(fields),
        spells=_spells(fields),
        links=fields.get("links", {}),
        overlapped=fields.get("overlapped", True),
        writes=fields.get("writes", {}),
        job=fields.get("job", {}),
        joules=(fields.get("energy") or {}).get("joules"),
        explanation=fields.get("explanation", ""),
    )


def read_results(path: Path) -> Results:
    return read_json(path, _results)


@dataclass(frozen=True)
class Link:
    latency_s: float
    gb_per_s: float


@dataclass(frozen=True)
class Pair:
    ranks: list[int]
    reach: str  # its class: within_node or between_nodes
    link: Link
    usual: Link  # of its class
    slow: bool


@dataclass(frozen=True)
class Transport:
    pairs: list[Pair]
    within_node: Link | None
    between_nodes: Link | None
    together: list[float]
    global_sum_s: float


def _link(fields: Json) -> Link:
    return Link(float(fields["latency_s"]), float(fields["gb_per_s"]))


def _transport(fields: Json) -> Transport:
    pairs = [
        Pair(p["ranks"], p["class"], _link(p), _link(fields[p["class"]]), bool(p["outliers"]))
        for p in fields["pairs"]
    ]
    near, far = (fields[name] and _link(fields[name]) for name in ("within_node", "between_nodes"))
    return Transport(pairs, near, far, fields["together_gb_per_s"], fields["global_sum_s"])


@dataclass(frozen=True)
class Probe:
    """The ceilings of one rank: medians over the ranks that were probed."""

    backend: str
    device: str
    copy_gb_per_s: float
    gflop_per_s: dict[str, float]
    links: dict[str, Link]  # of MPI, round the ring
    ranks: list[Json]
    transports: dict[str, Transport]  # none in an older probe

    def link(self, transport: str) -> Link | None:
        """Of MPI, and between nodes if the probe had several."""
        if (found := self.transports.get("mpi")) and found.between_nodes:
            return found.between_nodes
        return self.links.get("gpu_aware" if transport == "gpu-aware" else "staged")

    def link_of(self, run: Results) -> Link | None:
        """The slowest kind that the run used."""
        kind = next((kind for kind in ("mpi", "ccl", "peer") if run.links.get(kind)), "mpi")
        if found := self.transports.get(kind):
            return found.between_nodes if run.nodes > 1 else found.within_node
        return self.link(run.transport) if kind == "mpi" else None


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
        ranks=ranks,
        transports={name: _transport(each) for name, each in fields.get("transports", {}).items()},
    )


def read_probe(path: Path) -> Probe:
    return read_json(path, _probe)
