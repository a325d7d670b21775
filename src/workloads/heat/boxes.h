/* What the boxes among the regions leave of each other, before the cells round their faces. */
#pragma once

#include "workloads/heat/regions.h"

/* Refuse a gap between boxes, or a rest of one, that is thinner than a cell. Warn of one that
 * the cells change. */
void heat_boxes_check_layers(const struct heat_regions *regions,
                             const struct heat_materials *materials);

/* The volume that later boxes leave of a box, over that of its cells. */
double heat_boxes_true_share(const struct heat_regions *regions, int index);
