/* What Linux tells of its memory. */
#pragma once

#include <stdint.h>

/* From a line such as "MemAvailable: 12 kB" of a file in /proc, or 0 if there is none. */
int64_t proc_bytes(const char *path, const char *name);
