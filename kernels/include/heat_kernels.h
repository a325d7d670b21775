/* Kernels of the heat equation. All fields are in device memory. */
#pragma once

#include "grid_kernels.h"
#include "physics/heat.h"

enum { HEAT_MAX_STEPS_2D = GRID_MAX_DEPTH, HEAT_MAX_STEPS_3D = 4 };

struct heat_problem {
    struct grid_layout grid;
    struct box live;             /* cells outside keep their values: the fixed boundaries */
    double weight[HEAT_WEIGHTS]; /* each exactly representable in the grid's precision */
};

/* Write into the cells `box` of `next` what `u` holds there `steps` time steps later, in one pass
 * over memory. The cells of `u` within `steps` of the box must be up to date. The result does not
 * depend on how boxes or steps are split over calls. */
C_LINKAGE void heat_advance(const struct heat_problem *problem, void *next, const void *u,
                            struct box box, int steps, enum stream stream);

/* The fastest number of steps per pass on this back end. */
C_LINKAGE int heat_best_steps(int dims);

/* The thinnest box, along each axis, that heat_advance() handles without wasting much work. */
C_LINKAGE void heat_thinnest_box(const struct grid_layout *grid, int steps, int64_t size[3]);

/* Find the tile of the owned box (box_tile()) in which the next step will change a cell most: lower
 * *key, which starts with all bits set, to one whose low 32 bits are its index. The ghost cells
 * must be fresh. In the main stream. */
C_LINKAGE void heat_find_liveliest(const struct heat_problem *problem, const void *u,
                                   const int64_t tile[3], uint64_t *key);

enum heat_shape {
    HEAT_SHAPE_FLAT,
    HEAT_SHAPE_BALL,    /* 1 inside the disc or sphere, else 0 */
    HEAT_SHAPE_PRODUCT, /* of one profile per axis */
    HEAT_SHAPE_NOISE    /* uniform in [0, 1) */
};

/* A field given by a formula: base + amplitude * shape. */
struct heat_pattern {
    enum heat_shape shape;
    double base, amplitude;
    const double *profile[3]; /* device memory; entry 0 is for the first owned cell */
    uint32_t seed;
};

/* Set the cells of `box` in the main stream. */
C_LINKAGE void heat_fill(const struct grid_layout *grid, void *u, struct box box,
                         const struct heat_pattern *pattern);

/* The largest |u - pattern| over the owned cells. Follows and waits for the main stream. */
C_LINKAGE double heat_distance(const struct grid_layout *grid, const void *u,
                               const struct heat_pattern *pattern);
