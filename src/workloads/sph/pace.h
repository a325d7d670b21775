/* How fast and how high a flow will go, as far as its input tells. */
#pragma once

#include "workloads/sph/config.h"

/* The highest speed at step 0. It needs the blocks and the sliding velocity. */
double pace_at_start(const struct sph_config *config);

/* The height above the floor that fluid can be thrown to. It needs the forces too. */
double pace_reach(const struct sph_config *config);

/* The highest speed that the flow will have, if the sound speed is `sound_over_flow` times that and
 * the artificial viscosity `alpha`. A quick motion counts as a flow that needs as much. It needs
 * the site_counts, solids and walls too. */
double pace_highest(const struct sph_config *config, double alpha, double sound_over_flow);
