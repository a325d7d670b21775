/* Loops over the cells of a box. */
#pragma once

#include "box.h"

/* Three nested loops: after `#pragma omp for collapse(2)`, threads share out the rows. */
#define FOR_EACH_CELL(box, x, y, z)                                                                \
    for (int64_t z = (box).lo[2]; z < (box).hi[2]; z++)                                            \
        for (int64_t y = (box).lo[1]; y < (box).hi[1]; y++)                                        \
            for (int64_t x = (box).lo[0]; x < (box).hi[0]; x++)
