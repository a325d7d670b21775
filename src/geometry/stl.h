/* Reads STL files, ASCII and binary. Problems end the run with STATUS_BAD_INPUT. */
#pragma once

#include "geometry/mesh.h"

/* At least one triangle. The caller frees them. */
struct triangle *stl_read(const char *path, int64_t *count);
