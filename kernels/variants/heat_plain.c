/* The textbook loop of the heat equation, for the CPU: a row of cells for each item. */
#include "each.h"
#include "variant_kernels.h"

struct step {
    struct heat_problem problem;
    void *next;
    const void *u;
    struct box cells;
};

/* C has no templates. NOLINTBEGIN(bugprone-macro-parentheses) */
#define STEP_CELLS(real)                                                                           \
    const real *u = step->u;                                                                       \
    real *next = step->next, weight[HEAT_WEIGHTS];                                                 \
    for (int k = 0; k < HEAT_WEIGHTS; k++)                                                         \
        weight[k] = (real)step->problem.weight[k];                                                 \
    for (int64_t at = first; at < first + box_size(step->cells, 0); at++)                          \
    next[at] = grid->dims == 2                                                                     \
                   ? HEAT_UPDATE_2D(weight, u[at], u[at - 1], u[at + 1], u[at - row], u[at + row]) \
                   : HEAT_UPDATE_3D(weight, u[at], u[at - 1], u[at + 1], u[at - row], u[at + row], \
                                    u[at - plane], u[at + plane])
/* NOLINTEND(bugprone-macro-parentheses) */

KERNEL_INLINE void step_row(const struct step *step, int32_t item)
{
    const struct grid_layout *grid = &step->problem.grid;
    const int64_t *lo = step->cells.lo, ny = box_size(step->cells, 1);
    const int64_t first = grid_offset(grid, lo[0], lo[1] + item % ny, lo[2] + item / ny);
    const int64_t row = grid->stride[1], plane = grid->stride[2];
    if (grid->real_bytes == sizeof(double)) {
        STEP_CELLS(double);
    } else {
        STEP_CELLS(float);
    }
}

void heat_plain(const struct heat_problem *problem, void *next, const void *u, struct box cells,
                enum stream queue)
{
    const struct step step = {*problem, next, u, cells};
    FOR_EACH(step_row, &step, box_size(cells, 1) * box_size(cells, 2), queue);
}
