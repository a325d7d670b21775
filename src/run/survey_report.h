/* What --probe says of the links between pairs of ranks. */
#pragma once

#include "run/survey.h"

/* Links vary far more than devices do. */
#define LINK_TOLERANCE 0.5

/* From the surveys of all ranks by one transport: its entry in probe.json. */
json_t *survey_describe(const struct survey surveys[], const struct placement *placement);

/* From those entries, by transport. */
void survey_print(json_t *transports, const struct placement *placement);
