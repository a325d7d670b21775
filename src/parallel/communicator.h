/* The communicator of all our ranks, for the few files that call MPI or hand it to HDF5. */
#pragma once

#include <mpi.h>

/* Of its point-to-point messages. */
enum { TAG_PART, TAG_MAILBOX };

/* From ranks_start() to ranks_finish(). */
MPI_Comm ranks_communicator(void);

/* The same, unless ranks_go_alone() has parted them. */
MPI_Comm ranks_communicator_of_launch(void);
