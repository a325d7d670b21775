/* Rotations, as unit quaternions. */
#pragma once

#include "vector.h"

struct rotation {
    double w, v[3];
};

SHARED_INLINE void vector_cross(const double a[3], const double b[3], double product[3])
{
    for (int axis = 0; axis < 3; axis++)
        product[axis] =
            a[(axis + 1) % 3] * b[(axis + 2) % 3] - a[(axis + 2) % 3] * b[(axis + 1) % 3];
}

/* About a vector, by its length in radians. */
SHARED_INLINE struct rotation rotation_by(const double angle[3])
{
    const double size = sqrt(length_squared(angle));
    const double factor = size > 0 ? sin(size / 2) / size : 0;
    const struct rotation rotation = {cos(size / 2),
                                      {factor * angle[0], factor * angle[1], factor * angle[2]}};
    return rotation;
}

SHARED_INLINE struct rotation rotation_inverse(struct rotation rotation)
{
    rotation.w = -rotation.w;
    return rotation;
}

/* It is scaled back to unit length, so that rounding does not add up. */
SHARED_INLINE struct rotation rotation_after(struct rotation second, struct rotation first)
{
    struct rotation both;
    vector_cross(second.v, first.v, both.v);
    both.w = second.w * first.w - vector_dot(second.v, first.v);
    for (int axis = 0; axis < 3; axis++)
        both.v[axis] += second.w * first.v[axis] + first.w * second.v[axis];
    const double size = sqrt(both.w * both.w + length_squared(both.v));
    both.w /= size;
    for (int axis = 0; axis < 3; axis++)
        both.v[axis] /= size;
    return both;
}

/* `turned` may be `vector`. */
SHARED_INLINE void rotate(struct rotation rotation, const double vector[3], double turned[3])
{
    double once[3], twice[3];
    vector_cross(rotation.v, vector, once);
    vector_cross(rotation.v, once, twice);
    for (int axis = 0; axis < 3; axis++)
        turned[axis] = vector[axis] + 2 * (rotation.w * once[axis] + twice[axis]);
}
