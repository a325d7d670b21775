/* Kernels of the wavefront pipeline, on a 2-D field of doubles in device memory.
 * All work in the main stream. */
#pragma once

#include "grid_kernels.h"

/* The device memory that pipeline_sweep() needs for a box of at most this size. Every byte of it
 * must start as PIPELINE_WORKSPACE_BYTE, and each sweep leaves it so. */
enum { PIPELINE_WORKSPACE_BYTE = 0xff };
C_LINKAGE int64_t pipeline_workspace_bytes(struct box cells);

/* Compute `cells` by the recurrence, from the row and the column before them. */
C_LINKAGE void pipeline_sweep(const struct grid_layout *grid, double *field, struct box cells,
                              void *workspace);

/* How many of `cells` do not follow from their neighbours. Waits for the result. */
C_LINKAGE int64_t pipeline_count_wrong(const struct grid_layout *grid, const double *field,
                                       struct box cells);

/* Set the owned cells with x = 0 or y = 0: to x + y, or at random. Cell (0, 0) gets zero. */
C_LINKAGE void pipeline_fill_edges(const struct grid_layout *grid, double *field, bool random,
                                   uint32_t seed);

/* *to = -*from. */
C_LINKAGE void pipeline_negate(double *to, const double *from);
