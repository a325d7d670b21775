/* The space that particles move in, and its cells. All of it is global, so that nothing computed
 * from it depends on the decomposition. */
#pragma once

#include "box.h"

#include <math.h>
#include <stdalign.h>

struct space {
    double lo[3], length[3];
    bool periodic[3];
    double range; /* particles nearer than this are neighbours */
    int64_t cells[3];
    int reach[3];          /* this many cells are at least `range` wide; 0 for z in 2-D */
    double per_length[3];  /* cells */
    double tick, per_tick; /* the unit of a point: a power of two */
};

/* A position in ticks, modulo 2^32, with the particle's type. The difference of two that are near
 * each other is exact, and as fine in a large box as in a small one. */
struct point {
    alignas(16) uint32_t at[3];
    int32_t type;
};

/* A periodic image of the box: -1, 0 or 1 along each axis, in two bits each. */
SHARED_INLINE uint8_t image_of(const int along[3])
{
    return (uint8_t)((along[0] + 1) | (along[1] + 1) << 2 | (along[2] + 1) << 4);
}

SHARED_INLINE int image_along(uint8_t image, int axis)
{
    return (image >> 2 * axis & 3) - 1;
}

SHARED_INLINE uint32_t space_ticks(const struct space *space, double distance)
{
    return (uint32_t)(int64_t)(distance * space->per_tick);
}

SHARED_INLINE struct point space_point(const struct space *space, const double x[3], int32_t type)
{
    const struct point point = {{space_ticks(space, x[0] - space->lo[0]),
                                 space_ticks(space, x[1] - space->lo[1]),
                                 space_ticks(space, x[2] - space->lo[2])},
                                type};
    return point;
}

SHARED_INLINE float point_ticks_apart(const struct point *a, const struct point *b, int axis)
{
    return (float)(int32_t)(a->at[axis] - b->at[axis]);
}

/* Move *x into the box along a periodic axis, and return by how many box lengths it lay outside.
 * What is inside stays as it is. */
SHARED_INLINE int32_t space_wrap(const struct space *space, int axis, double *x)
{
    const double lo = space->lo[axis], length = space->length[axis];
    if (!space->periodic[axis] || (*x >= lo && *x < lo + length))
        return 0;
    const double boxes = floor((*x - lo) / length);
    const double inside = fma(-boxes, length, *x);
    const bool rounded_to_the_end = inside >= lo + length;
    *x = rounded_to_the_end || inside < lo ? lo : inside;
    return (int32_t)boxes + rounded_to_the_end;
}

/* The shortest of the distances along an axis that periodic images make equal to this one. */
SHARED_INLINE double space_nearest(const struct space *space, int axis, double distance)
{
    const double length = space->length[axis];
    return space->periodic[axis] ? fma(-rint(distance / length), length, distance) : distance;
}

/* A coordinate, measured in cells. */
SHARED_INLINE double space_in_cells(const struct space *space, int axis, double x)
{
    return (x - space->lo[axis]) * space->per_length[axis];
}

/* The nearest cell, for a coordinate outside. */
SHARED_INLINE int32_t space_cell(const struct space *space, int axis, double x)
{
    return (int32_t)fmin(fmax(space_in_cells(space, axis, x), 0.0),
                         (double)(space->cells[axis] - 1));
}
