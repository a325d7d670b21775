/* A Nose-Hoover chain, integrated as by Martyna, Tuckerman, Tobias and Klein (1996). */
#pragma once

#include "portable.h"

#include <math.h>

enum { CHAIN_LENGTH = 3, CHAIN_MOST_PIECES = 4096 };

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

SHARED_INLINE void chain_kick(struct chain *chain, const struct chain_settings *settings, int link,
                              double dt)
{
    const double driven =
        link == 0 ? 2 * chain->kinetic : chain_twice_kinetic(chain, settings, link - 1);
    const double acceleration =
        (driven - chain_target(settings, link)) / chain_inertia(settings, link);
    const double drag = link + 1 < CHAIN_LENGTH ? exp(-dt / 8 * chain->velocity[link + 1]) : 1;
    chain->velocity[link] = (chain->velocity[link] * drag + dt / 4 * acceleration) * drag;
}

/* Whether half of dt is shorter than the time in which the links change. Link 0 drives the next at
 * its velocity times the root of its weight, so many atoms far from their temperature make a chain
 * stiff. This takes no division or root, as every step waits for it. */
SHARED_INLINE bool chain_can_follow(const struct chain *chain,
                                    const struct chain_settings *settings, double dt)
{
    const double half = dt / 2, inertia = chain_inertia(settings, 0);
    const double momentum = inertia * fabs(chain->velocity[0]) +
                            half * fabs(2 * chain->kinetic - chain_target(settings, 0));
    double speed = 0;
    for (int link = 0; link < CHAIN_LENGTH; link++)
        speed += fabs(chain->velocity[link]);
    return half * speed < 1 &&
           settings->weight * (half * momentum) * (half * momentum) < inertia * inertia;
}

SHARED_INLINE double chain_half_of(struct chain *chain, const struct chain_settings *settings,
                                   double dt)
{
    for (int link = CHAIN_LENGTH - 1; link >= 0; link--)
        chain_kick(chain, settings, link, dt);
    const double scale = exp(-dt / 2 * chain->velocity[0]);
    chain->kinetic *= scale * scale;
    for (int link = 0; link < CHAIN_LENGTH; link++)
        chain->position[link] += dt / 2 * chain->velocity[link];
    for (int link = 0; link < CHAIN_LENGTH; link++)
        chain_kick(chain, settings, link, dt);
    return scale;
}

/* Advance by half a step, in as many pieces as that needs. Returns the factor for the atoms'
 * velocities, and scales chain->kinetic. */
SHARED_INLINE double chain_half_step(struct chain *chain, const struct chain_settings *settings)
{
    int pieces = 1;
    double dt = settings->dt, scale = 1;
    for (; pieces < CHAIN_MOST_PIECES && !chain_can_follow(chain, settings, dt); pieces *= 2)
        dt /= 2;
    for (; pieces > 0; pieces--)
        scale *= chain_half_of(chain, settings, dt);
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
