/* Messages in host memory between some ranks, outside the time step. */
#pragma once

#include <stdint.h>

struct parcel {
    int rank; /* that it goes to, or comes from; it may be this one */
    void *data;
    int64_t bytes; /* under 2 GiB */
};

/* Returns when all have gone and come. The ranks that they name must call it too. */
void parcels_swap(const struct parcel sent[], int sent_count, const struct parcel received[],
                  int received_count);

/* Tell each rank `count` numbers, and learn what each has for this one. Collective. */
void parcels_transpose(const int32_t to_each[], int32_t from_each[], int count);
