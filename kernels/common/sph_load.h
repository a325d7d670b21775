/* Adding to the load on a solid, from any number of threads. */
#pragma once

#include "each.h"
#include "physics/sph_solid.h"

KERNEL_INLINE void add_load(const struct sph_solid *solid, const double arm[3],
                            const double force[3], uint64_t sums[SPH_FREEDOMS])
{
    uint64_t words[SPH_FREEDOMS];
    load_words(solid, arm, force, words);
    for (int part = 0; part < SPH_FREEDOMS; part++)
        if (words[part] != 0)
            atomic_add(&sums[part], words[part]);
}
