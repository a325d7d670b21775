"""A small run in the emulator, and the same on the CPU back end."""

import os
import shlex
from dataclasses import dataclass
from unittest import mock

import conftest
import pytest

WIDE = os.environ.get("MINIAPP_GPU_ARCH") == "wave64"
cpu_runs = {}


@dataclass
class Case:
    command: str  # a file of inputs/, and keys
    ranks: int = 1
    devices: int = 8
    processors: int = 1
    gpu: str = "H100"  # in the wave32 build
    code: int = 0
    tolerance: float = 0  # of the observables; 0 asks for the same bits
    zero: float = 0  # how far from 0 rounding may take an observable that vanishes by symmetry

    def run(self, shipped, **keys):
        env = {
            "MINIAPP_EMULATOR_GPU": "MI250X" if WIDE else self.gpu,
            "MINIAPP_EMULATOR_DEVICES": str(self.devices),
            "MINIAPP_EMULATOR_PROCESSORS": str(self.processors),
        }
        return shipped(*shlex.split(self.command), ranks=self.ranks, env=env, **keys)

    def run_on_cpu(self, shipped):
        if self.command not in cpu_runs:
            with mock.patch.object(conftest, "EXE", os.environ["MINIAPP_CPU_EXE"]):
                cpu_runs[self.command] = shipped(
                    *shlex.split(self.command), out="cpu", code=self.code
                )
        return cpu_runs[self.command]

    def agree(self, found, wanted):
        return found.results["valid"] == wanted.results["valid"] and (
            found.observables
            == pytest.approx(wanted.observables, rel=self.tolerance, abs=self.zero)
            and (self.tolerance > 0 or found.digest == wanted.digest)
        )


def named(precision, cases):
    return {f"{name}, {precision}": case for name, case in cases.items()}
