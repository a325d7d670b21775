/* Floating bodies that can be run, but are likely not those that were meant. */
#pragma once

#include "workloads/sph/solids.h"

void doubts_warn(const struct scene *scene, const struct solids *solids);
