/* Numbers about a whole particle set, the same on any ranks. Collective, unless stated. */
#pragma once

#include "particles/particles.h"
#include "physics/summary.h"

struct total {
    double sum; /* NaN if a term is not finite */
    double lowest, highest;
    int64_t not_finite;
};

/* `summarize` fills scales->count summaries of this rank's terms, which may be of any size. */
void totals_take(void (*summarize)(const void *context, const struct summary_scales *scales,
                                   struct summary summaries[]),
                 const void *context, int count, struct total totals[]);

/* The sum of a hash of each particle: it starts as the int64_t in the column `name`, and takes in
 * the columns of doubles in `values`, in their order. */
uint64_t totals_digest(const struct particles *particles, int name, column_set values);

/* Not collective: PARTICLE_HASH_SUMS zeros on the device, and later their sum. */
uint64_t *totals_begin_hashes(const struct particles *particles);
uint64_t totals_end_hashes(const struct particles *particles);
