/* The recurrence of the p2p kernel of the Parallel Research Kernels. */
#pragma once

#include "grid_kernels.h"

/* The order of operations is part of the result. */
SHARED_INLINE double pipeline_cell(double left, double above, double diagonal)
{
    return (left + above) - diagonal;
}

/* True for NaN. The first cell cannot be judged, since the origin changes after each sweep. */
SHARED_INLINE bool pipeline_is_wrong(const struct grid_layout *grid, const double *field, int64_t x,
                                     int64_t y)
{
    const double *cell = field + grid_offset(grid, x, y, 0), *above = cell - grid->stride[1];
    return (*cell != pipeline_cell(cell[-1], above[0], above[-1])) & (x + y > 0);
}
