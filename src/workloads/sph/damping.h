/* The sections [damping.NAME]. */
#pragma once

#include "sph_solid_kernels.h"
#include "workloads/sph/scene.h"

/* The physics needs its gravity, smoothing length and sound speed. */
struct sph_zones damping_read(const struct scene *scene, struct input *input,
                              const struct sph_physics *physics);
