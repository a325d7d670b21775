"""Runs that launch the kernels of SPH."""

from .case import Case, named

DAM = "dambreak2d sph.spacing=0.07 run.steps=9"

AFLOAT = "floating_box sph.spacing=0.07 output.snapshot_every=0"

# Two floaters that touch the floor and each other.
AGROUND = f"{AFLOAT} obstacle.a.min='0 0' obstacle.a.max='0.21 0.15' obstacle.a.density=600"
AGROUND += " obstacle.b.min='0.21 0' obstacle.b.max='0.42 0.15' obstacle.b.density=1200"


def flows(precision):
    sph = f"sph.precision={precision} run.steps=9"
    search = f"sph.precision={precision} run.steps=2 sph.list_memory=0"
    return {
        "dam break": Case(f"spheric2 sph.spacing=0.14 sph.integrator=symplectic {sph}"),
        "cavity": Case(f"cavity sph.spacing=0.05 {sph}", processors=99),
        "afloat": Case(f"{AFLOAT} {sph}"),
        "aground": Case(f"{AGROUND} sph.precision={precision} run.steps=3"),
        "dam break, no list": Case(f"dambreak2d sph.spacing=0.07 {search}"),
        "cavity, no list": Case(f"cavity sph.spacing=0.05 {search}"),
        "afloat, no list": Case(f"{AFLOAT} {search}"),
        "plain SPH": Case(f"{DAM} sph.precision={precision} run.kernels=plain"),
    }


CASES = {
    **named("double", flows("double")),
    **named("mixed", flows("mixed")),
    "SPH on ranks": Case(f"{DAM} output.snapshot_every=9", ranks=2),
    "a piston on ranks": Case("flume sph.spacing=0.1 run.steps=5", ranks=2),
    "SPH that fails": Case("cavity sph.spacing=0.05 sph.density_tolerance=1e-6", code=3),
}
