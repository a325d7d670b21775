/* Links by MPI: the host waits for the packing, sends, and waits for the arrivals. */
#pragma once

#include "parallel/link.h"
#include "parallel/mpi_path.h"

extern const struct link_methods link_mpi_methods;

void link_mpi_open(enum mpi_path path);
void link_mpi_close(void);
