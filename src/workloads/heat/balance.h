/* A heat balance that holds for any field. Weigh the cells with a sine mode: a step then shrinks
 * their sum by a known factor, and adds what the source and the fixed faces give. So the sum at any
 * step follows from that at one. */
#pragma once

#include "workloads/heat/sine.h"

struct heat_balance {
    int64_t mode[3];
    int64_t step; /* that it begins at */
    double first; /* the weighted mean temperature there */

    struct sine weights;
    double loss, from_faces, from_source; /* per step */
};

struct heat;

/* These are collective. `bound` is the largest size of a temperature. */

/* Begin at the present field, or go on with the mode, step and first value that are set. */
void heat_balance_begin(struct heat *heat, double bound);
void heat_balance_resume(struct heat *heat, double bound);

struct grid_weights heat_balance_weights(const struct heat_balance *balance);

/* By how much the weighted mean should have changed, and by how much the source alone. */
struct heat_change {
    double total, by_source;
};

struct heat_change heat_balance_change(const struct heat_balance *balance, int64_t step);
