/* Handing the particles that have left a rank's cells to its neighbours, as work in the stream. */
#pragma once

#include "particles/particles.h"

/* Clear the counts, wrap, and swap the leavers. Those that have left stay behind in a bin. Any that
 * cannot go this way stay where they are, and the sort will find them stranded. Collective. */
void migrate(struct particles *particles);
