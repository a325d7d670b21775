/* What `ulimit -v` and `ulimit -d` leave of this process's memory. Each rank has its own. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct ulimit_room {
    int64_t bytes; /* beyond what is mapped now; INT64_MAX without a limit */
    char option;   /* of the limit that leaves least: 'v' or 'd' */
};

/* For memory of the host, or of a GPU, which takes up addresses but is not the process's data. */
struct ulimit_room ulimit_room(bool on_gpu);

/* What each OpenMP thread but the first will take of that, for its stack. */
int64_t ulimit_thread_bytes(void);
