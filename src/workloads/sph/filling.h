/* The sites that a closed surface takes. */
#pragma once

#include "geometry/mesh.h"
#include "workloads/sph/scene.h"

/* Give a shape the runs of `window` whose centres the surface holds, and if `watertight` the sites
 * that close its thin walls. Returns false if the lattice crosses the surface too often. */
bool filling_take(struct shape *shape, const struct scene *scene, const struct mesh *mesh,
                  struct box window, bool watertight);
