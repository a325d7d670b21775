"""Ways to break the pipeline and SGEMM."""

from fault import Fault, cell_of, flip_bit

PIPELINE = "pipeline pipeline.cells=400x400 run.steps=5"
SGEMM = "sgemm sgemm.size=256"

FAULTS = [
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
