/* Particles on their way into rows in the order of their ids, as files have them.
 *
 * Each rank gets a `share` of the ids, a `window` of them in each round. A record is a particle's
 * row in its window, and then its words of 4 bytes. */
#pragma once

#include "particle_kernels.h"

enum { ROWS_MAX_WORDS = 64 };

struct row_layout {
    int64_t total, share, window;
    int32_t ranks, rank;
    int32_t words;

    /* Strides and places are counted in words. */
    struct row_word {
        const uint32_t *column;
        int32_t column_stride;
        int32_t place, row_stride; /* in a window */
        uint32_t added;
    } word[ROWS_MAX_WORDS];
};

/* For particle_order(). The bins run through the rounds, and within each through the ranks from
 * this one on. */
C_LINKAGE void rows_bin(const struct particle_view *view, const struct row_layout *layout,
                        int32_t *counts);

/* Make a record of each listed particle. */
C_LINKAGE void rows_pack(const struct row_layout *layout, const int64_t *id, const int32_t *listed,
                         int64_t count, uint32_t *records);

C_LINKAGE void rows_place(const struct row_layout *layout, const uint32_t *records, int64_t count,
                          uint32_t *window);
