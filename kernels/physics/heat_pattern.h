/* The value of a heat_pattern in one cell. Only back ends include this: it needs their Philox. */
#pragma once

#include "heat_kernels.h"
#include "philox.h"

/* The disc of CSC's heat-equation mini-app, whose indices start at 1; a sphere in 3-D. */
SHARED_INLINE bool heat_in_ball(int dims, const int64_t shape[3], const int64_t cell[3])
{
    const double radius = (double)shape[0] / 6.0;
    int64_t distance_squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t from_centre = axis < dims ? (cell[axis] + 1) - shape[axis] / 2 + 1 : 0;
        distance_squared += from_centre * from_centre;
    }
    return (double)distance_squared < radius * radius;
}

DEVICE_INLINE double heat_pattern_at(const struct heat_pattern *pattern,
                                     const struct grid_layout *grid, int64_t x, int64_t y,
                                     int64_t z)
{
    const int64_t cell[3] = {x, y, z};
    double shape = 1.0;
    switch (pattern->shape) {
    case HEAT_SHAPE_FLAT:
        break;
    case HEAT_SHAPE_BALL:
        shape = heat_in_ball(grid->dims, grid->shape, cell);
        break;
    case HEAT_SHAPE_PRODUCT:
        for (int axis = 0; axis < 3; axis++)
            shape *= pattern->profile[axis][cell[axis] - grid->owned.lo[axis]];
        break;
    case HEAT_SHAPE_NOISE:
        shape = random_uniform(random_draw(pattern->seed, RANDOM_HEAT_NOISE,
                                           (uint64_t)cell_number(grid->shape, x, y, z), 0));
        break;
    }
    return fma(pattern->amplitude, shape, pattern->base);
}

DEVICE_INLINE double heat_pattern_distance(const struct heat_pattern *pattern,
                                           const struct grid_layout *grid, const void *u, int64_t x,
                                           int64_t y, int64_t z)
{
    return fabs(grid_get(grid, u, grid_offset(grid, x, y, z)) -
                heat_pattern_at(pattern, grid, x, y, z));
}
