/* What a checkpoint keeps of the scene, so that a restart needs no STL file, and has the particles
 * that the run began with. */
#pragma once

#include "io/checkpoint.h"
#include "workloads/sph/scene.h"

/* Collective. */
void saved_scene_put(const struct scene *scene, struct store *checkpoint);

/* Of the obstacle or the fluid's surface with this section. The number is -1, and the other returns
 * false, if the checkpoint does not have it, as none of format 1 has. */
int saved_scene_number(struct store *checkpoint, const char *section);
bool saved_scene_get_shape(const struct checkpoint *checkpoint, const char *section,
                           struct shape *shape);

/* All particles, and those that are or were fluid. Collective. */
void saved_scene_count(struct store *checkpoint, int64_t *total, int64_t *fluid);
