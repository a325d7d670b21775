/* Kernels for any scalar field on a grid. All fields are in device memory. */
#pragma once

#include "box.h"
#include "device.h"
#include "physics/summary.h"

/* The owned part of every row starts at a multiple of this many bytes. A field also has this much
 * room before its first and after its last ghost cell, so kernels may read whole vectors. */
enum { GRID_ROW_ALIGNMENT = 128 };

/* Where one rank's part of a field lies in memory. Cells are named by their global indices. */
struct grid_layout {
    int dims;
    int real_bytes;    /* sizeof(float) or sizeof(double) */
    int64_t shape[3];  /* of the global grid */
    struct box owned;  /* ghost cells lie around it */
    int64_t stride[3]; /* in values; stride[0] is 1 */
    int64_t origin;    /* the offset that cell (0, 0, 0) would have */
};

SHARED_INLINE int64_t grid_offset(const struct grid_layout *grid, int64_t x, int64_t y, int64_t z)
{
    return grid->origin + x + y * grid->stride[1] + z * grid->stride[2];
}

/* For code that runs seldom, and so is not compiled once per precision. */
SHARED_INLINE double grid_get(const struct grid_layout *grid, const void *field, int64_t offset)
{
    return grid->real_bytes == sizeof(double) ? ((const double *)field)[offset]
                                              : ((const float *)field)[offset];
}

SHARED_INLINE void grid_set(const struct grid_layout *grid, void *field, int64_t offset,
                            double value)
{
    if (grid->real_bytes == sizeof(double))
        ((double *)field)[offset] = value;
    else
        ((float *)field)[offset] = (float)value;
}

/* ---- Reductions. They follow the work in the main stream and wait for it. ---- */

/* A cell's weight is the product of one factor per axis, each at most 1 in size. Entry 0 is for the
 * first cell of the box. Without factors, the weighted sum stays 0. */
struct grid_weights {
    const double *factor[3];
};

struct grid_sums {
    struct summary cells;
    struct exact_sum weighted;
};

SHARED_INLINE void grid_sums_merge(struct grid_sums *sums, const struct grid_sums *other)
{
    summary_merge(&sums->cells, &other->cells);
    exact_sum_merge(&sums->weighted, &other->weighted);
}

/* `scale` comes from exact_sum_scale(). */
C_LINKAGE struct grid_sums grid_summarize(const struct grid_layout *grid, const void *field,
                                          struct box box, struct grid_weights weights,
                                          double scale);

/* Of the owned cells. */
C_LINKAGE uint64_t grid_digest(const struct grid_layout *grid, const void *field);

enum { GRID_MAX_DEPTH = 16 };

/* Along each axis: for the `depth` layers outside and inside each end of the owned box, counted
 * from that end. */
struct grid_copies {
    int depth;
    int32_t original[3][2][GRID_MAX_DEPTH]; /* the layer that a ghost layer shows, or -1 */
    int32_t copies[3][2][GRID_MAX_DEPTH];   /* how many ghost layers show an owned one */
};

/* The hashes of the ghost cells in a box, less those of its owned cells, once for each ghost that
 * shows them. Over all cells of all ranks this is 0, if every ghost equals its original. */
C_LINKAGE uint64_t grid_balance_ghosts(const struct grid_layout *grid, const void *field,
                                       struct box box, const struct grid_copies *copies);
