/* A Cartesian grid of boxes, one per rank. Nothing here communicates. */
#pragma once

#include "base/input.h"
#include "box.h"
#include "parallel/neighbour.h"

/* Ranks are numbered with x fastest. The rank at place p along an axis owns the cells from
 * cuts[axis][p] up to cuts[axis][p + 1]. Cuts may lie anywhere, as long as they rise. */
struct decomposition {
    int dims;
    int64_t ranks[3];
    int64_t shape[3];
    int64_t *cuts[3];
    bool loopback; /* a rank's halos for itself go in messages too */
};

/* Find the grid of `count` ranks that cuts through the fewest cells, and leaves none without cells.
 * Returns false if there is none. With `per_rank`, the shape is that of one rank's box, and the
 * best grid is the one nearest to a square or cube. */
bool decomposition_best_ranks(int dims, const int64_t shape[3], bool per_rank, int count,
                              int64_t ranks[3]);

/* The same, as [parallel] decomposition asks. Refuses what cannot be done, in a message that
 * names the `cells` that cannot be cut. */
void decomposition_choose_ranks(const struct input *input, int dims, const int64_t shape[3],
                                const char *cells, bool per_rank, int count, int64_t ranks[3]);

/* For a 2-D method that puts all ranks along one axis. Refuses any other counts. */
void decomposition_choose_line(const struct input *input, int axis, int count, int64_t ranks[3]);

/* Boxes whose sizes differ by at most one cell along each axis. */
struct decomposition decomposition_create(int dims, const int64_t shape[3], const int64_t ranks[3]);
void decomposition_destroy(struct decomposition *decomposition);

void decomposition_place(const struct decomposition *decomposition, int rank, int64_t place[3]);
int decomposition_rank(const struct decomposition *decomposition, const int64_t place[3]);
struct box decomposition_box(const struct decomposition *decomposition, int rank);

/* What `rank` calls `other` as the end of a link, which crosses the periodic faces of some axes. */
int decomposition_neighbour(const struct decomposition *decomposition, int rank, int other,
                            int axes);

/* Whether what crosses an axis, between boxes or round its ends, goes in messages. */
bool decomposition_sends_along(const struct decomposition *decomposition, int axis);

/* The place along an axis that owns this cell, or the nearest place for a cell outside. */
int64_t decomposition_owner(const struct decomposition *decomposition, int axis, int64_t cell);

/* A rank with as many neighbours as any has. */
int decomposition_middle_rank(const struct decomposition *decomposition);

/* What such a rank receives in messages. */
struct halo_traffic {
    int neighbours;
    double messages, bytes; /* in a step */
    double ghost_share;     /* its ghosts from those neighbours, over what it owns */
};
