/* The sites that a closed surface takes. */
#pragma once

#include "geometry/mesh.h"
#include "workloads/sph/scene.h"

/* Give an obstacle the runs of `window` whose centres the surface holds, and the sites that close
 * its thin walls. Returns false if the lattice crosses the surface too often. */
bool solid_fill(struct obstacle *obstacle, const struct scene *scene, const struct mesh *mesh,
                struct box window);

/* Of an obstacle with runs: the first that ends after a site, or lies in a later row. */
const struct solid_run *solid_run_from(const struct obstacle *obstacle, const struct scene *scene,
                                       const int64_t site[3]);

/* Of any obstacle, without its periodic images. */
bool solid_holds(const struct obstacle *obstacle, const struct scene *scene, const int64_t site[3]);
