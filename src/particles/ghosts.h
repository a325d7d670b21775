/* Ghosts: copies of the particles in the cells around a rank's own. Functions are collective.
 *
 * Both ends of a message sort the same cells by id. So once a rank knows how many particles each of
 * its ghost cells has, it knows the size of every message and the place of every ghost. */
#pragma once

#include "parallel/reduce.h"
#include "particles/particles.h"

struct ghosts *ghosts_create(struct particles *particles, enum transport transport);
void ghosts_destroy(struct ghosts *ghosts);

/* Call it before the first layout, and whenever the cuts have moved. */
void ghosts_follow_cuts(struct ghosts *ghosts);

/* Given the counts of the owned cells in particles->cell_start, fetch those of the ghost cells, and
 * turn them all into starts. Sets the owned particles' list, as if all were active. Returns the
 * number of particles with ghosts, after waiting for the main stream. */
int64_t ghosts_lay_out(struct ghosts *ghosts);

/* Refresh these columns in the ghosts. Later work in the main stream may read them. */
void ghosts_refresh(struct ghosts *ghosts, column_set columns);

/* Refresh them and call `update` for a group of rows: with `overlap`, for the interior while the
 * messages travel. `update` may write those columns only where no other row of the group reads
 * them. Call it in TIMER_COMPUTE. */
struct ghost_sweep {
    column_set columns;
    bool overlap;
    void (*update)(void *context, int64_t first_row, int64_t rows, enum stream stream);
    void *context;
    enum row_role rows;
};

void ghosts_sweep(struct ghosts *ghosts, const struct ghost_sweep *sweep);

/* This rank's part of comparing where all ghosts are with where their owners have them: by their
 * points, or by their positions. Not collective. */
struct ghost_tally ghosts_check(struct ghosts *ghosts, bool points);
