/* Bringing a particle set back into order. Functions are collective.
 *
 * Each returns -1, or the index of a particle that has more than PARTICLE_MAX_NEIGHBOURS neighbours
 * or PARTICLE_MAX_PER_CELL companions in its cell. The caller must then end the run. */
#pragma once

#include "particles/particles.h"

/* Wrap, migrate and sort. It ends in TIMER_COMPUTE. The host waits once, unless a particle has gone
 * beyond a neighbouring rank, the cuts move, or memory has to grow. */
int64_t particles_sort(struct particles *particles);

/* Sort, set the points and (unless they travel) the anchors, and list the neighbours. Of the
 * ghosts' columns only the points are then fresh. */
int64_t particles_rebuild(struct particles *particles);

/* The same without waiting to see whether the list is whole. If on some rank it is not, the gate
 * closes on all, and then all call this again with the same gate. */
int64_t particles_rebuild_ahead(struct particles *particles, struct gate gate);
