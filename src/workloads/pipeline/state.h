/* A pipeline run, as the parts of this workload share it. */
#pragma once

#include "grid/field.h"
#include "workloads/workload.h"

/* Each rank owns a band of columns. The grid has the cells that a sweep computes, so it is one
 * smaller than the problem along both axes: the edges are ghost cells, and the origin is (-1, -1).
 */
struct pipeline {
    struct input *input;
    struct decomposition decomposition;
    struct grid grid;
    int64_t rows_per_message;

    int64_t step;
    struct field field;
    double gain; /* of the far corner in each sweep */
    struct buffer workspace;
    struct buffer corner; /* its negative, on the way to the first rank */
};

/* sweep.c */
int64_t pipeline_advance(void *self, int64_t steps, double end_time);
void pipeline_warm_up(void *self);

/* measure.c. The first is collective. */
double pipeline_expected_gain(const struct pipeline *pipeline);
void pipeline_measure(const void *self, struct measurement *measurement);
