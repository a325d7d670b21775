"""Every kernel of a GPU build, run by tests/emulator, gives what the CPU back end gives."""

import os
import subprocess
from dataclasses import replace

import pytest
from conftest import EXE

from .case import WIDE
from .cases import CASES


@pytest.fixture(scope="module", autouse=True)
def idle_log(tmp_path_factory):
    path = tmp_path_factory.mktemp("kernels") / "idle"
    os.environ["MINIAPP_EMULATOR_IDLE"] = str(path)
    return path


@pytest.mark.parametrize("name", CASES)
def test_the_answer_is_the_cpus(name, shipped):
    case = CASES[name]
    found, wanted = case.run(shipped, code=case.code), case.run_on_cpu(shipped)
    assert case.agree(found, wanted), (found.stdout, wanted.stdout)

    # Where the CPU's bits differ, teams and ranks must give those of one thread for each item.
    alone = replace(case, ranks=1, processors=1)
    if case.tolerance > 0 and case != alone:
        assert found.digest == alone.run(shipped, out="alone").digest


def test_the_probe_runs(miniapp):
    assert "Written to" in miniapp("--probe", ini=None).stdout


def test_those_runs_launched_every_kernel(idle_log):
    idle = set.intersection(*(set(line.split()) for line in idle_log.read_text().splitlines()))
    symbols = subprocess.check_output(["nm", "--demangle", "--defined-only", EXE], text=True)
    names = {int(line[:16], 16): line[19:] for line in symbols.splitlines()}
    # A GPU with little shared memory gets this one, and the wave64 build runs it.
    spared = [] if WIDE else ["void heat_deep_3d<double, 4, 3>(heat_pass<double>, tiling)"]
    assert sorted(names[int(address, 16)] for address in idle) == spared
