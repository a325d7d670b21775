/* The shapes that sections describe, as sites of the lattice. */
#pragma once

#include "io/checkpoint.h"
#include "workloads/sph/scene.h"

/* The sites of `window` that an [obstacle.NAME] takes. Refuses one that takes none. */
struct shape shapes_read_obstacle(const struct scene *scene, struct input *input,
                                  const char *section, struct box window);

/* Cut the blocks that have a surface down to it. Those that the checkpoint has come from there. */
void shapes_cut_blocks(struct scene *scene, struct input *input, const struct checkpoint *restart);
