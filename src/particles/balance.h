/* Moving the cuts between ranks with the work. Functions are collective. */
#pragma once

#include "particles/particles.h"

/* Set particles->imbalance from the rows of the neighbour list. */
void balance_measure(struct particles *particles);

/* If the set balances and its work is uneven, cut the space anew. Migration must follow. */
void balance_cuts(struct particles *particles);

/* Call it for each step, so that the mean is of this job's steps. Neither is collective. */
void balance_count_step(struct particles *particles);
double balance_mean_imbalance(const struct particles *particles);
