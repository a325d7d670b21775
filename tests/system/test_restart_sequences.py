"""Random sequences of runs, restarts, edits, signals and kills in one folder lose nothing, follow
the rules for keys, and give what a plain replay of their history gives."""

import json
import random
import signal
import subprocess
from dataclasses import dataclass, field

import h5py
import pytest
from conftest import launch_line
from test_kill import processes_of, send, wait_for

COMMON = {"output.snapshot_every": 4, "output.report_every": 2, "checkpoint.every": 6}
CASES = {
    "heat": {"heat.cells": "23 17"},
    "md": {"run.workload": "md", "md.lattice_cells": "4 4 6", "md.thermostat": "langevin"},
    "sph": {
        "run.workload": "sph",
        "sph.spacing": 0.05,
        "tank.max": "2 1",
        "fluid.water.max": "0.5 0.6",
    },
}
# The first of each is the default.
KEEP = {"checkpoint.keep": [2, 1, 1000]}
CHOICES = {
    "heat": {
        "heat.source": [0, 30, -7],
        "heat.boundary_x_min": [85, 0],
        "heat.diffusivity": [0.5, 2],
    },
    "md": {"md.temperature": [1.44, 0.5, 2], "run.seed": [1, 2], "md.sigma": [1, 0.98]},
    "sph": {"sph.cfl": [0.2, 0.1], "sph.viscosity": [0, 1e-3], "sph.gravity": [9.81, 5]},
}


def as_input(keys):
    lines = ("[{}]\n{} = {}\n".format(*key.rsplit(".", 1), value) for key, value in keys.items())
    return "".join(lines)


def as_text(value):
    return " ".join(map(str, value)) if isinstance(value, list) else str(value)


def attribute(path, name):
    with h5py.File(path) as file:
        return json.loads(file.attrs[name])


@dataclass
class Folder:
    """With what the rules say that it must hold."""

    path: object
    frames: set = field(default_factory=set)
    rows: set = field(default_factory=set)
    made_by: dict = field(default_factory=dict)  # a checkpoint's bytes: (values, input file)

    def checkpoints(self):
        return sorted(self.path.glob("checkpoint-*.h5"))

    def contents(self, *patterns):
        return {path.read_bytes() for pattern in patterns for path in self.path.rglob(pattern)}

    def check_and_note(self, values, said):
        frames = self.contents("snapshot-*.h5", "*.h5md")
        lines = (text.splitlines(keepends=True) for text in self.contents("series.csv"))
        rows = {line for text in lines for line in text if line.endswith(b"\n")}
        assert self.frames <= frames
        assert self.rows <= rows
        self.frames, self.rows = frames, rows
        for path in self.checkpoints():
            self.made_by.setdefault(path.read_bytes(), (values, dict(said)))


def interrupt(tmp_path, folder, line, number):
    """Once the job has written a frame of its own."""
    seen = {path.stat().st_ino for path in folder.path.rglob("snapshot-*.h5")}
    with subprocess.Popen(
        line, cwd=tmp_path, stdout=subprocess.PIPE, start_new_session=True
    ) as process:
        try:
            while b"Halo transport" not in process.stdout.readline():
                assert process.poll() is None
            wait_for(process, lambda: has_new_frame(folder, seen))
            send(processes_of(process.pid) if number == signal.SIGKILL else [process.pid], number)
            assert process.wait(120) == (-number if number == signal.SIGKILL else 75)
        finally:
            while left := processes_of(process.pid):
                send(left, signal.SIGKILL)
                process.poll()


def has_new_frame(folder, seen):
    try:
        return any(path.stat().st_ino not in seen for path in folder.path.glob("snapshot-*.h5"))
    except FileNotFoundError:
        return False


def replay(miniapp, tmp_path, history, out):
    """On one rank, and in one job for each stretch without a change."""
    (tmp_path / "replay.ini").write_text(as_input(history[0]["settings"]))
    jobs = [job for job in history if job is history[0] or job["changes"]]
    ends = [job["first_step"] for job in jobs[1:]] + [history[-1]["step"]]
    for job, end in zip(jobs, ends, strict=True):
        keys = [f"{key}={as_text(change['to'])}" for key, change in job["changes"].items()]
        run = miniapp("--restart", "auto", *keys, ini="replay.ini", out=out, run_steps=end)
    return run


@pytest.mark.parametrize("workload", CASES)
@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(n, marks=pytest.mark.long) for n in range(2, 9))]
)
def test_any_sequence_of_jobs(miniapp, tmp_path, workload, seed):
    draw = random.Random(f"{workload} {seed}")
    choices = {**CHOICES[workload], **KEEP}
    defaults = {key: values[0] for key, values in choices.items()}
    folder, said, finished = Folder(tmp_path / "out"), {}, []
    endings = [None] * 4 + [signal.SIGUSR1, signal.SIGKILL, signal.SIGKILL]
    draw.shuffle(endings)
    for ending in [*endings, None]:
        key = draw.choice(list(choices))
        if draw.random() < 0.6:
            said[key] = draw.choice(choices[key])
        else:
            said.pop(draw.choice([key, *said]), None)
        (tmp_path / "case.ini").write_text(as_input({**COMMON, **CASES[workload], **said}))
        typed = {key: draw.choice(choices[key]) for key in choices if draw.random() < 0.2}

        saved = folder.checkpoints()
        parent = draw.choice([saved[-1], saved[-1], draw.choice(saved)]) if saved else None
        start = ["--restart", parent if saved and parent != saved[-1] else "auto"]
        if saved and draw.random() < 0.15:
            miniapp(code=2)
        values, then = folder.made_by[parent.read_bytes()] if parent else (defaults, {})
        edits = {key: said.get(key, defaults[key]) for key in choices}
        edits = {key: value for key, value in edits.items() if said.get(key) != then.get(key)}
        before, values = values, {**values, **edits, **typed}
        first = int(parent.stem[-9:]) if parent else 0
        must_stay = [path for path in saved if path > parent or values["checkpoint.keep"] == 1000]
        if parent and any(before[key] != values[key] for key in CHOICES[workload]):
            must_stay.append(parent)
        must_stay = {path.read_bytes() for path in must_stay} | folder.contents("set*/check*.h5")

        keys, ranks = [f"{key}={value}" for key, value in typed.items()], draw.randint(1, 3)
        if ending:
            line = ["case.ini", "output.directory=out", "run.steps=1e9", *start, *keys]
            interrupt(tmp_path, folder, launch_line(ranks, *line), ending)
        else:
            run = miniapp(*start, *keys, ranks=ranks, run_steps=first + draw.randint(5, 20))
            ran = {
                key: run.results["input"][key.split(".")[0]][key.split(".")[1]] for key in values
            }
            assert ran == {**values, **{key: [values[key]] for key in values if "gravity" in key}}
            assert run.results["first_step"] == first
            assert run.results["history"] == attribute(folder.checkpoints()[-1], "history")
            finished.append(run)
        folder.check_and_note(values, said)
        assert must_stay <= folder.contents("checkpoint-*.h5")

    for index, run in enumerate(finished):
        plain = replay(miniapp, tmp_path, run.results["history"], f"replay-{index}")
        assert (plain.digest, plain.observables) == (run.digest, run.observables)
