/* Which device each rank computes on. */
#pragma once

#include "base/ulimit.h"
#include "device.h"

struct binding {
    char host[256];
    int index;   /* among the devices that the rank sees */
    int visible; /* how many it sees */
    int sharing; /* how many ranks use this device, this one included */
    int on_node; /* how many ranks its node has */
    int node;    /* the lowest of them */
    int place;   /* among them */
    struct device_info device;
    struct ulimit_room ulimit; /* what it leaves for this rank's device memory */
};

struct placement {
    struct binding *bindings; /* one per rank */
    int nodes;
    int devices;
};

/* Call before ranks_start(): GPU-aware MPI libraries bind to the device that is current then. */
void placement_prepare(void);

/* Open this rank's device, and warn of a wasteful set-up. Collective. */
struct placement placement_create(void);
void placement_destroy(struct placement *placement);
