/* What a particle shows its neighbours, besides its place. */
#pragma once

#include "physics/hash.h"
#include "physics/precision.h"
#include "physics/vector.h"
#include "sph_kernels.h"

struct flow {
    real velocity[3], excess;
};

#ifndef MIXED_PRECISION

/* Neighbours are read from the state itself. */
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
                                    const double x[3], int32_t type)
{
    (void)type;
    vector_store(particles->view.position, i, x);
}

#else

/* The state is double, and neighbours are read from two 16-byte copies. */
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
                                    const double x[3], int32_t type)
{
    vector_store(particles->view.position, i, x);
    particles->view.point[i] = space_point(&particles->view.space, x, type);
}

#endif

/* Raise one of the maxima of struct sph_extremes. */
KERNEL_INLINE void raise_to(uint64_t *highest, double value)
{
    const float narrow = (float)fmin(value, 1e38);
    atomic_raise_low_half(highest, (uint32_t)hash_bits(&narrow, sizeof narrow, 0));
}
