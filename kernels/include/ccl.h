/* Sending and receiving in a stream, by the vendor's library: NCCL or RCCL. */
#pragma once

#include "device.h"

enum { CCL_ID_BYTES = 128 };

/* NULL if the build has none, and so cannot open it. */
C_LINKAGE const char *ccl_name(void);

/* These two return NULL, or the cause of their failure. One rank makes an id, with which all ranks
 * open the library. No wait for it lasts longer than `patience` seconds, unless that is 0. */
C_LINKAGE const char *ccl_make_id(char id[CCL_ID_BYTES]);
C_LINKAGE const char *ccl_open(const char id[CCL_ID_BYTES], int rank, int ranks, double patience);
C_LINKAGE void ccl_close(void);

/* In device memory. */
struct ccl_swap {
    int rank;
    const void *send;
    void *receive;
    int64_t send_bytes, receive_bytes;
};

C_LINKAGE void ccl_enqueue(const struct ccl_swap swaps[], int count, enum stream stream);
