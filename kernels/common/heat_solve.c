/* Conjugate gradients for heat. The matrix is never stored: its rows come from the materials. */
#include "physics/gate.h"
#include "physics/volumes.h"
#include "solve_kernels.h"

struct describe_job {
    struct solve solve;
    struct multigrid_level level;
};

KERNEL_INLINE void describe(const struct describe_job *job, struct cell cell)
{
    const struct volume_model *model = &job->solve.after;
    const int64_t at = cell_offset(&model->grid, cell);
    const double factor = job->solve.theta * job->solve.scale;
    double leak = material_of(model, cell)->inertia * job->solve.scale;
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        double wall = 0, link = 0;
        for (int side = 0; side < 2 && axis < cell.dims; side++) {
            const bool solid =
                model->materials[model->map[neighbour_of(model, at, axis, side)]].kind ==
                MATERIAL_SOLID;
            const double conductance = factor * link_at(model, cell, axis, side).conductance;
            wall += solid ? 0 : conductance;
            link = solid && model->grid.shape[axis] > 1 ? conductance : 0;
        }
        if (axis < cell.dims) {
            job->level.link[axis][at] = (float)link;
            job->level.wall[axis][at] = (float)wall;
        }
        leak += wall;
    }
    job->level.leak[at] = (float)leak;
}

DEFINE_EACH_CELL(each_describe, describe, struct describe_job)

void solve_describe(const struct solve *solve, const struct multigrid_level *level)
{
    const struct describe_job job = {*solve, *level};
    each_describe(&job, cells_owned(&level->grid, gate_open()));
}

/* The right side of the method's equation, if the step ends at `end`. */
KERNEL_INLINE double mean_heating(const struct solve *solve, const double *end, struct cell cell)
{
    const double after = solve->theta * heating(&solve->after, end, cell);
    return solve->theta == 1 ? after
                             : after + (1 - solve->theta) * heating(&solve->before, solve->u, cell);
}

KERNEL_INLINE double right_side(const struct solve *solve, struct cell cell)
{
    const int64_t at = cell_offset(&solve->after.grid, cell);
    return solve->r[at] = mean_heating(solve, solve->u, cell);
}

KERNEL_INLINE double start(const struct solve *solve, struct cell cell)
{
    const int64_t at = cell_offset(&solve->after.grid, cell);
    const double r = solve->r[at] * solve->control->unit;
    solve->r[at] = r;
    solve->next[at] = solve->p[at] = 0;
    return r * r;
}

KERNEL_INLINE double r_dot_z(const struct solve *solve, struct cell cell)
{
    const int64_t at = cell_offset(&solve->after.grid, cell);
    return solve->r[at] * solve->z[at];
}

KERNEL_INLINE void turn(const struct solve *solve, struct cell cell)
{
    const int64_t at = cell_offset(&solve->after.grid, cell);
    solve->p[at] = fma(solve->control->beta, solve->p[at], solve->z[at]);
}

KERNEL_INLINE double multiply(const struct solve *solve, struct cell cell)
{
    const struct volume_model *model = &solve->after;
    const int64_t at = cell_offset(&model->grid, cell);
    const double p = solve->p[at];
    double out = 0;
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        if (axis < cell.dims)
            out += fma(link_at(model, cell, axis, 0).conductance,
                       p - solve->p[neighbour_of(model, at, axis, 0)],
                       link_at(model, cell, axis, 1).conductance *
                           (p - solve->p[neighbour_of(model, at, axis, 1)]));
    const double q = solve->scale * fma(material_of(model, cell)->inertia, p, solve->theta * out);
    solve->q[at] = q;
    return p * q;
}

KERNEL_INLINE double move(const struct solve *solve, struct cell cell)
{
    const int64_t at = cell_offset(&solve->after.grid, cell);
    const double alpha = solve->control->alpha;
    const double change = fma(alpha, solve->p[at], solve->next[at]);
    const double r = fma(-alpha, solve->q[at], solve->r[at]);
    solve->next[at] = change;
    solve->r[at] = r;
    return r * r;
}

KERNEL_INLINE double finish(const struct solve *solve, struct cell cell)
{
    const int64_t at = cell_offset(&solve->after.grid, cell);
    const double u = solve->u[at];
    const double next = fma(solve->next[at], solve->scale / solve->control->unit, u);
    solve->next[at] = next;
    return larger_double(fabs(next), fabs(u));
}

/* What the rounding of a cell's heating goes with. */
KERNEL_INLINE double heating_size(const struct volume_model *model, double hottest,
                                  struct cell cell)
{
    double size = fabs(material_of(model, cell)->power);
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        for (int side = 0; side < 2 && axis < cell.dims; side++) {
            const struct coupling link = link_at(model, cell, axis, side);
            size += fma(link.conductance, hottest, fabs(link.supply));
        }
    return size;
}

/* From the temperatures themselves, and by other code than the iterations used. */
KERNEL_INLINE double verify(const struct solve *solve, struct cell cell)
{
    const int64_t at = cell_offset(&solve->after.grid, cell);
    const struct material *own = material_of(&solve->after, cell);
    const double hottest = solve->control->hottest;
    double terms = own->inertia * hottest + heating_size(&solve->after, hottest, cell);
    if (solve->theta < 1)
        terms += heating_size(&solve->before, hottest, cell);
    const double residual =
        mean_heating(solve, solve->next, cell) - own->inertia * (solve->next[at] - solve->u[at]);
    const double excess = (fabs(residual) - fma(solve_rounding(solve->control->iterations), terms,
                                                SOLVE_NEGLIGIBLE)) *
                          solve->control->unit;
    return excess < 0 ? 0 : excess * excess;
}

#define SOLVE_RUN(solve, ...) model_run(&(solve)->after, __VA_ARGS__)

DEFINE_CELL_SUM_IN_RUNS(sum_right_side, right_side, struct solve, SOLVE_RUN)
DEFINE_CELL_SUM(sum_start, start, struct solve)
DEFINE_CELL_SUM(sum_r_dot_z, r_dot_z, struct solve)
DEFINE_CELL_SUM_IN_RUNS(sum_multiply, multiply, struct solve, SOLVE_RUN)
DEFINE_CELL_SUM(sum_move, move, struct solve)
DEFINE_CELL_SUM(sum_finish, finish, struct solve)
DEFINE_CELL_SUM_IN_RUNS(sum_verify, verify, struct solve, SOLVE_RUN)
DEFINE_EACH_CELL(each_turn, turn, struct solve)

void solve_sum(const struct solve *solve, enum solve_part part, struct gate gate)
{
    static void (*const kernels[])(const struct solve *, struct cell_launch) = {
        sum_right_side, sum_start, sum_r_dot_z, sum_multiply, sum_move, sum_finish, sum_verify};
    kernels[part](solve, cells_summed(&solve->after.grid, gate, &solve->control->sum));
}

void solve_turn(const struct solve *solve, struct gate gate)
{
    each_turn(solve, cells_owned(&solve->after.grid, gate));
}

struct decision {
    struct solve_control *control;
    double *residuals, tolerance;
    enum solve_part part;
    struct gate gate, next;
};

/* Returns an estimate of the next sum. */
KERNEL_INLINE double take_sum(const struct decision *job, struct solve_control *control)
{
    const double sum = tally_total(control->sum);
    switch (job->part) {
    case SOLVE_RIGHT_SIDE:
        control->largest = tally_largest(&control->sum);
        control->unit = scale_to_one(control->largest);
        return 1;
    case SOLVE_START:
        control->first_rr = control->rr = control->largest < SOLVE_NEGLIGIBLE ? 0 : sum;
        control->iterations = 0;
        if (!(control->rr > 0))
            close_gate(job->gate);
        return sum;
    case SOLVE_RZ:
        control->beta = control->iterations > 0 ? sum / control->rz : 0;
        return control->rz = sum;
    case SOLVE_MULTIPLY:
        control->alpha = control->rz / sum;
        return control->rr;
    case SOLVE_MOVE:
        job->residuals[control->iterations] = sqrt(sum / control->first_rr);
        if (!(job->residuals[control->iterations++] > job->tolerance))
            close_gate(job->next);
        return control->rr = sum;
    case SOLVE_FINISH:
        control->hottest = tally_largest(&control->sum);
        return job->tolerance * job->tolerance * control->first_rr;
    case SOLVE_VERIFY:
        control->true_rr = sum;
        break;
    }
    return 1;
}

KERNEL_INLINE void decide(const struct decision *job, int32_t only)
{
    (void)only;
    struct solve_control *control = job->control;
    if (gate_is_closed(job->gate))
        return;
    control->sum = tally_empty(take_sum(job, control));
}

void solve_decide(const struct solve *solve, enum solve_part part, struct gate gate)
{
    const struct gate next = {gate.halt, gate.stage + 1};
    const struct decision job = {
        solve->control, solve->residuals, solve->tolerance, part, gate, next};
    FOR_EACH(decide, &job, 1, STREAM_MAIN);
}
