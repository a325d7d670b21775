#include "queue.h"

#include "physics/hash.h"

#include <omp.h>
#include <sched.h>
#include <stdalign.h>
#include <stdlib.h>

/* Streams number their tasks from 1. */
struct ticket {
    enum stream stream;
    uint64_t number;
};

struct task {
    struct task *next;
    uint64_t enqueued; /* its place among the tasks of all streams */
    struct ticket after;
    void (*function)(const void *argument); /* or NULL */
    item_function *body;
    int32_t items;
    alignas(16) char argument[];
};

struct device_event {
    struct ticket ticket;
    double time;
};

static struct {
    struct task *first, *last;
    uint64_t given, done;
} queues[STREAM_COUNT];

static bool shuffles, working;
static uint64_t seed, enqueued, draws;
static void (*on_wait)(void);

void queue_open(void)
{
    const char *text = getenv("MINIAPP_SHUFFLE_STREAMS");
    shuffles = text && *text;
    seed = shuffles ? strtoull(text, NULL, 10) : 0;
}

bool queue_defers(void)
{
    return shuffles && !working;
}

static struct task *add_task(const void *argument, int64_t bytes, enum stream stream)
{
    struct task *task = calloc(1, sizeof *task + (size_t)bytes);
    if (!task)
        abort();
    memcpy(task->argument, argument, (size_t)bytes);
    task->enqueued = enqueued++;
    *(queues[stream].first ? &queues[stream].last->next : &queues[stream].first) = task;
    queues[stream].given++;
    return queues[stream].last = task;
}

void queue_each(item_function *body, const void *job, int64_t bytes, int32_t count,
                enum stream stream)
{
    struct task *task = add_task(job, bytes, stream);
    task->body = body;
    task->items = count;
}

void queue_call(void (*function)(const void *argument), const void *argument, int64_t bytes,
                enum stream stream)
{
    if (queue_defers())
        add_task(argument, bytes, stream)->function = function;
    else
        function(argument);
}

static bool is_done(struct ticket ticket)
{
    return queues[ticket.stream].done >= ticket.number;
}

/* A stream keeps its luck for a few tasks, so that one can get well ahead of another. */
static enum stream next_stream(void)
{
    enum { LUCKY_TASKS = 5 };
    enum stream next = STREAM_MAIN;
    uint64_t best = UINT64_MAX;
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        const struct task *task = queues[stream].first;
        if (!task || !is_done(task->after))
            continue;
        const uint64_t place =
            seed ? hash_entry(seed + (uint64_t)stream, draws / LUCKY_TASKS) >> 1 : task->enqueued;
        if (place < best) {
            best = place;
            next = (enum stream)stream;
        }
    }
    draws++;
    return next;
}

static void finish(enum stream wanted)
{
    while (!working && queues[wanted].first) {
        const enum stream stream = next_stream();
        struct task *task = queues[stream].first;
        working = true;
        if (task->function)
            task->function(task->argument);
        for (int32_t item = 0; item < task->items; item++)
            task->body(task->argument, item);
        working = false;
        queues[stream].first = task->next;
        queues[stream].done++;
        free(task);
    }
}

void device_on_wait(void (*handler)(void))
{
    on_wait = handler;
}

void device_wait(enum stream stream)
{
    finish(stream);
    if (on_wait)
        on_wait();
}

void device_progress(void)
{
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        finish((enum stream)stream);
}

struct device_event *device_event_create(bool timed)
{
    (void)timed;
    struct device_event *event = calloc(1, sizeof *event);
    if (!event)
        abort();
    return event;
}

void device_event_destroy(struct device_event *event)
{
    device_progress();
    free(event);
}

static void note_time(const void *event)
{
    (*(struct device_event *const *)event)->time = omp_get_wtime();
}

void device_record(struct device_event *event, enum stream stream)
{
    queue_call(note_time, &event, sizeof(struct device_event *), stream);
    event->ticket = (struct ticket){stream, queues[stream].given};
}

void device_await(enum stream stream, struct device_event *event)
{
    if (queue_defers())
        add_task("", 0, stream)->after = event->ticket;
}

bool device_has_reached(struct device_event *event)
{
    return is_done(event->ticket);
}

double device_seconds_between(struct device_event *from, struct device_event *to)
{
    return to->time - from->time;
}

struct counting {
    uint64_t *counter, value;
};

static void set_counter(const void *argument)
{
    const struct counting *job = argument;
    __atomic_store_n(job->counter, job->value, __ATOMIC_RELEASE);
}

static void await_counter(const void *argument)
{
    const struct counting *job = argument;
    while (__atomic_load_n(job->counter, __ATOMIC_ACQUIRE) < job->value)
        sched_yield();
}

void device_set_counter(uint64_t *counter, uint64_t value, enum stream stream)
{
    queue_call(set_counter, &(struct counting){counter, value}, sizeof(struct counting), stream);
}

void device_await_counter(uint64_t *counter, uint64_t value, enum stream stream)
{
    queue_call(await_counter, &(struct counting){counter, value}, sizeof(struct counting), stream);
}
