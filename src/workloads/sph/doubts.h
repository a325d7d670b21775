/* Warnings of bodies and motions that can be run, but are likely not those that were meant. */
#pragma once

#include "workloads/sph/config.h"

void doubts_warn(const struct sph_config *config);
