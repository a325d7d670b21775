/* Reading one frame of extended XYZ, as ASE, OVITO and our own dumps have it. */
#pragma once

#include "workloads/md/data_file.h"

bool xyz_file_has_name(const char *path);

/* Every rank reads all of it, and keeps its share. Collective. */
struct data_atoms xyz_file_read(const char *path, struct md_source *source);
