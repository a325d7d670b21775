/* Heat fields given by a formula. */
#include "cells.h"
#include "physics/heat_pattern.h"

__global__ static void fill_cells(grid_layout grid, void *u, box cells, heat_pattern pattern)
{
    FOR_EACH_CELL(cells, x, y, z)
    grid_set(&grid, u, grid_offset(&grid, x, y, z), heat_pattern_at(&pattern, &grid, x, y, z));
}

void heat_fill(const grid_layout *grid, void *u, box cells, const heat_pattern *pattern)
{
    LAUNCH(fill_cells, cell_blocks(cells), CELL_THREADS, STREAM_MAIN, *grid, u, cells, *pattern);
}

SHARED_INLINE void keep_larger(double *largest, const double *other)
{
    *largest = fmax(*largest, *other);
}

__global__ static void measure_distance(grid_layout grid, const void *u, heat_pattern pattern,
                                        void *partials)
{
    double largest = 0.0;
    FOR_EACH_CELL(grid.owned, x, y, z)
    largest = fmax(largest, heat_pattern_distance(&pattern, &grid, u, x, y, z));
    reduce_block<double, keep_larger>(largest, partials);
}

double heat_distance(const grid_layout *grid, const void *u, const heat_pattern *pattern)
{
    const dim3 blocks = cell_blocks(grid->owned);
    LAUNCH(measure_distance, blocks, CELL_THREADS, STREAM_MAIN, *grid, u, *pattern, gpu.partials);
    return reduce_partials<double, keep_larger>(blocks);
}
