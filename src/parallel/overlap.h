/* One update of a rank's part, with its halo exchange hidden behind the interior. */
#pragma once

#include "parallel/exchange.h"

struct overlap {
    const struct exchange *exchange;

    /* Update what needs no message, or what does, or both. The interior must not write what is
     * sent, nor touch what is received. */
    void (*update)(void *context, bool interior, bool edges, enum stream stream);
    void *context;
};

/* Collective. Call it in TIMER_COMPUTE. Later work in the main stream sees the result. */
void overlap_run(const struct overlap *overlap);

/* By [parallel] overlap: its value, and whether the user gave it. */
void overlap_open(bool allowed, bool asked);
void overlap_close(void);

/* A second stream and separate edges cost a GPU some microseconds, which can be more than a small
 * exchange takes, and a whole time slice where ranks share it. So unless the user has chosen, time
 * a pass both ways, and keep the faster. The pass must call overlap_run(), and change no state.
 * Collective. */
void overlap_tune(void (*pass)(void *context), void *context);

const char *overlap_description(void); /* before tuning */
bool overlap_is_on(void);
