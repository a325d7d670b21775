"""Studies whose timings are known, because they are made up."""

import json

from .tools import script

PROBE = {
    "format_version": 1,
    "backend": "nvidia",
    "ranks": [
        {
            "device": "a GPU",
            "copy_gb_per_s": copy,
            "fp64_gflop_per_s": 8000,
            "fp32_gflop_per_s": 16000,
            "links": {"staged": {"latency_s": 7e-6, "gb_per_s": 11}, "gpu_aware": None},
        }
        for copy in (900, 1000, 1400)
    ],
}


def bench_exe(commands):
    """A program whose probe takes no time."""
    probe = f"echo '{json.dumps(PROBE)}' >\"${{2#*=}}/probe.json\""
    return script("miniapp", f'[ "$1" = --probe ] && {probe} && exit\n{commands}')


def made_up_results(grid, size, compute, halo=0.0, slowest=None, **fields):
    """Of 1000 steps of periodic 2-D heat. Ranks that finish before the slowest wait in `halo`."""
    slowest = slowest or compute
    loop, fastest = slowest + halo, 2 * compute - slowest

    def timer(*seconds):
        return dict(zip(("min", "mean", "max"), seconds * (3 // len(seconds)), strict=True))

    timers = {name: timer(0.0) for name in ("setup", "reduce", "io", "halo_hidden")}
    timers["compute"] = timer(fastest, compute, slowest)
    timers["halo"] = timer(halo, loop - compute, loop - fastest)
    timers["loop"] = timers["total"] = timer(loop)
    ranks = grid[0] * grid[1]
    heat = {"steps_per_pass": 1, "precision": "double"}
    heat |= {"boundary_x_min": "periodic", "boundary_y_min": "periodic"}
    return {
        "format_version": 1,
        "workload": "heat",
        "backend": "nvidia",
        "transport": "staged",
        "ranks": ranks,
        "decomposition": grid,
        "size": size,
        "first_step": 0,
        "step": 1000,
        "valid": True,
        "finished": True,
        "digest": "0123456789abcdef",
        "rate": {"value": 1e-3 * size[0] * size[1] / loop, "unit": "Mcell-updates/s"},
        "observables": {},
        "checks": {},
        "timers": timers,
        "input": {"parallel": {"decomposition": "auto"}, "heat": heat},
        "build": {"version": "0.1.0"},
        "memory": {"peak_device_bytes": 0},
        "devices": [
            {"host": "node", "name": "a GPU", "address": str(rank), "threads": 1}
            for rank in range(ranks)
        ],
        **fields,
    }


def made_up_study(folder, runs, **fields):
    study = {"format_version": 1, "label": folder.name, "mode": "strong", "repeats": 1}
    study |= {"input": "heat.ini", "input_text": "", "overrides": [], "cores": None}
    study |= {"exe": "miniapp", "exe_sha256": "0", "launcher": "srun"}
    study["ranks"] = sorted({run["ranks"] for run in runs})
    for number, results in enumerate(runs, 1):
        run = folder / f"ranks-{results['ranks']:04d}" / f"run-{number}"
        run.mkdir(parents=True)
        (run / "results.json").write_text(json.dumps(results))
        (run / "exit-code").write_text("0\n")
    (folder / "study.json").write_text(json.dumps(study | fields))
    return folder
