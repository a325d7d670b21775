"""What a probe says of the devices and links. miniapp has marked the outliers."""

from collections import Counter
from collections.abc import Iterator
from statistics import median_high

from ..read.results import Json, Link, Pair, Probe
from ..words import counted, duration
from .findings import Finding, place_of

FIGURES = {
    "copy_gb_per_s": "copy (GB/s)",
    "fp64_gflop_per_s": "FP64 (GFlop/s)",
    "fp32_gflop_per_s": "FP32 (GFlop/s)",
    "host_to_device_gb_per_s": "copy to it (GB/s)",
    "device_to_host_gb_per_s": "copy from it (GB/s)",
}


def link_text(link: Link) -> str:
    return f"{duration(link.latency_s)} and {link.gb_per_s:.3g} GB/s"


def _slow_devices(probe: Probe) -> Iterator[Finding]:
    for rank, fields in enumerate(probe.ranks):
        short = {
            name: 1 - fields[name] / median_high(other[name] for other in probe.ranks)
            for name in FIGURES
            if name in fields.get("outliers", [])
        }
        if short:
            place = place_of(probe.ranks, rank)
            each = ", ".join(
                f"{FIGURES[name].partition(' (')[0]} by {by:.0%}" for name, by in short.items()
            )
            text = f"{place.title} falls short of the median: {each}. Look for other work on it, "
            text += "and at its binding."
            facts = place._asdict() | {"shortfall": max(short.values())}
            yield Finding("warning", text, "slow-rank", facts)


def _shortfall(pair: Pair) -> float:
    link, usual = pair.link, pair.usual
    return 1 - min(link.gb_per_s / usual.gb_per_s, usual.latency_s / link.latency_s)


def _slow_links(probe: Probe, name: str, pairs: list[Pair]) -> Iterator[Finding]:
    """Where most links of a rank are slow, the fault is at that end."""
    slow = [pair for pair in pairs if pair.slow]
    of_rank = Counter((rank, pair.reach) for pair in pairs for rank in pair.ranks)
    while slow:
        counts = Counter((rank, pair.reach) for pair in slow for rank in pair.ranks)
        (rank, reach), count = counts.most_common(1)[0]
        common = count > 1 and 2 * count > of_rank[rank, reach]
        group = [p for p in slow if rank in p.ranks and p.reach == reach] if common else slow[:1]
        slow = [pair for pair in slow if pair not in group]
        worst = max(group, key=_shortfall)
        ends = [place_of(probe.ranks, end) for end in worst.ranks]
        facts: Json = {"transport": name, "ranks": worst.ranks, "hosts": [end.host for end in ends]}
        facts["shortfall"] = _shortfall(worst)
        text = f"The {name} link between {ends[0]} and {ends[1]} is slow"
        if common:
            place = place_of(probe.ranks, rank)
            text = f"{place.title} has {counted(count, f'slow {name} link')}, of its "
            text += f"{of_rank[rank, reach]}. The worst is between ranks {ends[0].rank} and "
            text += str(ends[1].rank)
            facts |= place._asdict()
        text += f": {link_text(worst.link)}, where its class has {link_text(worst.usual)}. "
        text += "Probe again, and if it stays, look at the binding, the topology and the cabling."
        yield Finding("warning", text, "slow-link", facts)


def probe_findings(probe: Probe, preface: str = "") -> list[Finding]:
    found = list(_slow_devices(probe))
    for name, transport in probe.transports.items():
        found += _slow_links(probe, name, transport.pairs)
    if not probe.transports:
        for rank, fields in enumerate(probe.ranks):
            if names := [name for name in fields.get("outliers", []) if "." in name]:
                ends = [rank, (rank + 1) % len(probe.ranks)]
                text = f"The link from {place_of(probe.ranks, rank)} to the next is slow in "
                text += f"{', '.join(names)}."
                found.append(Finding("warning", text, "slow-link", {"ranks": ends}))
    return [each._replace(text=preface + each.text) for each in found]


def probe_verdict(probe: Probe) -> list[Finding]:
    """Also what there is to say if nothing is slow."""
    ranks, found = len(probe.ranks), probe_findings(probe)
    if ranks < 3:
        what = "One rank has nothing" if ranks == 1 else "Two ranks have one link, and nothing"
        return [*found, Finding("plain", f"{what} to hold it against.", "unclear")]
    return found or [Finding("good", "No device or link falls short of its like.", "none")]
