/* Streams and events on the CPU: queue.c has queue_call(), device_wait() and the events.
 *
 * Usually work is done when it is given. With MINIAPP_SHUFFLE_STREAMS=SEED it is put off until the
 * host waits, and then done in a random order that respects only the streams and their events. So
 * a forgotten dependency changes the digest. With the seed 0 it is done in the order of enqueueing.
 */
#pragma once

#include "device.h"

void queue_open(void);

/* Whether work that is given now would be put off. */
bool queue_defers(void);

/* Enqueue body(job, item) for the items from 0 up to `count`, with a copy of the job. */
typedef void item_function(const void *job, int32_t item);
/* Call a function when the stream gets there, with a copy of its argument. */
void queue_call(void (*function)(const void *argument), const void *argument, int64_t bytes,
                enum stream stream);

/* The same for each of some items. */
void queue_each(item_function *body, const void *job, int64_t bytes, int32_t count,
                enum stream stream);
