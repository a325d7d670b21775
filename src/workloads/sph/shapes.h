/* The shapes that sections describe, as sites of the lattice. */
#pragma once

#include "io/checkpoint.h"
#include "workloads/sph/scene.h"

/* Give an obstacle its volume, and the sites of `window` that it takes. Refuses one that takes
 * none. */
void shapes_read_obstacle(struct obstacle *obstacle, const struct scene *scene, struct input *input,
                          struct box window);

/* What the section's `rotate` does. */
struct rotation shapes_rotation(const struct input *input, const char *section);

/* Cut the blocks that have a surface down to it. Those that the checkpoint has come from there. */
void shapes_cut_blocks(struct scene *scene, struct input *input, const struct checkpoint *restart);
