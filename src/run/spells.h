/* The time loop as a few spells of about equal length, which are the same on all ranks. They show
 * whether a rank is slow throughout, now and then, or more and more. */
#pragma once

#include <stdint.h>

enum { MOST_SPELLS = 32 };

/* Empty when all zeros. */
struct spells {
    int count;
    double length; /* at which a spell is full */
    struct spell {
        int64_t steps;
        double seconds; /* of the slowest rank */
        double compute; /* of this one */
    } spell[MOST_SPELLS];
};

void spells_add(struct spells *spells, struct spell batch);
