"""Ways to break heat."""

from fault import Fault, cell_of, flip_bit

HEAT = "heat2d heat.cells=400x400"
SINGLE = f"{HEAT} heat.precision=single"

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
        "heat: the iterations multiply by a matrix that is off by a millionth",
        "kernels/common/heat_solve.c",
        "const double q = solve->scale *",
        "const double q = 0.999999 * solve->scale *",
        "nafems_t4",
        "true_residual",
    ),
    Fault(
        "heat: a bit flips in one of several materials",
        "src/workloads/heat/volumes/step.c",
        "    heat->step++;",
        "int ranks_self(void);"
        + flip_bit("heat->step == 4", cell_of("heat->now", "heat->grid.layout"), 48)
        + "heat->step++;",
        "tealeaf output.report_every=0",
        "heat_balance",
        ranks=2,
    ),
    Fault(
        "heat: convection is 1% too strong",
        "src/workloads/heat/volumes/model.c",
        "            volumes_link_to(model, index, &now);",
        "struct material off = now; off.transfer *= 1.01; volumes_link_to(model, index, &off);",
        "nafems_t4",
        "replay",
    ),
]
