/* Heat fields given by a formula. */
#include "physics/heat_pattern.h"
#include "cells.h"

void heat_fill(const struct grid_layout *grid, void *u, struct box box,
               const struct heat_pattern *pattern)
{
    device_wait(STREAM_MAIN);
#pragma omp parallel for collapse(2)
    FOR_EACH_CELL(box, x, y, z)
    grid_set(grid, u, grid_offset(grid, x, y, z), heat_pattern_at(pattern, grid, x, y, z));
}

double heat_distance(const struct grid_layout *grid, const void *u,
                     const struct heat_pattern *pattern)
{
    device_wait(STREAM_MAIN);
    double largest = 0.0;
#pragma omp parallel for collapse(2) reduction(max : largest)
    FOR_EACH_CELL(grid->owned, x, y, z)
    largest = fmax(largest, heat_pattern_distance(pattern, grid, u, x, y, z));
    return largest;
}
