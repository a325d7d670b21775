/* The textbook rates of SPH: one thread for each particle of fluid, and one neighbour after
 * another. */
#include "pairs/sph_neighbours.h"
#include "pairs/sph_terms.h"
#include "variant_kernels.h"

KERNEL_INLINE void sum_rates(const struct pair_job *job, int32_t item)
{
    if (gate_is_closed(job->pass.gate))
        return;
    const struct sph_particles *particles = &job->pass.particles;
    const int32_t row = job->pass.first_row + item, i = particles->list.owned[row];
    const struct particle centre = particle_at(particles, i);
    struct sums sums = {{0, 0, 0}, 0, 0, 0, {0, 0, 0}, 0, 0, {0, 0, 0}};
    FOR_EACH_QUAD (quad, particles, row, SEEKING_AS_ACTIVE, sph_has_list(particles))
        for (int k = 0; k < QUAD; k++) {
            const struct particle other = particle_at(particles, quad.index[k]);
            add_pair(job, pair_kind_of(&particles->physics), &centre, &other, &sums);
        }
    store_rates(job, i, &centre.flow, &sums);
}

void IN_PRECISION(sph_plain)(const struct sph_pass *pass, int64_t rows, enum stream queue)
{
    const struct pair_job job = pair_job_of(pass);
    FOR_EACH(sum_rates, &job, rows, queue);
}
