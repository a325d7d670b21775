/* One pass of a stencil over a rank's cells, with the halo exchange that it needs. */
#pragma once

#include "grid/halo.h"

struct sweep {
    struct halo *halo;
    struct field *field; /* that the stencil reads, up to the grid's depth from each cell */
    int64_t edge[3];     /* how thick to make the boxes that wait for the halo */

    /* Launch the stencil on a box, which may be empty. It must not write `field`. */
    void (*update)(void *context, struct box box, enum stream stream);
    void *context;
};

/* Call it in TIMER_COMPUTE. Collective. Afterwards the main stream may still be working. */
void sweep_run(const struct sweep *sweep);
