/* Measures what each rank's device and links can do. */
#pragma once

#include "parallel/mpi_path.h"

/* A link is the way to the next rank, and from the last to the first. */
enum ceiling {
    CEILING_COPY, /* bytes read and written */
    CEILING_FP64,
    CEILING_FP32,
    CEILING_HOST_TO_DEVICE,
    CEILING_DEVICE_TO_HOST,
    CEILING_STAGED_MESSAGES, /* short ones, each waiting for the one before: 1 / latency */
    CEILING_STAGED_BYTES,
    CEILING_GPU_AWARE_MESSAGES,
    CEILING_GPU_AWARE_BYTES,
    CEILINGS
};

/* Bytes, operations or messages per second; 0 for a link that there is not. */
struct ceilings {
    double rate[CEILINGS];
};

/* This rank's. `path` is what a run would use. Collective. */
struct ceilings ceilings_measure(const struct placement *placement, enum mpi_path path);
