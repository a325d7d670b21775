/* The weight that the fluid bears at step 0, under gravity and the body force. */
#pragma once

#include "workloads/sph/config.h"

/* In a block, the pressure over the density is about pull . (x - surface). */
struct weight {
    double pull[3], surface[3];
};

/* One for each block. In a full tank they span all copies of the scene, and otherwise the first. */
void weight_find(const struct sph_config *config, struct weight weights[]);
