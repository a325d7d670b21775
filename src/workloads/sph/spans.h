/* Where the lines of the lattice run inside a closed surface.
 *
 * Solids that overlap are one. A shell is a cavity if it lies wholly inside another, and does not
 * face the same way. In 2-D, the lattice lies in the middle of the surface's range of z. */
#pragma once

#include "workloads/sph/mesh.h"
#include "workloads/sph/scene.h"

enum { SPANS_MAX_CROSSINGS = 50000000 };

struct span {
    int32_t line[2]; /* its sites on the two axes that spans_axes() gives */
    double from, to;
};

/* Sorted by line, and along each. The caller frees `items`. */
struct spans {
    struct span *items;
    int64_t count; /* -1 if the lines cross the surface too often */
};

/* The other two axes. For the axis of the scene's rows, they are those of its slabs and rows. */
void spans_axes(const struct scene *scene, int along, int axes[2]);

/* On the lines along an axis that pass through `window`. They are not cut to it. */
struct spans spans_find(const struct scene *scene, const struct mesh *mesh, struct box window,
                        int along);
