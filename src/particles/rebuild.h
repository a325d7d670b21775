/* Bringing a particle set back into order. Functions are collective.
 *
 * Each returns -1, or the index of a particle that has more than PARTICLE_MAX_NEIGHBOURS neighbours
 * or PARTICLE_MAX_PER_CELL companions in its cell. The caller must then end the run. */
#pragma once

#include "particles/particles.h"

/* Wrap, migrate and sort. The time of the messages goes to TIMER_HALO, and it ends in
 * TIMER_COMPUTE. */
int64_t particles_sort(struct particles *particles);

/* Sort, set the points and (unless they travel) the anchors, and list the neighbours. Of the
 * ghosts' columns only the points are then fresh. */
int64_t particles_rebuild(struct particles *particles);
