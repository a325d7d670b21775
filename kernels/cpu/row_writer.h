/* How a core fills a row of the neighbour list, for common/particle_neighbours.c. */
#pragma once

#include "near_run.h"

struct row {
    int32_t count, room; /* neighbours */
    struct quad *quads;
};

#define OPEN_ROW(row, list, number)                                                                \
    struct row row = {0, (list)->quads_per_row * QUAD, neighbour_row(list, number)}

KERNEL_INLINE void row_add(struct row *row, int32_t index)
{
    if (row->count < row->room)
        row->quads[(uint32_t)row->count / QUAD].index[(uint32_t)row->count % QUAD] = index;
    row->count++;
}

/* Add the neighbours among up to RUN_LENGTH particles. */
KERNEL_INLINE void row_add_run(struct row *row, const struct seeker *seeker, int32_t first,
                               int count)
{
    for (uint32_t near = near_in_run(seeker, first, count); near;)
        row_add(row, first + near_take(&near));
}

/* Fill the last quad up with the particle's own index. */
KERNEL_INLINE void row_close(struct row *row, int32_t i)
{
    while (row->count % QUAD != 0)
        row_add(row, i);
}
