/* miniapp --probe: each rank's ceilings, as a table and as probe.json. See docs/probes.md. */
#pragma once

#include "run/options.h"

/* Collective. */
void probe_main(const struct options *options);
