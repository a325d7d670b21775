/* Kernels of the wavefront pipeline, on a 2-D field of doubles in device memory. The grid's cells
 * are those that a sweep computes: the given edges are its ghost cells at x = -1 and y = -1.
 * All work in the main stream. */
#pragma once

#include "grid_kernels.h"

/* The device memory that pipeline_sweep() needs for a box of at most this size. Every byte of it
 * must start as PIPELINE_WORKSPACE_BYTE, and each sweep leaves it so. */
enum { PIPELINE_WORKSPACE_BYTE = 0xff };
C_LINKAGE int64_t pipeline_workspace_bytes(struct box cells);

/* Compute `cells`, at least one, by the recurrence from the row and the column before them. */
C_LINKAGE void pipeline_sweep(const struct grid_layout *grid, double *field, struct box cells,
                              void *workspace);

/* How many owned cells do not follow from their neighbours. Waits for the result. */
C_LINKAGE int64_t pipeline_count_wrong(const struct grid_layout *grid, const double *field);

/* Set the edges beside the owned cells to their distance from the origin, which is (-1, -1).
 * With `random`, all but the origin get a number from [0, 1) added. */
C_LINKAGE void pipeline_fill_edges(const struct grid_layout *grid, double *field, bool random,
                                   uint32_t seed);

/* *to = -*from. */
C_LINKAGE void pipeline_negate(double *to, const double *from);
