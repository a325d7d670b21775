/* The obstacles of a scene. Nothing here communicates. */
#pragma once

#include "io/checkpoint.h"
#include "workloads/sph/scene.h"

/* Over an open tank they are cut at twice its height, or at `reach` above its floor if that is
 * higher. One that gets no site is refused. */
void obstacles_read(struct scene *scene, struct input *input, double reach,
                    const struct checkpoint *restart);

/* Whether fluid can be at a site, of any copy or periodic image: no wall or obstacle is. */
bool obstacles_leave_open(const struct scene *scene, const int64_t site[3]);
