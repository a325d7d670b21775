/* Moving the cuts between ranks with the work. Functions are collective. */
#pragma once

#include "particles/particles.h"

/* Set particles->imbalance, from the most work of a rank and that of all. Not collective. */
void balance_note_work(struct particles *particles, double most, double all);

/* If the set balances and its work is uneven, cut the space anew. Migration must follow. */
void balance_cuts(struct particles *particles);

/* Take another space, whose cells may differ, and share those out much as before. The caller moves
 * the particles into it, and rebuilds. Returns false, and changes nothing, if it has too few cells
 * for the ranks. Not collective. */
bool balance_take_space(struct particles *particles, const struct space *space);

/* Count every step, so that the mean is of this job's steps. Neither is collective. */
void balance_count_steps(struct particles *particles, int64_t steps);
double balance_mean_imbalance(const struct particles *particles);
double balance_mean_share(const struct particles *particles);
