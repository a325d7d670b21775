/* What makes an obstacle float: its mass, its inertia and its freedoms. */
#pragma once

#include "sph_solid_kernels.h"
#include "workloads/sph/scene.h"

/* Fill those in, with the pivot and the velocity, or refuse their keys for an obstacle that does
 * not float. The fluid of `physics` needs only its density and volume. */
void floater_read(struct sph_solid *solid, const struct obstacle *obstacle,
                  const struct scene *scene, struct input *input,
                  const struct sph_physics *physics);
