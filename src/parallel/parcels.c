#include "parallel/parcels.h"

#include "base/memory.h"
#include "parallel/communicator.h"
#include "parallel/ranks.h"
#include "parallel/waits.h"

#include <stdlib.h>

/* The highest that MPI promises, and so apart from those of the halos. */
enum { TAG = 32767 };

void parcels_swap(const struct parcel sent[], int sent_count, const struct parcel received[],
                  int received_count)
{
    MPI_Request *requests = memory_alloc(sent_count + received_count, sizeof(MPI_Request));
    MPI_Request *next = requests;
    for (const struct parcel *parcel = received; parcel < received + received_count; parcel++)
        MPI_CHECK(MPI_Irecv(parcel->data, (int)parcel->bytes, MPI_BYTE, parcel->rank, TAG,
                            ranks_communicator(), next++));
    for (const struct parcel *parcel = sent; parcel < sent + sent_count; parcel++)
        MPI_CHECK(MPI_Isend(parcel->data, (int)parcel->bytes, MPI_BYTE, parcel->rank, TAG,
                            ranks_communicator(), next++));
    MPI_WAIT(MPI_Waitall(sent_count + received_count, requests, MPI_STATUSES_IGNORE));
    free(requests);
}

void parcels_transpose(const int32_t to_each[], int32_t from_each[], int count)
{
    MPI_WAIT(MPI_Alltoall(to_each, count, MPI_INT32_T, from_each, count, MPI_INT32_T,
                          ranks_communicator()));
}
