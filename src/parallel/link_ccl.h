/* Links by NCCL or RCCL, whose sends and receives are work in our streams. */
#pragma once

#include "parallel/link.h"

extern const struct link_methods link_ccl_methods;

/* Collective. Returns NULL, or on all ranks the cause of a failure, which the caller frees. */
char *link_ccl_open(bool shares_devices);
void link_ccl_close(void);
