#include "workloads/heat/volumes/solver.h"

#include "grid/multigrid.h"
#include "parallel/ahead.h"
#include "parallel/allreduce.h"

#include <stdlib.h>

struct solver {
    struct solve solve;
    int64_t max_iterations;
    const struct halo *halo;
    struct multigrid *multigrid;
    struct field direction;
    struct buffer residuals;
    struct ahead ahead; /* a stage is an iteration */
    uint64_t stage;
};

struct solver *solver_create(const struct grid *grid, const struct halo *halo,
                             const double spacing[3], struct solver_settings settings)
{
    struct solver *solver = memory_alloc(1, sizeof *solver);
    const struct solve_control control = {.halt = GATE_NO_HALT};
    *solver = (struct solver){
        .max_iterations = settings.max_iterations,
        .halo = halo,
        .multigrid = multigrid_create(grid, spacing),
        .direction = field_create(grid),
        .residuals = buffer_create(MEMORY_DEVICE, sizeof(double[SOLVER_MAX_ITERATIONS])),
        .ahead = ahead_create(&control, sizeof control, 0),
        .stage = 1};
    const struct multigrid_level *finest = multigrid_finest(solver->multigrid);
    solver->solve = (struct solve){.theta = settings.theta,
                                   .tolerance = settings.tolerance,
                                   .scale = scale_to_one(settings.stiffness),
                                   .r = finest->b,
                                   .z = finest->x,
                                   .p = solver->direction.values.data,
                                   .q = finest->x,
                                   .control = solver->ahead.device.data,
                                   .residuals = solver->residuals.data};
    return solver;
}

void solver_destroy(struct solver *solver)
{
    multigrid_destroy(solver->multigrid);
    field_destroy(&solver->direction);
    buffer_destroy(&solver->residuals);
    ahead_destroy(&solver->ahead);
    free(solver);
}

struct buffer *solver_residuals(struct solver *solver)
{
    return &solver->residuals;
}

static void describe(struct solver *solver, const struct volume_model *model)
{
    solver->solve.after = *model;
    solve_describe(&solver->solve, multigrid_finest(solver->multigrid));
}

void solver_build(struct solver *solver, const struct volume_model *model)
{
    describe(solver, model);
    multigrid_build(solver->multigrid);
}

void solver_update(struct solver *solver, const struct volume_model *model)
{
    describe(solver, model);
    multigrid_update(solver->multigrid);
}

/* A part of the method that ends in a sum over all ranks. */
static void run_part(const struct solve *solve, enum solve_part part, struct gate gate)
{
    solve_sum(solve, part, gate);
    allreduce(&(struct reduction){
        .words = &solve->control->sum.largest, .highest = 1, .sums = TALLY_LIMBS});
    solve_decide(solve, part, gate);
}

static void refresh(const struct solver *solver, void *array, struct gate gate)
{
    halo_refresh(solver->halo, &array, 1, sizeof(double), gate);
}

static void iterate(void *context, uint64_t stage)
{
    const struct solver *solver = context;
    const struct solve *solve = &solver->solve;
    const struct gate gate = ahead_gate(&solver->ahead, stage);
    multigrid_cycle(solver->multigrid, gate); /* z, from r */
    run_part(solve, SOLVE_RZ, gate);
    solve_turn(solve, gate);
    refresh(solver, solve->p, gate);
    run_part(solve, SOLVE_MULTIPLY, gate);
    run_part(solve, SOLVE_MOVE, gate);
}

struct solve_outcome solver_run(struct solver *solver, const struct volume_model *before,
                                const struct volume_model *after, const double *u, double *next)
{
    struct solve *solve = &solver->solve;
    solve->before = *before;
    solve->after = *after;
    solve->u = u;
    solve->next = next;
    run_part(solve, SOLVE_RIGHT_SIDE, gate_open());
    run_part(solve, SOLVE_START, ahead_gate(&solver->ahead, solver->stage));

    const uint64_t last = solver->stage + (uint64_t)solver->max_iterations;
    struct burst_end end = {solver->stage, false};
    while (!end.halted && end.next < last)
        end =
            ahead_run(&solver->ahead, &(struct burst){end.next, last, true, iterate, NULL, solver});
    solver->stage = end.next;

    run_part(solve, SOLVE_FINISH, gate_open());
    refresh(solver, next, gate_open());
    run_part(solve, SOLVE_VERIFY, gate_open());
    struct solve_control control;
    buffer_download(&control, &solver->ahead.device);
    const double first = control.first_rr == 0 ? 1 : control.first_rr;
    return (struct solve_outcome){control.iterations,
                                  sqrt(control.rr / first),
                                  sqrt(control.true_rr / first),
                                  sqrt(control.first_rr) / control.unit,
                                  control.hottest,
                                  solve->tolerance};
}

void solver_warm_up(struct solver *solver, const struct volume_model *model, const double *u,
                    double *next)
{
    struct solver once = *solver;
    struct buffer residual = buffer_create(MEMORY_DEVICE, sizeof(double));
    once.max_iterations = 1;
    once.solve.residuals = residual.data;
    (void)solver_run(&once, model, model, u, next);
    buffer_destroy(&residual);
}
