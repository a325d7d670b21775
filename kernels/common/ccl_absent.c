/* For a build without NCCL or RCCL. */
#include "ccl.h"

#ifndef MINIAPP_CCL
static const char ABSENT[] = "this build has neither NCCL nor RCCL";

const char *ccl_name(void)
{
    return NULL;
}

const char *ccl_make_id(char id[CCL_ID_BYTES])
{
    id[0] = 0;
    return ABSENT;
}

const char *ccl_open(const char id[CCL_ID_BYTES], int rank, int ranks, double patience)
{
    (void)id, (void)rank, (void)ranks, (void)patience;
    return ABSENT;
}

void ccl_close(void)
{
}

void ccl_enqueue(const struct ccl_swap swaps[], int count, enum stream stream)
{
    (void)swaps, (void)count, (void)stream;
}
#endif
