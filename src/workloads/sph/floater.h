/* What makes an obstacle float: its mass, its inertia and its freedoms. */
#pragma once

#include "sph_solid_kernels.h"
#include "workloads/sph/scene.h"

/* A body's mass or inertia over what its skin would have as fluid, for the freedom where that is
 * least, and the key that sets it. */
struct heft {
    double share;
    const char *key;
};

/* Fill those in, with the pivot and the velocity, or refuse their keys for an obstacle that does
 * not float. The fluid of `physics` needs only its density and volume. */
struct heft floater_read(struct sph_solid *solid, const struct obstacle *obstacle,
                         const struct scene *scene, struct input *input,
                         const struct sph_physics *physics);

void floater_refuse_if_light(struct heft heft, const struct input *input,
                             const struct sph_physics *physics);
