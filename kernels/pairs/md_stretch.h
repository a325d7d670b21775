/* True distances, from positions in the frame. */
#pragma once

#include "md_kernels.h"
#include "physics/precision.h"

struct stretch {
    bool applies; /* known at compile time */
    real of[3];
};

KERNEL_INLINE struct stretch stretch_of(const struct md_pairs *job, bool applies)
{
    const double *of = job->next.control->stretch.of;
    const struct stretch none = {false, {1, 1, 1}};
    if (!applies)
        return none;
    const struct stretch stretch = {true, {(real)of[0], (real)of[1], (real)of[2]}};
    return stretch;
}

/* As separate(). */
KERNEL_INLINE real separate_truly(const struct particle_view *view, const struct stretch *stretch,
                                  const site *a, const site *b, real apart[3])
{
    for (int axis = 0; axis < 3; axis++) {
        const real in_frame = separation(view, a, b, axis);
        apart[axis] = stretch->applies ? in_frame * stretch->of[axis] : in_frame;
    }
    return real_dot(apart, apart);
}
