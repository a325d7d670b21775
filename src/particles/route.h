/* Sending particles to any rank. Functions are collective. */
#pragma once

#include "particles/particles.h"

struct route *route_create(struct particles *particles, enum transport transport);
void route_destroy(struct route *route);

/* Call it before the first migration, and whenever the cuts have moved. */
void route_follow_cuts(struct route *route);

/* Hand each particle to the rank whose cells it lies in, however far that is. While that is
 * a neighbour, no cost grows faster than the logarithm of the rank count. Arrivals are
 * appended, and those that left stay behind without an id. */
void route_migrate(struct route *route);

/* Each rank asks for `count` particles with the ids from `first` on, and gets `width` adjacent
 * columns of equal size as rows in host memory. Higher ranks must ask for higher ids, or for none.
 * The row of an id that no particle has is left as it is. */
void route_fetch(struct route *route, int column, int width, int64_t first, int64_t count,
                 void *rows);
