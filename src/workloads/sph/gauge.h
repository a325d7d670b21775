/* What a probe makes of the fluid in each lattice cell around it, given the walls and obstacles. */
#pragma once

#include "sph_kernels.h"
#include "workloads/sph/scene.h"

/* Whether a pressure or velocity probe has any place for fluid within its kernel. */
bool gauge_can_get_wet(const struct scene *scene, const struct sph_physics *physics,
                       const struct sph_probe *probe);

/* Set the `sites` and `corner` of any probe but a front, and return its `factors` in host memory.
 * The caller frees them. */
double *gauge_factors(const struct scene *scene, const struct sph_physics *physics,
                      struct sph_probe *probe);

/* What a height probe with those factors reads among the blocks of fluid, if no body is there. */
double gauge_height_at_rest(const struct scene *scene, const struct sph_physics *physics,
                            const struct sph_probe *probe, const double *factors);
