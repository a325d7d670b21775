/* Checkpoints of format 1 hold the values that ran, but not which of them the user gave. */
#pragma once

#include "run/inherit.h"

/* Make up the record of run/inherit.h for such a checkpoint. A value counts as a default if it is
 * what would follow from the others. Collective. */
json_t *format1_settings(const struct run *run, const struct asked *asked,
                         const struct checkpoint *restart);
