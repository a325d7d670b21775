/* The heat equation, du/dt = diffusivity * laplacian(u) + source, by explicit Euler. */
#pragma once

#include <math.h>

/* With w = diffusivity * dt / spacing^2 along each axis: */
enum heat_weight {
    HEAT_X, /* w along x, y and z */
    HEAT_Y,
    HEAT_Z,
    HEAT_CENTRE, /* 1 - 2 * (their sum); the scheme is stable while this is not negative */
    HEAT_SOURCE, /* source * dt */
    HEAT_WEIGHTS
};

#ifdef __cplusplus
#define REAL_FMA fma
#else
#define REAL_FMA(a, b, c) _Generic((c), float : fmaf, double : fma)(a, b, c)
#endif

/* One cell, one step. These are macros so that C can use them in both precisions.
 *
 * The order of operations is part of the result. Opposite neighbours are added first, so a field
 * and its mirror image evolve alike to the last bit, which is how insulated faces get deep halos.
 * The slowest axis comes last because kernels that stream along it get that neighbour last. */
#define HEAT_UPDATE_2D(weight, centre, west, east, south, north)                                   \
    REAL_FMA((weight)[HEAT_Y], (south) + (north),                                                  \
             REAL_FMA((weight)[HEAT_X], (west) + (east),                                           \
                      REAL_FMA((weight)[HEAT_CENTRE], centre, (weight)[HEAT_SOURCE])))

#define HEAT_UPDATE_3D(weight, centre, west, east, south, north, below, above)                     \
    REAL_FMA((weight)[HEAT_Z], (below) + (above),                                                  \
             HEAT_UPDATE_2D(weight, centre, west, east, south, north))
