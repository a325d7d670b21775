/* Steps see a time table only at their ends, so a pulse between two is lost, and one that they hit
 * lasts for a whole step. */
#pragma once

#include "workloads/heat/config.h"

/* `dt`, halved until its steps follow every table up to end_time, but at most ten times. */
double heat_dt_for_tables(const struct heat_config *config, const struct input *input,
                          const struct checkpoint *restart, double dt);

/* Of each table that the steps of this job do not follow. */
void heat_warn_of_missed_tables(const struct heat_config *config, const struct input *input,
                                const struct checkpoint *restart);
