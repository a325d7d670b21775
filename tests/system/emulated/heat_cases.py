"""Runs that launch the kernels of heat, and of its messages."""

from .case import Case, named


def passes(precision):
    heat = f"heat.initial=random heat.precision={precision} heat.steps_per_pass"
    flat, solid = f"heat2d heat.cells=531x67 {heat}", f"heat3d heat.cells=131x31x11 {heat}"
    return {
        "heat 2-D, 16 and 7 steps": Case(f"{flat}=16 run.steps=23", processors=7),
        "heat 2-D, 11 and 3 steps": Case(f"{flat}=11 run.steps=14"),
        "heat 2-D, 1 step": Case(f"{flat}=1 run.steps=3 heat.boundary=periodic"),
        "heat 3-D, 4 and 3 steps": Case(f"{solid}=4 run.steps=7", processors=13),
        "heat 3-D, columns whole and cut": Case(
            f"heat3d heat.cells=125x45x17 {heat}=4 heat.boundary_y_max=insulated run.steps=4",
            processors=5,
        ),
        "heat 3-D, 2 and 1 steps": Case(f"{solid}=2 run.steps=3"),
        "heat 3-D, V100": Case(f"{solid}=4 run.steps=4", gpu="V100"),
    }


RING = "heat2d heat.cells=331x47 heat.initial=random heat.boundary=periodic run.steps=21"
PIPE = "tealeaf heat.cells=67x41 heat.spacing=0.2 face.x_min.flux=3 face.x_max.temperature=1"
PIPE += " run.steps=2"
SINK = "heat3d heat.cells=19x13x9 heat.initial=random heat.diffusivity=1 run.steps=1"
SINK += " region.a.min=0x0.03x0.02 region.a.max=0.1x0.1x0.05 region.a.initial=3"
CASES = {
    **named("double", passes("double")),
    **named("single", passes("single")),
    "heat on ranks": Case("heat2d heat.cells=131x67 heat.initial=sine run.steps=21", ranks=3),
    "ranks that share a GPU": Case(f"{RING} parallel.transport=peer", ranks=2, devices=1),
    "messages by MPI": Case(f"{RING} parallel.transport=mpi heat.precision=single", ranks=2),
    "messages to oneself": Case(f"{RING} parallel.loopback=yes"),
    "plain heat, single": Case(
        "heat2d heat.cells=131x67 heat.precision=single run.steps=3 run.kernels=plain"
    ),
    "plain heat, periodic": Case(f"{RING} run.kernels=plain"),
    "materials 2-D, explicit": Case(f"{PIPE} heat.method=explicit heat.dt=1e-4", ranks=2),
    "materials 3-D, explicit": Case(f"{SINK} heat.method=explicit"),
    "solver 2-D, periodic": Case(f"{PIPE} heat.boundary=periodic heat.tolerance=1e-3"),
    "solver 3-D": Case(f"{SINK} heat.method=steady heat.source=1 heat.tolerance=1e-3", ranks=2),
}
