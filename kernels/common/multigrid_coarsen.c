/* The equations of a coarser level, by halving one axis, much as hypre's PFMG does.
 *
 * Along that axis the odd cells are eliminated exactly, as resistors in series, so a jump or a thin
 * layer keeps its resistance on every level. What else they have goes to their two neighbours, in
 * the shares by which they are interpolated. So the stencil keeps its five or seven points. */
#include "physics/multigrid.h"

struct coarsen_job {
    struct multigrid_level fine, coarse;
    const float *along, *wall; /* the fine level's, for its axis */
};

/* A coarse cell's offset, and that of the fine cell that it is; and the steps along the axis. */
struct pairing {
    int64_t at, step, even, fine_step;
    bool has_odd; /* after the even one */
};

KERNEL_INLINE struct pairing pairing_of(const struct coarsen_job *job, struct cell cell)
{
    const struct grid_layout *fine = &job->fine.grid, *coarse = &job->coarse.grid;
    const int axis = job->fine.axis;
    const int32_t even = 2 * cell_along(cell, axis);
    const struct pairing pairing = {cell_offset(coarse, cell), grid_stride(coarse, axis),
                                    cell_offset(fine, cell_moved(cell, axis, even)),
                                    grid_stride(fine, axis), even + 1 < fine->shape[axis]};
    return pairing;
}

KERNEL_INLINE void find_shares(const struct coarsen_job *job, struct cell cell)
{
    const struct pairing pair = pairing_of(job, cell);
    const int64_t odd = pair.even + pair.fine_step;
    const double low = job->along[pair.even], high = job->along[odd];
    const double all = pair.has_odd ? low + high + job->wall[odd] : 0;

    /* A fin of one cell would vanish. It joins the cell before it. */
    const bool moves =
        pair.has_odd && low + high == 0 && level_diagonal(&job->fine, cell.dims, odd) > 0;
    job->coarse.share[0][pair.at] = moves ? 1 : (float)divided_or_zero(low, all);
    job->coarse.share[1][pair.at] = (float)divided_or_zero(high, all);
}

/* With the mean of the shares at two places. */
KERNEL_INLINE float lumped(const struct coarsen_job *job, struct pairing pair, const float *fine,
                           int64_t other)
{
    const float *low = job->coarse.share[0], *high = job->coarse.share[1];
    const double after = ((double)low[pair.at] + low[other]) / 2;
    const double before = ((double)high[pair.at - pair.step] + high[other - pair.step]) / 2;
    return (float)(fine[pair.even] + after * fine[pair.even + pair.fine_step] +
                   before * fine[pair.even - pair.fine_step]);
}

/* Two odd cells side by side that follow different neighbours, as at the corner of a metal, conduct
 * between those. Without this the coarse level has modes that are far too soft. */
KERNEL_INLINE double bridge(const struct coarsen_job *job, int64_t at, int64_t other, double link)
{
    const float *low = job->coarse.share[0], *high = job->coarse.share[1];
    const double apart = ((double)low[at] - low[other]) * ((double)high[other] - high[at]);
    return link * larger_double(apart, 0) / 2;
}

KERNEL_INLINE void coarsen(const struct coarsen_job *job, struct cell cell)
{
    const struct multigrid_level *fine = &job->fine, *coarse = &job->coarse;
    const struct pairing pair = pairing_of(job, cell);
    const int64_t at = pair.at, odd = pair.even + pair.fine_step;
    double along = job->along[pair.even] * (pair.has_odd ? (double)coarse->share[1][at] : 1);
    coarse->leak[at] = lumped(job, pair, fine->leak, at);
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        if (axis < cell.dims)
            coarse->wall[axis][at] = lumped(job, pair, fine->wall[axis], at);
        if (axis >= cell.dims || axis == fine->axis)
            continue;
        const float *link = fine->link[axis];
        const int64_t step = grid_stride(&coarse->grid, axis);
        coarse->link[axis][at] = lumped(job, pair, link, at + step);
        along += bridge(job, at, at + step, link[odd]) +
                 bridge(job, at, at - step, link[odd - grid_stride(&fine->grid, axis)]);
    }
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        if (axis == fine->axis)
            coarse->link[axis][at] = coarse->grid.shape[axis] > 1 ? (float)along : 0;
}

DEFINE_EACH_CELL(each_find_shares, find_shares, struct coarsen_job)
DEFINE_EACH_CELL(each_coarsen, coarsen, struct coarsen_job)

static void launch(void (*kernel)(const struct coarsen_job *, struct cell_launch),
                   const struct multigrid_level *fine, const struct multigrid_level *coarse,
                   struct box box)
{
    const struct coarsen_job job = {*fine, *coarse, fine->link[fine->axis], fine->wall[fine->axis]};
    struct cell_launch cells = cells_owned(&coarse->grid, gate_open());
    cells.box = box;
    kernel(&job, cells);
}

void multigrid_find_shares(const struct multigrid_level *fine, const struct multigrid_level *coarse,
                           struct box box)
{
    launch(each_find_shares, fine, coarse, box);
}

void multigrid_coarsen(const struct multigrid_level *fine, const struct multigrid_level *coarse,
                       struct box box)
{
    launch(each_coarsen, fine, coarse, box);
}

struct weakness_job {
    struct multigrid_level level;
    int axis;
};

/* Iterations grow with the root. The limit keeps a few wires from outweighing all between them. */
KERNEL_INLINE double weakness(const struct weakness_job *job, struct cell cell)
{
    const double most = 1e4;
    const struct multigrid_level *level = &job->level;
    const int64_t at = cell_offset(&level->grid, cell);
    double own = 0, strongest = 0;
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        if (axis < cell.dims) {
            const double tie = level->leak[at] + level_links(level, at, axis);
            own = axis == job->axis ? tie : own;
            strongest = larger_double(strongest, tie);
        }
    return sqrt(divided_or_zero(strongest, larger_double(own, strongest / most)));
}

DEFINE_CELL_SUM(sum_weakness, weakness, struct weakness_job)

void multigrid_add_weakness(const struct multigrid_level *level, int axis, struct tally *sum)
{
    const struct weakness_job job = {*level, axis};
    sum_weakness(&job, cells_summed(&level->grid, gate_open(), sum));
}
