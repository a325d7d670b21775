/* What the boxes among the regions leave of each other, before the cells round their faces. */
#pragma once

#include "workloads/heat/regions.h"

/* Refuse a gap between boxes, or a rest of one, that is thinner than a cell. Warn of one that
 * the cells change. */
void heat_boxes_check_layers(const struct heat_regions *regions,
                             const struct heat_materials *materials);

/* Give the cells of each box the watts of its true volume. */
void heat_boxes_keep_power(const struct heat_regions *regions, struct heat_materials *materials);
