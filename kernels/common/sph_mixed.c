/* SPH in mixed precision: the state is double, and neighbours are read from two 16-byte copies. */
#include "physics/vector.h"
#include "precision_mixed.h"
#include "sph_kernels.h"

struct flow {
    float velocity[3], excess;
};

KERNEL_INLINE struct flow flow_of(const struct sph_particles *particles, int32_t i)
{
    const struct sph_packed packed = particles->packed[i];
    const struct flow flow = {{packed.velocity[0], packed.velocity[1], packed.velocity[2]},
                              packed.excess};
    return flow;
}

KERNEL_INLINE void publish(const struct sph_particles *particles, int32_t i, const double v[3],
                           double density)
{
    const struct sph_packed packed = {{(float)v[0], (float)v[1], (float)v[2]},
                                      (float)sph_excess(&particles->physics, density)};
    vector_store(particles->velocity, i, v);
    particles->density[i] = density;
    particles->packed[i] = packed;
}

KERNEL_INLINE void publish_position(const struct sph_particles *particles, int32_t i,
                                    const double x[3])
{
    vector_store(particles->view.position, i, x);
    particles->view.point[i] = space_point(&particles->view.space, x, SPH_FLUID);
}

#include "sph_move.h"
#include "sph_pairs.h"

struct sph_kernels sph_kernels_mixed(void)
{
    const struct sph_kernels kernels = {prepare, walls, rates, move_fluid};
    return kernels;
}
