"""Small runs of odd sizes, which between them launch every kernel."""

import os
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

    def run(self, shipped, **keys):
        env = {
            "MINIAPP_EMULATOR_GPU": "MI250X" if WIDE else self.gpu,
            "MINIAPP_EMULATOR_DEVICES": str(self.devices),
            "MINIAPP_EMULATOR_PROCESSORS": str(self.processors),
        }
        return shipped(*self.command.split(), ranks=self.ranks, env=env, **keys)

    def run_on_cpu(self, shipped):
        if self.command not in cpu_runs:
            with mock.patch.object(conftest, "EXE", os.environ["MINIAPP_CPU_EXE"]):
                cpu_runs[self.command] = shipped(*self.command.split(), out="cpu", code=self.code)
        return cpu_runs[self.command]

    def agree(self, found, wanted):
        return found.results["valid"] == wanted.results["valid"] and (
            found.observables == pytest.approx(wanted.observables, rel=self.tolerance, abs=0)
            and (self.tolerance > 0 or found.digest == wanted.digest)
        )


def heat_cases(precision):
    heat = f"heat.initial=random heat.precision={precision} heat.steps_per_pass"
    flat, solid = f"heat2d heat.cells=531x67 {heat}", f"heat3d heat.cells=131x31x11 {heat}"
    return {
        "heat 2-D, 16 and 7 steps": Case(f"{flat}=16 run.steps=23", processors=7),
        "heat 2-D, 11 and 3 steps": Case(f"{flat}=11 run.steps=14"),
        "heat 2-D, 1 step": Case(f"{flat}=1 run.steps=3 heat.boundary=periodic"),
        "heat 3-D, 4 and 3 steps": Case(f"{solid}=4 run.steps=7", processors=13),
        "heat 3-D, 2 and 1 steps": Case(f"{solid}=2 run.steps=3"),
        "heat 3-D, V100": Case(f"{solid}=4 run.steps=4", gpu="V100"),
    }


def particle_cases(precision, tolerance):
    """The CPU adds Lennard-Jones forces in another order, so those need the tolerance."""
    md = f"md.precision={precision} md.lattice_cells=5 run.steps=7"
    sph = f"sph.precision={precision} run.steps=9"
    alloy = " ".join(f"type.{n}.element=Cu type.{n}.fraction=0.5 type.{n}.mass={n}0" for n in "12")
    potentials = {
        "Lennard-Jones": (f"lj_melt {md}", tolerance),
        "two types": (f"kob_andersen {md} md.rdf_start=0", tolerance),
        "EAM": (f"eam_copper {md}", 0),
        "EAM, two types": (f"eam_copper {md} {alloy}", 0),
    }
    return {
        **{
            f"{name}, {thermostat}{teams}": Case(
                f"{keys} md.thermostat={thermostat}", processors=processors, tolerance=allowed
            )
            for name, (keys, allowed) in potentials.items()
            for thermostat in ["none", "langevin" if "EAM" in name else "nose-hoover"]
            for teams, processors in [("", 1), (", in teams", 99)]
        },
        "dam break": Case(f"spheric2 sph.spacing=0.14 sph.integrator=symplectic {sph}"),
        "cavity": Case(f"cavity sph.spacing=0.05 {sph}", processors=99),
    }


def named(precision, cases):
    return {f"{name}, {precision}": case for name, case in cases.items()}


DAM = "dambreak2d sph.spacing=0.07 run.steps=9"
RING = "heat2d heat.cells=331x47 heat.initial=random heat.boundary=periodic run.steps=21"
CASES = {
    **named("double", heat_cases("double") | particle_cases("double", 1e-11)),
    **named("single", heat_cases("single")),
    **named("mixed", particle_cases("mixed", 1e-6)),
    "heat on ranks": Case("heat2d heat.cells=131x67 heat.initial=sine run.steps=21", ranks=3),
    "MD on ranks": Case(
        "eam_copper md.lattice_cells=9x5x5 run.steps=5 output.snapshot_every=5", ranks=2
    ),
    "SPH on ranks": Case(f"{DAM} output.snapshot_every=9", ranks=2),
    "ranks that share a GPU": Case(f"{RING} parallel.transport=peer", ranks=2, devices=1),
    "messages by MPI": Case(f"{RING} parallel.transport=mpi heat.precision=single", ranks=2),
    "messages to oneself": Case(f"{RING} parallel.loopback=yes"),
    **{
        f"plain kernels: {command}": Case(f"{command} run.kernels=plain", tolerance=tolerance)
        for command, tolerance in [
            ("heat2d heat.cells=131x67 heat.precision=single run.steps=3", 0),
            (RING, 0),
            ("sgemm sgemm.size=37 run.steps=2", 0),
            ("lj_melt md.lattice_cells=4 run.steps=3", 1e-11),
            ("lj_melt md.lattice_cells=4 run.steps=3 md.precision=mixed", 1e-6),
            (f"{DAM} sph.precision=double", 0),
            (f"{DAM} sph.precision=mixed", 0),
        ]
    },
    "SPH that fails": Case("cavity sph.spacing=0.05 sph.density_tolerance=1e-6", code=3),
    "pipeline": Case("pipeline pipeline.cells=531x67 pipeline.edges=random run.steps=2", ranks=2),
    "sgemm, small tiles": Case("sgemm sgemm.size=131 run.steps=2", processors=9),
    "sgemm, large tiles": Case("sgemm sgemm.size=131 run.steps=2"),
}
