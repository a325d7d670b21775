/* Sending particles to any rank, for set-up and moved cuts. All ranks tell all others what
 * is coming, and the host waits. It is collective. */
#pragma once

#include "particles/particles.h"

/* Hand each particle to the rank whose cells it lies in. They must be wrapped. Arrivals are
 * appended, and those that have left stay behind in a bin. */
void route_to_owners(struct particles *particles);
