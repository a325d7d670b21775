"""Runs of a simulated machine, step by step, recorded as miniapp records its own."""

import json
import random
from statistics import fmean

from .made_up import made_up_results

STEPS, SPELLS = 1000, 20


def simulated(ranks=4, seed=0, work=None, slowness=None, exchange=1e-5, size=4000, stalls=0.0):
    """A step takes 1 ms for an even share. Then a rank waits for the others' messages.

    With `stalls`, a rank loses 5 ms in that share of its steps.
    """
    draw = random.Random(seed)
    work = [(work or {}).get(rank, 1) for rank in range(ranks)]
    work = [each / sum(work) for each in work]
    pace = [1e-3 * ranks * work[rank] * (slowness or {}).get(rank, 1) for rank in range(ranks)]
    steps = [
        [each * draw.uniform(0.98, 1.02) + 5e-3 * (draw.random() < stalls) for each in pace]
        for _ in range(STEPS)
    ]
    clocks, waits, ends = [0.0] * ranks, [[] for _ in work], [0.0]
    for step in steps:
        sent = [clock + seconds for clock, seconds in zip(clocks, step, strict=True)]
        for rank in range(ranks):
            arrivals = [time + exchange for other, time in enumerate(sent) if other != rank]
            clocks[rank] = max([sent[rank], *arrivals])
            waits[rank].append(clocks[rank] - sent[rank])
        ends.append(max(clocks))
    loop = ends[-1]
    results = made_up_results([1, ranks], [4096, 4096], loop)
    timers = [dict.fromkeys(results["timers"], 0.0) for _ in waits]
    for each, waited in zip(timers, waits, strict=True):
        each.update(compute=loop - sum(waited), halo=sum(waited), loop=loop, total=loop)
    for name, spread in results["timers"].items():
        values = [each[name] for each in timers]
        spread.update(min=min(values), mean=fmean(values), max=max(values))
    for rank, device in enumerate(results["devices"]):
        device["host"] = f"node{rank // 2}"
    length = STEPS // SPELLS
    return results | {
        "job": {"started": "", "command": [], "slurm_job_id": None, "cpus": ["0"] * ranks},
        "rank_timers": timers,
        "rank_work": work,
        "rank_exchanges": [
            {"count": STEPS, "sent_bytes": STEPS * size, "median_seconds": sorted(each)[STEPS // 2]}
            for each in waits
        ],
        "rank_write_seconds": [0] * ranks,
        "rank_sensors": [None] * ranks,
        "spells": [
            {
                "steps": length,
                "seconds": ends[first + length] - ends[first],
                "compute": list(map(sum, zip(*steps[first : first + length], strict=True))),
            }
            for first in range(0, STEPS, length)
        ],
    }


def sensors(megahertz=1900, **throttled):
    shares = dict.fromkeys(("power", "heat", "hardware"), 0) | throttled
    return {"joules": 500, "megahertz": megahertz, "most_celsius": 70, "throttled": shares}


def saved(folder, results):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "results.json").write_text(json.dumps(results))
    return folder
