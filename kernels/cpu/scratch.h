/* Working memory for kernels. */
#pragma once

#include <stdint.h>

/* At least `bytes` for each OpenMP thread, `bytes` apart, valid until the next call.
 * Call it outside parallel regions. */
void *scratch_per_thread(int64_t bytes);
