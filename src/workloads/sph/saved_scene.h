/* What a checkpoint keeps of the scene, so that a restart needs no STL file, and has the particles
 * that the run began with. */
#pragma once

#include "io/checkpoint.h"
#include "workloads/sph/scene.h"

/* Collective. */
void saved_scene_put(const struct scene *scene, struct store *checkpoint);

/* By its section. Returns false if the checkpoint does not have it, as none of format 1 has. */
bool saved_scene_get_obstacle(const struct checkpoint *checkpoint, struct obstacle *obstacle);

/* All particles, and those that are or were fluid. Collective. */
void saved_scene_count(struct store *checkpoint, int64_t *total, int64_t *fluid);
