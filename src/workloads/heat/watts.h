/* The cells of a region seldom have its volume. They get its watts all the same. */
#pragma once

#include "workloads/heat/regions.h"

void heat_keep_watts(const struct heat_regions *regions, struct heat_materials *materials);
