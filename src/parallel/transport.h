/* Choosing how messages travel, and setting up all that exchanges need. */
#pragma once

#include "parallel/link.h"
#include "parallel/mpi_exchange.h"

/* Follow the keys of [parallel], or refuse them. Both are collective. The placement is borrowed. */
void transport_open(const struct input *input, const struct placement *placement);
void transport_close(void);

/* For a probe: open one kind, if the keys allow it and it works here. Collective. */
bool transport_try(const struct input *input, const struct placement *placement,
                   enum link_kind wanted);

/* How MPI carries device memory: over its links, and in the router. */
enum mpi_path transport_mpi_path(void);

/* For those that send to any rank. */
struct mpi_exchange *transport_router(void);

/* For the banner: what was chosen, and why nothing better. */
const char *transport_description(void);
