"""Ways to break SPH."""

from fault import STALE_GHOSTS, Fault, flip_bit, third_particle

DAM = "dambreak2d run.steps=40 output.snapshot_every=0"
AFLOAT = "floating_box sph.spacing=0.04 run.steps=20 output.snapshot_every=0"
CAVITY = "cavity run.steps=40"

FAULTS = [
    Fault(
        "sph: each particle's last neighbours are dropped",
        "kernels/common/neighbour_search.h",
        "(uint16_t)((count + QUAD - 1) / QUAD)",
        "(uint16_t)((count + QUAD - 1) / QUAD - (count > 32))",
        DAM,
        "replay",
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
        "sph: the load on an obstacle is 1% off",
        "kernels/pairs/sph_loads.c",
        "job->gradient * own.force[axis]",
        "(job->solid->type == SPH_WALL ? 1 : 1.01) * job->gradient * own.force[axis]",
        AFLOAT,
        "momentum",
    ),
]
