"""Why a run was slow: which rank, and for what cause. docs/diagnosis.md gives the rules."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import compress
from statistics import fmean, median_high, median_low

from ..read.results import Json, Link, Probe, Results, Sensors
from ..words import amount, counted, duration
from .efficiency import Split, split_of
from .findings import Finding, place_of

SHORT_RUN_SECONDS = 0.1
TELLING = 0.1  # a share of the time, or a difference between ranks
LIKE_WORK = 4 / 3
MOSTLY = 0.75
PARTICLES = ("md", "sph")
THROTTLES = {
    "power": "at its power limit, while others ran faster. Compare their limits.",
    "heat": "because it was too hot. Look at its cooling.",
    "hardware": "on a signal of the hardware. Look at its power supply and cooling.",
}

# With no probe: a message this short is all latency on any link, and one this long on none.
SHORT_BYTES, LONG_BYTES = 2**14, 2**20


def _wrong_answer(run: Results) -> Finding:
    text = f"The run failed its check of {', '.join(run.failed_checks)}. {run.explanation}"
    named = re.search(r"\brank (\d+)", run.explanation)
    facts = place_of(run.devices, int(named[1]))._asdict() if named else {}
    return Finding("fault", text.strip(), "wrong-answer", facts)


def _shared_hardware(run: Results, rank: int) -> str:
    place = place_of(run.devices, rank)
    for other in range(run.ranks):
        there = place_of(run.devices, other)
        same = there.address == place.address and run.backend != "cpu"
        if other != rank and there.host == place.host and same:
            return f"It shares its GPU with rank {other}: give each rank its own."
    return (
        f"Look for other work on its device or on its CPUs ({run.job['cpus'][rank]}), and test the "
        "node with miniapp-lab accept."
    )


def _mostly(run: Results, in_each_spell: list[bool]) -> bool:
    seconds = [spell.seconds for spell in run.spells]
    return sum(compress(seconds, in_each_spell)) >= MOSTLY * sum(seconds)


def _slow_ranks(run: Results) -> Iterator[Finding]:
    """Those that take longer than others with about as much work, and do so throughout."""
    work = [record.work for record in run.records]
    compute = [record.timers["compute"] for record in run.records]
    least = (2.5 if run.workload in PARTICLES else 1.5) * TELLING

    def excess(rank: int, like: list[int], seconds: list[float]) -> float:
        usual = median_low(seconds[other] / work[other] for other in like)
        return seconds[rank] / work[rank] / usual - 1 if usual > 0 else 0

    long = (1 + TELLING) * median_low(compute)
    for rank in (rank for rank in range(run.ranks) if work[rank] and compute[rank] > long):
        like = [r for r in range(run.ranks) if 1 / LIKE_WORK < work[r] / work[rank] < LIKE_WORK]
        if (more := excess(rank, like, compute)) < least:
            continue
        if not _mostly(run, [excess(rank, like, s.compute) > least / 2 for s in run.spells]):
            continue
        place = place_of(run.devices, rank)
        text = f"{place.title} is slow: it takes {more:.0%} longer than others for the same work, "
        text += f"throughout the run. {_shared_hardware(run, rank)}"
        if run.workload in PARTICLES:
            text += " Work is counted in particles, so a denser part of the domain looks the same."
        yield Finding("warning", text, "slow-rank", place._asdict())


def _imbalance(run: Results, split: Split) -> Iterator[Finding]:
    rank = max(range(run.ranks), key=lambda rank: run.records[rank].work)
    more = run.records[rank].work * run.ranks - 1
    longer = run.records[rank].timers["compute"] / split.mean_compute - 1
    if more < TELLING or longer < TELLING / 2:
        return
    remedy = "Choose a size or a parallel.decomposition that the ranks divide evenly."
    if run.workload in PARTICLES:
        remedy = (
            "Cuts lie between layers of cells: try another parallel.decomposition, or fewer ranks."
        )
        if run.input[run.workload].get("balance") in (False, "no"):
            remedy = f"Set {run.workload}.balance=yes."
    place = place_of(run.devices, rank)
    text = f"The work is uneven: {place} has {more:.0%} more than the mean, and computes "
    text += f"{longer:.0%} longer. {remedy}"
    yield Finding("warning", text, "imbalance", place._asdict())


def _against_latency(run: Results) -> str:
    if run.workload == "pipeline":
        return "raise pipeline.rows_per_message"
    has_parts = any(section.startswith(("region.", "face.")) for section in run.input)
    if run.workload == "heat" and not has_parts and "iterations" not in run.observables:
        return "raise heat.steps_per_pass"
    return "try another parallel.transport"


def _transfer(run: Results, split: Split, link: Link | None) -> Iterator[Finding]:
    if split.exchanges < TELLING * split.loop:
        return
    seconds = split.exchanges / split.busiest.exchanges
    size = split.busiest.sent_bytes / split.busiest.exchanges
    text = f"Exchanges take {split.exchanges / split.loop:.0%} of the time: a usual one takes "
    text += f"{duration(seconds)}, for {amount(size)}. "
    on_wire = 1e-9 * size / link.gb_per_s if link else 0
    if link and seconds > 4 * (link.latency_s + on_wire):
        text += (
            f"By the probe it should take {duration(link.latency_s + on_wire)}, so some link is "
        )
        text += "slow or crowded. A run cannot tell which: see miniapp --probe on the same nodes."
        yield Finding("warning", text, "slow-link")
    elif on_wire < link.latency_s if link else size <= SHORT_BYTES:
        text += f"That is latency. Give each rank more work, or {_against_latency(run)}."
        if not link:
            text += " miniapp --probe shows whether one link is to blame."
        yield Finding("warning", text, "latency")
    elif link or size >= LONG_BYTES:
        text += "That is bandwidth. Give each rank a larger or rounder box, or try another "
        text += "parallel.transport" + ("." if run.overlapped else ", or parallel.overlap=yes.")
        yield Finding("warning", text, "bandwidth")
    else:
        text += "This run cannot tell latency from bandwidth: give the report a --probe."
        yield Finding("warning", text, "unclear")


def _stumbles(run: Results) -> float:
    """The seconds by which spells were far slower than those around them."""
    pace = [spell.seconds / spell.steps for spell in run.spells]
    usual = [median_high(pace[max(index - 3, 0) : index + 4]) for index in range(len(pace))]
    return sum(
        spell.seconds - spell.steps * around
        for spell, around in zip(run.spells, usual, strict=True)
        if spell.seconds > 1.5 * spell.steps * around
    )


def _is_ever_behind(run: Results, rank: int) -> bool:
    return _mostly(
        run, [s.compute[rank] > (1 + TELLING / 2) * fmean(s.compute) for s in run.spells]
    )


def _noise(run: Results, split: Split, explained: bool) -> Iterator[Finding]:
    """`explained` says whether a slow or a busy rank accounts for uneven compute times."""
    uneven = 0 if explained else split.compute - split.mean_compute
    if uneven >= TELLING * split.loop and _is_ever_behind(run, run.records.index(split.busiest)):
        place = place_of(run.devices, run.records.index(split.busiest))
        text = f"{place.title} computes {uneven / split.mean_compute:.0%} longer than the mean. "
        text += (
            "This run cannot tell whether it is slower or has harder work: miniapp-lab accept can."
        )
        yield Finding("warning", text, "unclear", place._asdict())
        uneven = 0
    if run.workload == "pipeline" and split.waiting >= TELLING * split.loop:
        text = (
            f"Ranks wait {split.waiting / split.loop:.0%} of the time for the wavefront to reach "
        )
        yield Finding("plain", text + "them. Lower pipeline.rows_per_message.", "serialisation")
    elif (lost := max(split.waiting + uneven, _stumbles(run))) >= TELLING * split.loop:
        text = f"{lost / split.loop:.0%} of the time goes to delays that come and go, and not to a "
        text += "link or to one rank throughout. That is noise: bind the ranks to cores, and use "
        text += "nodes that nothing else runs on."
        if run.workload in PARTICLES:
            text += (
                " Work that shifts between ranks looks the same; output.trace=yes would show it."
            )
        yield Finding("warning", text, "noise")


def _io(run: Results) -> Iterator[Finding]:
    seconds = run.timers["io"].max
    share = seconds / (seconds + run.timers["loop"].max)
    if share < TELLING or seconds < 2 * SHORT_RUN_SECONDS:
        return
    text, facts = f"Writing held up the steps for {duration(seconds)}, {share:.0%} of the time", {}
    if not run.writes.get("count"):
        yield Finding("warning", f"{text}. Raise output.report_every, or use a faster disk.", "io")
        return
    text += f", for {amount(run.writes['bytes'])} in {counted(run.writes['count'], 'write')}. "
    each = [record.write_seconds for record in run.records]
    if each and max(each) > max(3 * median_low(each), seconds / 2):
        place = place_of(run.devices, each.index(max(each)))
        text += f"{place.title} took {duration(max(each))} over its part, and others "
        text += f"{duration(median_low(each))}: look at its way to the disk. "
        facts = place._asdict()
    yield Finding("warning", text + "Write less often, or to a faster disk.", "io", facts)


def throttled(devices: list[Json], sensors: list[Sensors | None]) -> Iterator[Finding]:
    """A busy GPU may well be at its power limit, so that counts only if others run faster."""
    clocks = [each.megahertz for each in sensors if each and each.megahertz]
    for rank, each in enumerate(sensors):
        if not each:
            continue
        lags = bool(each.megahertz and each.megahertz < (1 - TELLING) * median_high(clocks))
        shares = {
            k: v for k, v in each.throttled.items() if v >= TELLING and (lags or k != "power")
        }
        if shares:
            cause, place = max(shares, key=shares.__getitem__), place_of(devices, rank)
            text = f"{place.title} held its clock down {shares[cause]:.0%} of the time, "
            yield Finding("warning", text + THROTTLES[cause], "throttled", place._asdict())


def _findings(run: Results, probe: Probe | None) -> list[Finding]:
    if not run.valid:
        return [_wrong_answer(run)]
    found = [*_io(run), *throttled(run.devices, [record.sensors for record in run.records])]
    if run.timers["loop"].max < SHORT_RUN_SECONDS:
        text = f"The loop took under {SHORT_RUN_SECONDS} s, which is too short to diagnose."
        return [*found, Finding("plain", text, "unclear")]
    if not (split := split_of(run)):
        text = "These results do not record each rank, so they cannot tell a slow device from "
        return [*found, Finding("plain", text + "uneven work or noise.", "unclear")]
    uneven = [*_slow_ranks(run), *_imbalance(run, split)]
    link = probe.link_of(run) if probe else None
    return [*uneven, *_transfer(run, split, link), *_noise(run, split, bool(uneven)), *found]


def diagnose(repeats: list[Results], probe: Probe | None) -> list[Finding]:
    """What holds for most repeats of one run. A rank that is slow in few of them is noise."""

    def key(finding: Finding) -> tuple[str, object]:
        return finding.kind, finding.facts.get("rank")

    each = [_findings(run, probe) for run in repeats]
    votes = Counter(key(finding) for found in each for finding in found)
    examples = {key(finding): finding for found in each for finding in found}
    if held := [examples[name] for name in examples if 2 * votes[name] > len(repeats)]:
        return held
    if examples:
        kinds = ", ".join(sorted({finding.kind for finding in examples.values()}))
        text = f"No cause ({kinds}) holds for most of the repeats, so they cannot tell. Make more."
        return [Finding("plain", text, "unclear")]
    return [Finding("good", "No rank, link or disk costs a tenth of the time.", "none")]
