/* How a GPU thread fills a row of the neighbour list, for common/particle_neighbours.c.
 *
 * It notes its neighbours as bits, and writes them out at the end. The threads of a warp find
 * different numbers in each run of particles but nearly the same in all, so they then keep in step,
 * and store their quads side by side. */
#pragma once

#include "near_run.h"

constexpr uint32_t KEPT_NOTES = 32; /* enough for a whole row in the usual cases */

struct row {
    int32_t count, written, room; /* neighbours */
    quad *next;
    note *ring; /* apart from the rest, which can then stay in registers; no note is empty */
    uint32_t notes_added, notes_taken;
    note taken; /* what is left of the latest */
};

#define OPEN_ROW(row, list, number)                                                                \
    note row##_ring[KEPT_NOTES];                                                                   \
    struct row row = {                                                                             \
        0, 0, (list)->quads_per_row * QUAD, neighbour_row(list, number), row##_ring, 0, 0, {0, 0}}

KERNEL_INLINE void add_note(struct row *row, int32_t first, uint32_t near)
{
    row->ring[row->notes_added++ % KEPT_NOTES] = {first, near};
    row->count += near_count(near);
}

KERNEL_INLINE void write_whole_quads(struct row *row)
{
    for (; row->written + QUAD <= row->count; row->written += QUAD) {
        quad found;
#pragma unroll
        for (int k = 0; k < QUAD; k++) {
            if (row->taken.near == 0)
                row->taken = row->ring[row->notes_taken++ % KEPT_NOTES];
            found.index[k] = row->taken.first + near_take(&row->taken.near);
        }
        if (row->written < row->room) {
            *row->next = found;
            row->next += NEIGHBOUR_GROUP;
        }
    }
}

KERNEL_INLINE void row_add_run(struct row *row, const struct seeker *seeker, int32_t first,
                               int count)
{
    const uint32_t near = near_in_run(seeker, first, count);
    if (near)
        add_note(row, first, near);
    if (row->notes_added - row->notes_taken > KEPT_NOTES - QUAD) /* row_close() needs the rest */
        write_whole_quads(row);
}

KERNEL_INLINE void row_close(struct row *row, int32_t i)
{
    while (row->count % QUAD != 0)
        add_note(row, i, TOP_BIT);
    write_whole_quads(row);
}
