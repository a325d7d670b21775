/* One update of a rank's part, with its halo exchange hidden behind the interior. */
#pragma once

#include "device.h"

struct overlap {
    bool has_peers; /* other ranks take part in the exchange */
    bool enabled;   /* [parallel] overlap */
    void *context;

    /* The two halves of the exchange, as exchange_begin() and exchange_end(). */
    void (*begin)(void *context, enum stream stream);
    void (*end)(void *context, enum stream stream);

    /* Update what needs no halo, or what does, or both. */
    void (*update)(void *context, bool interior, bool edges, enum stream stream);
};

/* Collective. Call it in TIMER_COMPUTE. Later work in the main stream sees the result. */
void overlap_run(const struct overlap *overlap);
