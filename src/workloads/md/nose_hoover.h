/* A Nose-Hoover chain, integrated as by Martyna, Tuckerman, Tobias and Klein (1996). */
#pragma once

enum { CHAIN_LENGTH = 3 };

struct chain_settings {
    double thermal_energy; /* k T */
    double freedoms;
    double damping, dt;
};

/* All doubles, so that a checkpoint can hold it as one array. */
struct chain {
    double position[CHAIN_LENGTH], velocity[CHAIN_LENGTH];
    double kinetic; /* of the atoms */
};

/* Advance by half a step. Returns the factor for the atoms' velocities, and scales chain->kinetic.
 */
double chain_half_step(struct chain *chain, const struct chain_settings *settings);

/* What the chain adds to the conserved energy. */
double chain_energy(const struct chain *chain, const struct chain_settings *settings);
