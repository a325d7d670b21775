"""Runs that launch the kernels of molecular dynamics."""

from atoms import SILICON

from .case import Case, named


def dynamics(precision, tolerance):
    """The CPU adds the terms of pairs in another order, so these need the tolerance. The
    shear parts of the pressure need most, being small."""
    md = f"md.precision={precision} md.lattice_cells=5 run.steps=7"
    alloy = " ".join(f"type.{n}.element=Cu type.{n}.fraction=0.5 type.{n}.mass={n}0" for n in "12")
    potentials = {
        "Lennard-Jones": f"lj_melt {md}",
        "two types": f"kob_andersen {md} md.rdf_start=0",
        "EAM": f"eam_copper {md}",
        "EAM, two types": f"eam_copper {md} {alloy}",
    }
    return {
        f"{name}, {thermostat}{teams}": Case(
            f"{keys} md.thermostat={thermostat}", processors=processors, tolerance=tolerance
        )
        for name, keys in potentials.items()
        for thermostat in ["none", "langevin" if "EAM" in name else "nose-hoover"]
        for teams, processors in [("", 1), (", in teams", 99)]
    }


def changing_box(precision, tolerance):
    md = f"md.precision={precision} md.lattice_cells=4 run.steps=4 md.barostat=aniso"
    alloy = "type.2.element=Cu type.2.frozen=yes md.strain_rate=0x0x0.5"
    return {
        "barostat": Case(f"lj_melt {md} md.rebuild_every=2", tolerance=tolerance),
        "barostat, two types": Case(f"kob_andersen {md} md.lattice_cells=5", tolerance=tolerance),
        "barostat, EAM": Case(f"eam_copper {md} md.thermostat=nose-hoover", tolerance=tolerance),
        "strain, EAM": Case(f"eam_copper {md} {alloy}", tolerance=tolerance),
    }


def three_body(precision):
    md = f"silicon md.precision={precision} md.lattice_cells=2 run.steps=4"
    return {
        f"{name}{types}": Case(f"{md} md.potential_file={path} {keys}")
        for name, path in SILICON.items()
        for types, keys in [("", ""), (", two types", "type.2.mass=9 md.thermostat=nose-hoover")]
    }


def relaxing(precision, tolerance):
    md = f"lj_melt md.precision={precision} md.lattice_cells=4 run.steps=7"
    stages = "stage.melt.steps=4 stage.relax.steps=3 stage.relax.minimize=yes"
    return {"minimiser, Lennard-Jones": Case(f"{md} {stages}", tolerance=tolerance)}


PLAIN = "lj_melt md.lattice_cells=4 run.steps=3 run.kernels=plain"
CASES = {
    **named("double", dynamics("double", 1e-11)),
    **named("mixed", dynamics("mixed", 2e-5)),
    **named("double", three_body("double")),
    **named("mixed", three_body("mixed")),
    "Langevin noise": Case("silicon md.lattice_cells=2 run.steps=4 md.thermostat=langevin"),
    "three-body forces on ranks": Case("silicon md.lattice_cells=2x2x5 run.steps=4", ranks=2),
    **named("double", changing_box("double", 1e-11)),
    **named("mixed", changing_box("mixed", 2e-5)),
    **named("double", relaxing("double", 1e-11)),
    **named("mixed", relaxing("mixed", 2e-5)),
    "minimiser on ranks": Case(
        "copper_vacancy md.barostat=iso md.skin=0.5 run.steps=4",
        ranks=2,
        tolerance=1e-11,
        zero=1e-10,
    ),
    "barostat on ranks": Case(
        "silicon md.lattice_cells=2x2x5 run.steps=4 md.barostat=iso", ranks=2
    ),
    "MD on ranks": Case(
        "eam_copper md.lattice_cells=9x5x5 run.steps=5 output.snapshot_every=5",
        ranks=2,
        tolerance=1e-11,
    ),
    "plain Lennard-Jones, double": Case(PLAIN, tolerance=1e-11),
    "plain Lennard-Jones, mixed": Case(f"{PLAIN} md.precision=mixed", tolerance=1e-6),
}
