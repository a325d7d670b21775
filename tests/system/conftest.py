"""Fixtures that run the program as a user does. CTest says where it is."""

import csv
import functools
import itertools
import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
import pytest
from plain_heat import ini_of

ROOT = Path(__file__).resolve().parents[2]
EXE = os.environ.get("MINIAPP_EXE", str(ROOT / "build/cpu/miniapp"))
MPIEXEC = os.environ.get("MINIAPP_MPIEXEC", "mpirun")
BACKEND = subprocess.check_output([EXE, "--version"], text=True).split("(")[1].strip(")\n")

# For the runs on several ranks that do not choose their own.
TRANSPORT = os.environ.get("MINIAPP_TEST_TRANSPORT")
CHOICE = re.compile(r"parallel\.(transport|gpu_aware|shared_staging)|--probe")

SMALL_CASE = "[run]\nsteps = 37\n[heat]\ncells = 61 45\n"
SMALL_TANK = """[run]
workload = sph
steps = 0
[sph]
spacing = 0.05
[tank]
max = 2 1
[fluid.water]
max = 0.5 0.6
"""

if BACKEND != "emulated":
    collect_ignore = ["emulated"]

needs_gpu = pytest.mark.skipif(BACKEND == "cpu", reason="needs a GPU build")
needs_cpu = pytest.mark.skipif(BACKEND != "cpu", reason="is about the CPU build")
too_slow_sanitized = pytest.mark.skipif(
    "ASAN_OPTIONS" in os.environ, reason="is too slow with ASan"
)


def pytest_collection_modifyitems(items):
    sweeps = [item for item in items if item.get_closest_marker("sweep")]
    for _, cases in itertools.groupby(sweeps, lambda item: item.function):
        for index, item in enumerate(cases):
            if index % 7:
                item.add_marker(too_slow_sanitized)


@dataclass
class Run:
    stdout: str
    stderr: str
    folder: Path
    results: dict | None

    @property
    def digest(self):
        return self.results["digest"]

    @property
    def messages(self):
        """Our own errors, without the launcher's."""
        text = self.stderr.replace("\0", "")  # Open MPI 5 ends its warnings with one
        lines = [line for line in text.splitlines() if line.startswith("miniapp:")]
        return [line for line in lines if not line.startswith("miniapp: warning")]

    @property
    def message(self):
        assert len(self.messages) == 1, self.stderr
        return self.messages[0]

    def series(self):
        with open(self.folder / "series.csv") as file:
            return list(csv.DictReader(file))

    def column(self, name):
        return np.array([float(row[name]) for row in self.series()])

    @property
    def observables(self):
        return self.results["observables"]

    def steps_of(self, stem):
        return sorted(int(path.stem.split("-")[1]) for path in self.folder.glob(f"{stem}-*.h5"))

    def path_of(self, stem, step):
        return self.folder / f"{stem}-{step:09d}.h5"

    def snapshot(self, step=None):
        with h5py.File(
            self.path_of("snapshot", self.results["step"] if step is None else step)
        ) as file:
            return {**file.attrs, **{name: dataset[...] for name, dataset in file.items()}}

    def field(self, step=None):
        """The temperature in a snapshot, indexed [x, y, z]."""
        return self.snapshot(step)["temperature"].T


@pytest.fixture(scope="session", autouse=True)
def lasting_mpi_folder(tmp_path_factory):
    """Open MPI 4 removes the folder that its launches share once it is empty, even from under a
    launch that is starting, which then fails. This one is never empty."""
    folder = tmp_path_factory.mktemp("mpi")
    (folder / "keep").mkdir()
    os.environ.update(OMPI_MCA_orte_top_session_dir=str(folder))


def no_daemon():
    """Without a launcher Open MPI 4 starts a daemon, which takes most of a small run's time. Runs
    that do without share one subfolder, so they need the folder above, which is this worker's."""
    own_folder = "OMPI_MCA_orte_top_session_dir" in os.environ
    return {"OMPI_MCA_ess_singleton_isolated": str(int(own_folder))}


def launch_line(ranks, *arguments):
    launcher = [MPIEXEC, "-n", str(ranks)] if ranks > 1 else []
    return [*launcher, EXE, *map(str, arguments)]


@pytest.fixture
def miniapp(tmp_path):
    """Run in a fresh working directory and check the exit code, unless that is None.

    Keyword arguments that start with a section's name are overrides: heat_cells="4 4".
    Those of named sections go among the other arguments: "type.2.mass=3".
    """
    (tmp_path / "case.ini").write_text(SMALL_CASE)

    def run(*arguments, ini="case.ini", ranks=1, out="out", code=0, env=None, **keys):
        overrides = [f"{key.replace('_', '.', 1)}={value}" for key, value in keys.items()]
        if TRANSPORT and ranks > 1 and not CHOICE.search(str([*overrides, *arguments])):
            overrides.append(f"parallel.transport={TRANSPORT}")
        if out:
            overrides.append(f"output.directory={out}")
        done = subprocess.run(
            launch_line(ranks, *([ini] if ini else []), *overrides, *arguments),
            cwd=tmp_path,
            env={**os.environ, **no_daemon(), **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=600,
        )
        assert code in (None, done.returncode), done.stdout + done.stderr
        folder = tmp_path / (out or f"out/{Path(ini or '').stem}")
        results = folder / "results.json"
        loaded = json.loads(results.read_text()) if results.exists() else None
        return Run(done.stdout, done.stderr, folder, loaded)

    return run


@pytest.fixture
def md(miniapp, tmp_path):
    """As `miniapp`, from an input that only chooses molecular dynamics."""
    (tmp_path / "md.ini").write_text("[run]\nworkload = md\nsteps = 0\n")
    return functools.partial(miniapp, ini="md.ini")


@pytest.fixture
def sph(miniapp, tmp_path):
    """As `miniapp`, from a column of water in a 2-D tank, with every default."""
    (tmp_path / "sph.ini").write_text(SMALL_TANK)
    return functools.partial(miniapp, ini="sph.ini")


@pytest.fixture
def case(miniapp, tmp_path):
    """As `miniapp`, from a dictionary of sections."""

    def run(sections, *more, **keys):
        (tmp_path / "given.ini").write_text(
            ini_of({"output": {"snapshot_every": 10**6}} | sections)
        )
        return miniapp(*more, ini="given.ini", **keys)

    return run


@pytest.fixture
def shipped(miniapp):
    """As `miniapp`, from a file of inputs/."""
    return lambda name, *more, **keys: miniapp(*more, ini=ROOT / f"inputs/{name}.ini", **keys)


@pytest.fixture
def reference():
    folder = Path(os.environ.get("MINIAPP_REFERENCE_DIR", ROOT.parent / "shared/reference"))
    if not folder.is_dir():
        give_up = pytest.fail if os.environ.get("MINIAPP_REQUIRE_TOOLS") else pytest.skip
        give_up(f"no reference data in {folder}: set MINIAPP_REFERENCE_DIR")
    return folder
