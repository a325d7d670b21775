/* Particles' fields as rows in the order of their ids, in host memory. */
#pragma once

#include "particles/particle_io.h"

enum { ROWS_MAX_FIELDS = 12 };

struct rows_request {
    const struct particles *particles;
    struct particle_field fields[ROWS_MAX_FIELDS + 1];
    int64_t total; /* of ids */
    int64_t share; /* rank r gets so many, from r times that on */
};

/* Give the sink this rank's rows, a window at a time, and in each window field after field. The row
 * of an id that no particle has is zeros. All ranks talk to all once, and only of counts.
 * Collective.
 */
void rows_fetch(const struct rows_request *request, struct sink *sink);
