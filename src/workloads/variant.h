/* [run] kernels. */
#pragma once

#include "base/input.h"
#include "variant_kernels.h"

/* NULL for the tuned kernels. Refuses a name that this build does not have for the workload. */
const struct variant *variant_choose(const struct input *input, const char *workload);
