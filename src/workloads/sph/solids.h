/* The obstacles of a scene as the kernels take them, but in host memory. */
#pragma once

#include "workloads/sph/floater.h"
#include "workloads/sph/motion.h"
#include "workloads/sph/scene.h"

enum { SOLIDS_MAX_FLOATERS = 16 };

/* They borrow the scene's runs and the motions' tables. */
struct solids {
    struct sph_solid of[SCENE_MAX_SHAPES];
    struct motion motions[SCENE_MAX_SHAPES];
    struct heft hefts[SCENE_MAX_SHAPES];
    int count, bodies, floaters; /* a body is an obstacle that moves */
};

void solids_read(struct solids *solids, const struct scene *scene, struct input *input,
                 const struct sph_physics *physics);
void solids_destroy(struct solids *solids);

/* Each at step 0, and then the tank, once the scene has its copies. Speeds are differences over
 * `interval`. The caller frees them. */
struct sph_solid *solids_at_start(const struct solids *solids, const struct scene *scene,
                                  double interval);
