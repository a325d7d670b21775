#include "workloads/md/nose_hoover.h"

#include <math.h>

/* Link 0 drives the atoms, and each other link the one before it. */
static double target(const struct chain_settings *settings, int link)
{
    return (link == 0 ? settings->freedoms : 1) * settings->thermal_energy;
}

static double inertia(const struct chain_settings *settings, int link)
{
    return target(settings, link) * settings->damping * settings->damping;
}

static double twice_kinetic(const struct chain *chain, const struct chain_settings *settings,
                            int link)
{
    return inertia(settings, link) * chain->velocity[link] * chain->velocity[link];
}

static void kick(struct chain *chain, const struct chain_settings *settings, int link)
{
    const double driven = link == 0 ? 2 * chain->kinetic : twice_kinetic(chain, settings, link - 1);
    const double acceleration = (driven - target(settings, link)) / inertia(settings, link);
    const double drag =
        link + 1 < CHAIN_LENGTH ? exp(-settings->dt / 8 * chain->velocity[link + 1]) : 1;
    chain->velocity[link] = (chain->velocity[link] * drag + settings->dt / 4 * acceleration) * drag;
}

double chain_half_step(struct chain *chain, const struct chain_settings *settings)
{
    for (int link = CHAIN_LENGTH - 1; link >= 0; link--)
        kick(chain, settings, link);
    const double scale = exp(-settings->dt / 2 * chain->velocity[0]);
    chain->kinetic *= scale * scale;
    for (int link = 0; link < CHAIN_LENGTH; link++)
        chain->position[link] += settings->dt / 2 * chain->velocity[link];
    for (int link = 0; link < CHAIN_LENGTH; link++)
        kick(chain, settings, link);
    return scale;
}

double chain_energy(const struct chain *chain, const struct chain_settings *settings)
{
    double energy = 0;
    for (int link = 0; link < CHAIN_LENGTH; link++)
        energy += 0.5 * twice_kinetic(chain, settings, link) +
                  target(settings, link) * chain->position[link];
    return energy;
}
