/* SPH in double precision: neighbours are read from the state itself. */
#include "physics/vector.h"
#include "precision_double.h"
#include "sph_kernels.h"

struct flow {
    double velocity[3], excess;
};

KERNEL_INLINE struct flow flow_of(const struct sph_particles *particles, int32_t i)
{
    struct flow flow;
    vector_load(flow.velocity, particles->velocity, i);
    flow.excess = sph_excess(&particles->physics, particles->density[i]);
    return flow;
}

KERNEL_INLINE void publish(const struct sph_particles *particles, int32_t i, const double v[3],
                           double density)
{
    vector_store(particles->velocity, i, v);
    particles->density[i] = density;
}

KERNEL_INLINE void publish_position(const struct sph_particles *particles, int32_t i,
                                    const double x[3])
{
    vector_store(particles->view.position, i, x);
}

#include "sph_move.h"
#include "sph_pairs.h"

struct sph_kernels sph_kernels_double(void)
{
    const struct sph_kernels kernels = {prepare, walls, rates, move_fluid};
    return kernels;
}
