/* Work for a thread of its own. It must not call MPI, HDF5, the device or fail(). It gets no
 * signals, and only a small stack. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* Idle when all zeros. It must stay in its place until chore_wait(). */
struct chore {
    void (*work)(void *context);
    void *context;
    pthread_t thread;
    atomic_bool busy;
};

void chore_start(struct chore *chore, void (*work)(void *context), void *context);
bool chore_is_busy(const struct chore *chore);

/* Afterwards the chore is idle. */
void chore_wait(struct chore *chore);

/* The same, but it gives up after a tenth of a second. */
void chore_wait_briefly(struct chore *chore);
