/* Trying the peer links of a node before a run depends on them. */
#pragma once

#include "parallel/placement.h"

/* Collective, with no links open. Returns NULL, or on all ranks why they cannot be used, which the
 * caller frees. */
char *peer_trial(const struct placement *placement, bool loopback, bool shares_gpus);
