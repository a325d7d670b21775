/* Ghosts: copies of the particles in the cells around a rank's own. Functions are collective.
 *
 * Both ends of a message sort the same cells by id. So once a rank knows how many particles each of
 * its ghost cells has, it knows the size of every message and the place of every ghost. */
#pragma once

#include "parallel/exchange.h"
#include "parallel/reduce.h"
#include "particles/particles.h"

/* Given the counts of the owned cells, fetch those of the ghost cells. */
void ghosts_count(struct particles *particles);

/* Refresh these columns in the ghosts. Later work in the main stream may read them. */
void ghosts_refresh(struct particles *particles, column_set columns);

/* Refresh them and call `update` for a group of rows: for the interior while the messages travel.
 * `update` may write those columns only where no other row of the group reads them. Call it in
 * TIMER_COMPUTE. */
struct ghost_sweep {
    column_set columns;
    enum row_role rows;
    void (*update)(void *context, int64_t first_row, int64_t rows, enum stream stream);
    void *context;
    struct gate gate; /* these two as in struct exchange */
    const struct reduction *along;
};

void ghosts_sweep(struct particles *particles, const struct ghost_sweep *sweep);

/* The way back: add the ghosts' values in three columns of 64-bit integers to their owners'. */
void ghosts_return(struct particles *particles, int first_column, struct gate gate);

/* This rank's part of comparing where all ghosts are with where their owners have them: by their
 * points, or by their positions. Not collective. */
struct ghost_tally ghosts_check(struct particles *particles, bool points);
