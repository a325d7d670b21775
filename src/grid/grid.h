/* One rank's part of a grid with ghost layers. Nothing here communicates or allocates. */
#pragma once

#include "grid_kernels.h"
#include "parallel/decomposition.h"

/* Kernels hold local indices in 32 bits, and sums over all cells must be exact. */
#define GRID_MAX_AXIS_CELLS 100000000
#define GRID_MAX_CELLS EXACT_SUM_MAX_TERMS

/* Refuse the key that asks for more. */
void grid_check_size(const struct input *input, const char *key, int dims, const int64_t shape[3]);

/* What lies beyond a face of the global grid. */
enum face {
    FACE_RIM,    /* one layer of cells that the owner of the face sets, and nothing changes */
    FACE_MIRROR, /* the grid's mirror image */
    FACE_WRAP    /* the other end of the grid; always on both faces of an axis */
};

struct grid {
    const struct decomposition *decomposition; /* borrowed */
    int rank;
    enum face faces[3][2]; /* low and high */
    int depth;             /* of the ghost layers */
    struct grid_layout layout;
    int64_t field_bytes;
};

struct grid grid_create(const struct decomposition *decomposition, int rank, enum face faces[3][2],
                        int depth, int real_bytes);

/* The rim beyond one face, over the whole grid, and this rank's part of it, which may be empty. */
struct box grid_rim(const struct grid *grid, int axis, int side);
struct box grid_own_rim(const struct grid *grid, int axis, int side);

/* The cells, ghosts included, that lie within all rims and their mirror images. */
struct box grid_within_rims(const struct grid *grid);

/* Whether the ghost cells on one side of this rank's box need a halo exchange. */
bool grid_has_halo(const struct grid *grid, int axis, int side);

/* This rank's fraction of the cells. */
double grid_share(const struct grid *grid);
