"""Ways to break the program: each replaces one piece of text in a copy of the sources."""

from dataclasses import dataclass


@dataclass
class Fault:
    name: str
    file: str
    sound: str
    broken: str
    command: str  # a file of inputs/, and keys that make it short or choose the method
    check: str  # the first that fails
    ranks: int = 1


def flip_bit(when, address, bit):
    """C that flips a bit of the eight bytes at a device address on rank 1."""
    return f"""
    if (ranks_self() == 1 && ({when})) {{
        uint64_t bits, *at = (uint64_t *)({address});
        device_copy(&bits, at, sizeof bits, STREAM_MAIN);
        device_wait(STREAM_MAIN);
        bits ^= UINT64_C(1) << {bit};
        device_copy(at, &bits, sizeof bits, STREAM_MAIN);
        device_wait(STREAM_MAIN);
    }}
    """


def cell_of(field, layout):
    return (
        f"(double *){field}.values.data + "
        f"grid_offset(&{layout}, {layout}.owned.lo[0] + 98, {layout}.owned.lo[1] + 99, 0)"
    )


def third_particle(particles, column):
    """C that declares `victim`: the address of a value of the particle in row 2."""
    return f"""
    int32_t index;
    device_copy(&index, {particles}->list.owned + 2, sizeof index, STREAM_MAIN);
    device_wait(STREAM_MAIN);
    double *victim = (double *)particles_column({particles}, {column}) + index;
    """


STALE_GHOSTS = """
    static int sweeps;
    sweeps++;
    for (int link = 0; link < exchange.count && sweeps > 60; link++)
        if (exchange.part[link].neighbour >= 0)
            exchange.part[link].items = (struct item_range){0};
"""

HEAT = "heat2d heat.cells=400x400"
SINGLE = f"{HEAT} heat.precision=single"
MELT = "lj_melt md.lattice_cells=6 run.steps=60"
LANGEVIN = f"{MELT} md.thermostat=langevin"
COPPER = "eam_copper md.lattice_cells=5 run.steps=20"
DAM = "dambreak2d run.steps=40 output.snapshot_every=0"
CAVITY = "cavity run.steps=40"
PIPELINE = "pipeline pipeline.cells=400x400 run.steps=5"
SGEMM = "sgemm sgemm.size=256"

# Those in one file stand together, since each costs the building of its file.
FAULTS = [
    Fault(
        "heat: the kernel does nothing",
        "src/workloads/heat/step.c",
        "    heat_advance(&heat->problem,",
        "    next ? (void)now : heat_advance(&heat->problem,",
        "heat2d",
        "heat_balance",
    ),
    Fault(
        "heat: the kernel does nothing between insulated faces, in single precision",
        "src/workloads/heat/step.c",
        "    heat_advance(&heat->problem,",
        "    next ? (void)now : heat_advance(&heat->problem,",
        "heat2d heat.precision=single heat.boundary=insulated run.steps=16",
        "replay",
    ),
    Fault(
        "heat: one step is skipped in a periodic box",
        "src/workloads/heat/step.c",
        "for (int64_t left = steps; left > 0;",
        "for (int64_t left = steps - (heat->step == 200); left > 0;",
        f"{HEAT} heat.boundary=periodic",
        "heat_balance",
    ),
    Fault(
        "heat: a bit flips on one rank",
        "src/workloads/heat/step.c",
        "    heat->step += steps;",
        flip_bit("heat->step == 200", cell_of("heat->now", "heat->grid.layout"), 36)
        + "heat->step += steps;",
        HEAT,
        "heat_balance",
        ranks=2,
    ),
    Fault(
        "heat: the diffusivity is off by a millionth",
        "src/workloads/heat/scheme.c",
        "return rates->diffusivity * dt /",
        "return 0.999999 * rates->diffusivity * dt /",
        "heat3d heat.cells=40x30x20",
        "replay",
    ),
    Fault(
        "heat: a halo is stale",
        "src/grid/halo.c",
        "        if (round == 0)",
        "static int calls;\nexchange.count *= calls++ < 10;\nif (round == 0)",
        HEAT,
        "heat_balance",
        ranks=2,
    ),
    Fault(
        "heat: the last halo is missed, in single precision",
        "src/grid/halo.c",
        "        if (round == 0)",
        "static int calls;\nexchange.count *= calls++ < 3;\nif (round == 0)",
        f"{SINGLE} run.steps=30 heat.steps_per_pass=10",
        "ghosts",
        ranks=2,
    ),
    Fault(
        "md: the forces are stale",
        "src/workloads/md/step.c",
        "    md_sweep_forces(md, fused ?",
        "    if (!goes_on) md_sweep_forces(md, fused ?",
        LANGEVIN.replace("60", "8") + " md.rebuild_every=10",
        "replay",
    ),
    Fault(
        "md: the thermostat's noise is 1% too strong",
        "src/workloads/md/motion.c",
        ".noise = sqrt(",
        ".noise = 1.01 * sqrt(",
        LANGEVIN,
        "replay",
    ),
    Fault(
        "md: a bit flips on one rank",
        "src/workloads/md/step.c",
        "    md->step = (int64_t)end.next - 1;",
        "md->step = (int64_t)end.next - 1; static int flips;"
        + third_particle("md->particles", "ATOM_VELOCITY")
        + flip_bit("md->step >= 30 && !flips++", "victim", 42),
        MELT,
        "momentum_drift",
        ranks=2,
    ),
    Fault(
        "md: a term is beyond the range of the chain's sum",
        "kernels/common/md_chain.c",
        "0x1p16 * typical",
        "0x1p-4 * typical",
        "kob_andersen md.lattice_cells=6 run.steps=60",
        "exact_sums",
    ),
    Fault(
        "md: the attraction is off by a millionth",
        "src/workloads/md/tables.c",
        "24 * pair->epsilon",
        "24.000024 * pair->epsilon",
        MELT,
        "replay",
    ),
    Fault(
        "md: an EAM spline has a wrong slope, in mixed precision",
        "src/workloads/md/tables.c",
        "(at[2] - at[-2])) / 12",
        "(at[2] - at[-2])) / 12.5",
        f"{COPPER} md.precision=mixed",
        "replay",
    ),
    Fault(
        "md: each atom's last neighbours are dropped",
        "kernels/common/neighbour_search.h",
        "(uint16_t)((count + QUAD - 1) / QUAD)",
        "(uint16_t)((count - 1) / QUAD)",
        LANGEVIN,
        "replay",
    ),
    Fault(
        "sph: each particle's last neighbours are dropped",
        "kernels/common/neighbour_search.h",
        "(uint16_t)((count + QUAD - 1) / QUAD)",
        "(uint16_t)((count + QUAD - 1) / QUAD - (count > 32))",
        DAM,
        "replay",
    ),
    Fault(
        "md: the ghosts of other ranks are stale",
        "src/particles/ghosts.c",
        "    exchange.gate = sweep->gate;",
        "exchange.gate = sweep->gate;" + STALE_GHOSTS,
        f"{LANGEVIN} md.rebuild_every=14",
        "ghosts",
        ranks=2,
    ),
    Fault(
        "sph: the ghosts of other ranks are stale",
        "src/particles/ghosts.c",
        "    exchange.gate = sweep->gate;",
        "exchange.gate = sweep->gate;" + STALE_GHOSTS,
        DAM,
        "ghosts",
        ranks=2,
    ),
    Fault(
        "sph: nothing moves",
        "src/workloads/sph/stage.c",
        "    sph->kernels.move(",
        "    if (0) sph->kernels.move(",
        DAM,
        "replay",
    ),
    Fault(
        "sph: the walls' pressures are stale",
        "src/workloads/sph/stage.c",
        "    struct sweep sweep = {",
        "    if (walls && sph->step > 20) return;\n    struct sweep sweep = {",
        DAM,
        "replay",
    ),
    Fault(
        "sph: a bit flips on one rank",
        "src/workloads/sph/step.c",
        "    sph->step += steps;",
        "sph->step += steps; static int flips;"
        + third_particle("sph->particles", "FLOW_DENSITY")
        + flip_bit("sph->step >= 9 && !flips++", "victim", 52),
        DAM,
        "density",
        ranks=2,
    ),
    Fault(
        "sph: the viscosity is off by a ten-thousandth",
        "kernels/pairs/sph_terms.h",
        "(4 * physics->viscosity",
        "(4.0004 * physics->viscosity",
        f"{CAVITY} sph.integrator=symplectic",
        "replay",
    ),
    Fault(
        "sph: the pressure is 1% off, in mixed precision",
        "kernels/pairs/sph_terms.h",
        "real_fma(by_volume, heads,",
        "real_fma(by_volume, (real)1.01 * heads,",
        "spheric2 sph.spacing=0.07 run.steps=20",
        "replay",
    ),
    Fault(
        "pipeline: a sweep is skipped",
        "src/workloads/pipeline/sweep.c",
        "    pipeline_sweep(&",
        "    static int calls;\n    if (++calls != 3) pipeline_sweep(&",
        PIPELINE,
        "corner",
    ),
    Fault(
        "pipeline: a message is stale",
        "src/workloads/pipeline/sweep.c",
        "    items.count[direction] = count;",
        "    items.count[direction] = pipeline->step < 2 || count == 1 ? count : 0;",
        f"{PIPELINE} output.report_every=1",
        "corner",
        ranks=2,
    ),
    Fault(
        "pipeline: the lowest bit of a cell flips on one rank",
        "src/workloads/pipeline/sweep.c",
        "    pipeline->step += steps;",
        "pipeline->step += steps;"
        + flip_bit("pipeline->step == 5", cell_of("pipeline->field", "pipeline->grid.layout"), 0),
        PIPELINE,
        "wrong_cells",
        ranks=2,
    ),
    Fault(
        "sgemm: alpha is off by a thousandth",
        "src/workloads/sgemm/ring.c",
        ".alpha = sgemm->alpha,",
        ".alpha = 1.001F * sgemm->alpha,",
        SGEMM,
        "product",
    ),
    Fault(
        "sgemm: the last term of each sum is dropped",
        "src/workloads/sgemm/ring.c",
        ".depth = sgemm->size,",
        ".depth = sgemm->size - 1,",
        SGEMM,
        "product",
    ),
    Fault(
        "sgemm: a rank keeps its own panel",
        "src/workloads/sgemm/ring.c",
        "        stage.held = stage.arriving;",
        "",
        SGEMM,
        "product",
        ranks=2,
    ),
    Fault(
        "sgemm: one product is skipped",
        "src/workloads/sgemm/sgemm.c",
        "for (int64_t step = 0; step < steps; step++)",
        "for (int64_t step = sgemm->step == 0; step < steps; step++)",
        SGEMM,
        "product",
    ),
    Fault(
        "sgemm: a bit flips on one rank",
        "src/workloads/sgemm/sgemm.c",
        "    sgemm->step += steps;",
        flip_bit("sgemm->step == 0", "(char *)sgemm->c.values.data + 4096", 22)
        + "sgemm->step += steps;",
        SGEMM,
        "product",
        ranks=2,
    ),
]
