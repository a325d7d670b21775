/* Kernels that do one thing as fast as the device can. All work in the main stream. */
#pragma once

#include "device.h"

/* Between two arrays in device memory. */
C_LINKAGE void probe_copy(void *to, const void *from, int64_t bytes);

/* Some milliseconds of fused multiply-adds in registers. Returns how many operations they are.
 * `sink` is device memory for one double, which keeps the compiler from dropping them. */
C_LINKAGE double probe_multiply_add(bool single_precision, double *sink);
