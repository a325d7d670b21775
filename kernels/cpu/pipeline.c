/* The wavefront in tiles. Those on one anti-diagonal do not depend on each other. */
#include "physics/pipeline.h"
#include "cells.h"
#include "pipeline_kernels.h"
#include "queue.h"

static const int64_t TILE[3] = {512, 64, 1};

/* Each cell waits for the one to its left, so several rows go together to keep the adders busy. */
enum { ROWS_TOGETHER = 4 };

static inline void sweep_rows(double *first, int64_t stride, int64_t columns, int rows)
{
    double left[ROWS_TOGETHER];
    for (int row = 0; row < rows; row++)
        left[row] = first[row * stride - 1];
    for (double *top = first; top < first + columns; top++) {
        double above = top[-stride], diagonal = top[-stride - 1];
        for (int row = 0; row < rows; row++) {
            above = pipeline_cell(left[row], above, diagonal);
            diagonal = left[row];
            top[row * stride] = left[row] = above;
        }
    }
}

static void sweep_tile(const struct grid_layout *grid, double *field, struct box tile)
{
    double *top = field + grid_offset(grid, tile.lo[0], tile.lo[1], 0);
    const int64_t stride = grid->stride[1], rows = box_size(tile, 1);
    int64_t row = 0;
    for (; row + ROWS_TOGETHER <= rows; row += ROWS_TOGETHER)
        sweep_rows(top + row * stride, stride, box_size(tile, 0), ROWS_TOGETHER);
    for (; row < rows; row++)
        sweep_rows(top + row * stride, stride, box_size(tile, 0), 1);
}

int64_t pipeline_workspace_bytes(struct box cells)
{
    (void)cells;
    return 0;
}

struct sweep {
    struct grid_layout grid;
    double *field;
    struct box cells;
};

static void run_sweep(const void *argument)
{
    const struct sweep *sweep = argument;
    const struct box cells = sweep->cells;
    const int64_t across = divide_up(box_size(cells, 0), TILE[0]);
    const int64_t down = divide_up(box_size(cells, 1), TILE[1]);
#pragma omp parallel if (across > 1 && down > 1)
    for (int64_t diagonal = 0; diagonal < across + down - 1; diagonal++) {
        const int64_t first = max64(diagonal - down + 1, 0), end = min64(diagonal + 1, across);
#pragma omp for schedule(static)
        for (int64_t x = first; x < end; x++)
            sweep_tile(&sweep->grid, sweep->field,
                       box_tile(cells, TILE, (diagonal - x) * across + x));
    }
}

void pipeline_sweep(const struct grid_layout *grid, double *field, struct box cells,
                    void *workspace)
{
    (void)workspace;
    const struct sweep sweep = {*grid, field, cells};
    queue_call(run_sweep, &sweep, sizeof sweep, STREAM_MAIN);
}

int64_t pipeline_count_wrong(const struct grid_layout *grid, const double *field)
{
    device_wait(STREAM_MAIN);
    int64_t wrong = 0;
#pragma omp parallel for collapse(2) reduction(+ : wrong)
    FOR_EACH_CELL(grid->owned, x, y, z)
    wrong += pipeline_is_wrong(grid, field, x, y);
    return wrong;
}
