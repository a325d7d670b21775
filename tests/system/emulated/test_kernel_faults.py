"""Break one file of kernels/hip on purpose. A case that agrees with the CPU must then fail."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import conftest
import pytest
from conftest import EXE, ROOT

from .case import WIDE
from .cases import CASES

pytestmark = pytest.mark.faults
BUILD = Path(EXE).parent


@dataclass
class Fault:
    name: str
    file: str
    sound: str
    broken: str
    case: str
    says: str = ""  # if the emulator or ASan must stop the run
    within: str = ""  # the file to compile, for a header


FAULTS = [
    Fault(
        "the last item is left out",
        "each.h",
        "if (item < count)\n        body(&job, (int32_t)item);",
        "if (item < count - 1)\n        body(&job, (int32_t)item);",
        "Lennard-Jones, none, double",
        within="common/md_lattice.c",
    ),
    Fault(
        "the groups' sums are read before they are whole",
        "each_cell.h",
        "    __syncthreads();\n    const int word",
        "    const int word",
        "solver 2-D, periodic",
        within="common/heat_solve.c",
    ),
    Fault(
        "a row is not summed",
        "grid.hip",
        "if (row >= rows)",
        "if (row >= 3)",
        "heat 2-D, 1 step, double",
    ),
    Fault(
        "a barrier is missing",
        "heat_deep_2d.hip",
        "            __syncthreads();\n            const int side",
        "            const int side",
        "heat 2-D, 11 and 3 steps, double",
    ),
    Fault(
        "one group skips a barrier",
        "heat_deep_3d.hip",
        "                    __syncthreads();",
        "                    if (group > 0) __syncthreads();",
        "heat 3-D, 2 and 1 steps, double",
        says="a barrier that not all threads of the block reach",
    ),
    Fault(
        "the wrong neighbour",
        "heat_one_step.hip",
        ": at[CELLS];",
        ": at[CELLS - 1];",
        "heat 2-D, 1 step, single",
    ),
    Fault(
        "the axes are swapped",
        "heat_pattern.hip",
        "heat_pattern_at(&pattern, &grid, x, y, z)",
        "heat_pattern_at(&pattern, &grid, y, x, z)",
        "heat 2-D, 1 step, double",
    ),
    Fault(
        "a sum is read before it is whole",
        "messages.hip",
        "= mine;\n    __syncthreads();",
        "= mine;",
        "messages to oneself",
    ),
    Fault(
        "a lane misses a shuffle",
        "pipeline.hip",
        "        if (thread < LANES) {",
        "        if (thread < LANES && thread != 5) {",
        "pipeline",
        says="a shuffle",
    ),
    Fault(
        "shared memory is overwritten too early",
        "prefix_sums.hip",
        "        __syncthreads();\n        sums[threadIdx.x] = sum;",
        "        sums[threadIdx.x] = sum;",
        "EAM, none, double",
    ),
    Fault(
        "too large a block",
        "probe.hip",
        "THREADS = 256",
        "THREADS = 2048",
        "probe",
        says="too many threads in a block",
    ),
    Fault(
        "a misaligned vector",
        "sgemm.hip",
        "((int)job.columns - 1) / QUAD * QUAD);",
        "(int)job.columns - 2);",
        "sgemm, small tiles",
        says="misaligned",
    ),
    Fault(
        "a row past the end is read",
        "sgemm.hip",
        "min(row, (int)job.rows - 1)",
        "min(row, (int)job.rows)",
        "sgemm, small tiles",
        says="heap-buffer-overflow",
    ),
    Fault(
        "teams that fill the last block leave early",
        "teams.h",
        "    body(&job, me);",
        "    if (!me.is_spare) body(&job, me);",
        "EAM, none, in teams, double",
        says="a barrier that not all threads of the block reach",
        within="common/particle_neighbours.c",
    ),
]

OF_32_LANES = Fault(
    "a warp has 32 lanes",
    "heat_deep_2d.hip",
    "lane = thread % GROUP_LANES;",
    "lane = thread % warpSize;",
    "heat 2-D, 11 and 3 steps, double",
)

# AMD's GPUs have too little shared memory for this kernel.
OF_THE_QUEUE = Fault(
    "a plane is read before all have copied their rows",
    "heat_queued_3d.hip",
    "            __syncthreads();\n",
    "",
    "heat 3-D, 4 and 3 steps, double",
)


def build_with(fault):
    folder = BUILD / "broken"
    shutil.copytree(ROOT / "kernels/hip", folder / "hip", dirs_exist_ok=True)
    path = folder / "hip" / fault.file
    text = path.read_text()
    assert text.count(fault.sound) == 1, "the source has changed: move the fault with it"
    path.write_text(text.replace(fault.sound, fault.broken))
    (folder / "file.cpp").write_text(f'#include "{fault.within or path}"\n')
    cmake = os.environ.get("MINIAPP_CMAKE", "cmake")
    command = [cmake, "--build", BUILD, "--target", "miniapp_broken"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return str(folder / "miniapp_broken")


@pytest.fixture
def shows(shipped, miniapp, monkeypatch):
    def run(fault):
        monkeypatch.setattr(conftest, "EXE", build_with(fault))
        if fault.case == "probe":
            return fault.says in miniapp("--probe", ini=None, code=None).stderr
        case = CASES[fault.case]
        found = case.run(shipped, code=None)
        if fault.says:
            return fault.says in found.stderr
        return not found.results or not case.agree(found, case.run_on_cpu(shipped))

    return run


def test_every_file_with_a_kernel_has_a_fault():
    files = [
        path for path in (ROOT / "kernels/hip").glob("*.*") if "__global__" in path.read_text()
    ]
    assert {fault.file for fault in [*FAULTS, OF_THE_QUEUE]} == {path.name for path in files}


@pytest.mark.skipif(not WIDE, reason="runs in the wave64 build")
@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: f"{fault.file}: {fault.name}")
def test_a_fault_shows(fault, shows):
    assert shows(fault)


def test_an_assumption_of_32_lanes_shows_only_with_64(shows):
    assert shows(OF_32_LANES) == WIDE


@pytest.mark.skipif(WIDE, reason="runs in the wave32 build")
def test_a_fault_in_the_queue_shows(shows):
    assert shows(OF_THE_QUEUE)
