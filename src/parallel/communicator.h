/* The communicator of all our ranks, for the few files that call MPI or hand it to HDF5. */
#pragma once

#include <mpi.h>

/* From ranks_start() to ranks_finish(). */
MPI_Comm ranks_communicator(void);
