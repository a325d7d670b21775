"""Ways to break molecular dynamics."""

from fault import STALE_GHOSTS, Fault, flip_bit, third_particle

MELT = "lj_melt md.lattice_cells=6 run.steps=60"
LANGEVIN = f"{MELT} md.thermostat=langevin"
COPPER = "eam_copper md.lattice_cells=5 run.steps=20"

FAULTS = [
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
        "src/workloads/md/baths.c",
        ".noise = sqrt(",
        ".noise = 1.01 * sqrt(",
        LANGEVIN,
        "replay",
    ),
    Fault(
        "md: a bit flips on one rank",
        "src/workloads/md/bursts.c",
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
        "kernels/physics/md_bath.h",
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
        "md: three-body forces miss a millionth of an angle's pull",
        "kernels/pairs/md_stillinger_weber.c",
        "across = 2 * with",
        "across = (real)2.000002 * with",
        "silicon md.lattice_cells=3 run.steps=20",
        "replay",
    ),
    Fault(
        "md: the barostat does not slow the atoms down",
        "kernels/common/md_box.c",
        "(turn->box.rate[axis] + common)",
        "common",
        f"{MELT} md.barostat=iso md.pressure=9 md.pressure_damping=0.5",
        "energy_drift",
    ),
    Fault(
        "md: under Langevin noise, the barostat misses a thousandth of its pressure",
        "kernels/common/md_box.c",
        "barostat->pressure * volume_of(box) +",
        "0.999 * barostat->pressure * volume_of(box) +",
        f"{LANGEVIN} md.barostat=iso md.pressure=9",
        "replay",
    ),
    Fault(
        "md: the minimiser climbs",
        "kernels/common/md_fire.c",
        "steering.push += fire->dt",
        "steering.push -= 99 * fire->dt",
        "copper_vacancy run.steps=20",
        "energy_rise",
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
        "md: the ghosts of other ranks are stale",
        "src/particles/ghosts.c",
        "    exchange.gate = sweep->gate;",
        "exchange.gate = sweep->gate;" + STALE_GHOSTS,
        f"{LANGEVIN} md.rebuild_every=14",
        "ghosts",
        ranks=2,
    ),
]
