/* A Nose-Hoover chain, integrated as by Martyna, Tuckerman, Tobias and Klein (1996). */
#pragma once

#include "portable.h"

#include <math.h>

enum { CHAIN_LENGTH = 3 };

struct chain_settings {
    double thermal_energy; /* k T */
    double freedoms;
    double damping, dt;
    double weight; /* the inertia of link 0, over that of the others */
};

/* All doubles, so that a checkpoint can hold it as one array. */
struct chain {
    double position[CHAIN_LENGTH], velocity[CHAIN_LENGTH];
    double kinetic; /* of the atoms */
};

/* Link 0 drives the atoms, and each other link the one before it. */
SHARED_INLINE double chain_target(const struct chain_settings *settings, int link)
{
    return (link == 0 ? settings->freedoms : 1) * settings->thermal_energy;
}

SHARED_INLINE double chain_inertia(const struct chain_settings *settings, int link)
{
    return (link == 0 ? settings->weight : 1) * settings->thermal_energy * settings->damping *
           settings->damping;
}

SHARED_INLINE double chain_twice_kinetic(const struct chain *chain,
                                         const struct chain_settings *settings, int link)
{
    return chain_inertia(settings, link) * chain->velocity[link] * chain->velocity[link];
}

SHARED_INLINE void chain_kick(struct chain *chain, const struct chain_settings *settings, int link)
{
    const double driven =
        link == 0 ? 2 * chain->kinetic : chain_twice_kinetic(chain, settings, link - 1);
    const double acceleration =
        (driven - chain_target(settings, link)) / chain_inertia(settings, link);
    const double drag =
        link + 1 < CHAIN_LENGTH ? exp(-settings->dt / 8 * chain->velocity[link + 1]) : 1;
    chain->velocity[link] = (chain->velocity[link] * drag + settings->dt / 4 * acceleration) * drag;
}

/* Advance by half a step. Returns the factor for the atoms' velocities, and scales chain->kinetic.
 */
SHARED_INLINE double chain_half_step(struct chain *chain, const struct chain_settings *settings)
{
    for (int link = CHAIN_LENGTH - 1; link >= 0; link--)
        chain_kick(chain, settings, link);
    const double scale = exp(-settings->dt / 2 * chain->velocity[0]);
    chain->kinetic *= scale * scale;
    for (int link = 0; link < CHAIN_LENGTH; link++)
        chain->position[link] += settings->dt / 2 * chain->velocity[link];
    for (int link = 0; link < CHAIN_LENGTH; link++)
        chain_kick(chain, settings, link);
    return scale;
}

/* What the chain adds to the conserved energy. */
SHARED_INLINE double chain_energy(const struct chain *chain, const struct chain_settings *settings)
{
    double energy = 0;
    for (int link = 0; link < CHAIN_LENGTH; link++)
        energy += 0.5 * chain_twice_kinetic(chain, settings, link) +
                  chain_target(settings, link) * chain->position[link];
    return energy;
}

/* What a new temperature does to that. */
SHARED_INLINE double chain_energy_change(const struct chain *chain,
                                         const struct chain_settings *from,
                                         const struct chain_settings *to)
{
    return from->thermal_energy == to->thermal_energy
               ? 0
               : chain_energy(chain, to) - chain_energy(chain, from);
}
