/* Going through a row of the neighbour list, a quad at a time. */
#pragma once

#include "each.h"
#include "particle_kernels.h"

/* The list streams from memory, so each quad is loaded a turn ahead, and announced two. */
struct row_reader {
    const struct quad *at;
    struct quad ahead;
    int left;
};

KERNEL_INLINE struct row_reader row_open(const struct neighbours *list, int32_t row)
{
    const struct quad *first = neighbour_row(list, row);
    const struct row_reader reader = {first, READ_ONCE(first), list->quads_used[row]};
    return reader;
}

/* While reader->left > 0. */
KERNEL_INLINE struct quad row_next(struct row_reader *reader)
{
    const struct quad quad = reader->ahead;
    if (reader->left > 2)
        read_soon(reader->at + (int64_t)2 * NEIGHBOUR_GROUP);
    reader->at += NEIGHBOUR_GROUP;
    if (--reader->left > 0)
        reader->ahead = READ_ONCE(reader->at);
    return quad;
}
