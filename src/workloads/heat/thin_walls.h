/* Finds where an STL region is thinner than a cell, and so has holes, is lost, or is too thick. */
#pragma once

#include "workloads/heat/regions.h"

/* Refuse a region that is mostly so, and warn of one that is so in part. Collective. */
void heat_check_walls(const struct heat_regions *regions, const struct grid_layout *grid);
