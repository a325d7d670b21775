/* [output] trace: the window of steps that is traced, and trace.json. */
#pragma once

#include "run/run.h"

/* Of the steps after `first`, up to `last`. Without a trace, both are INT64_MAX. */
struct timeline {
    int64_t first, last;
};

struct timeline timeline_prepare(const struct run *run);

/* The most that the next batch may take, so that it lies within the window or outside it. */
int64_t timeline_steps_to_edge(const struct timeline *timeline, int64_t step);

/* Before each batch, and after the last. Both are collective. */
void timeline_follow(const struct timeline *timeline, int64_t step);
void timeline_write(const struct timeline *timeline, const struct run *run);
