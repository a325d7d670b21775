/* An SGEMM run, as the parts of this workload share it. */
#pragma once

#include "grid/field.h"
#include "workloads/variant.h"
#include "workloads/workload.h"

/* C is checked through its product with a vector of random weights (Freivalds 1979). */
struct sgemm_check {
    struct buffer weights, result; /* on the device */
    double weight_norm;
    double *of_first_c, *of_ab; /* their owned rows times the weights */
};

/* A rank owns some rows of A and C, and a panel of B's columns. Any of them may be empty. */
struct sgemm {
    const struct input *input;
    int64_t size;
    float alpha, beta;
    uint32_t seed;
    struct sgemm_library library; /* without a name for our own kernel */
    const struct variant *variant;
    struct decomposition by_rows, by_columns;
    struct grid rows, panel;

    int64_t step;
    struct field a, b, c;
    struct buffer visitors[2]; /* other ranks' panels: one in use, one arriving */
    struct sgemm_check check;
};

/* ring.c. The product is collective, and belongs in TIMER_COMPUTE. */
struct grid sgemm_part(const struct decomposition *decomposition, int rank);
void sgemm_multiply(const struct sgemm *sgemm);

/* check.c */
struct sgemm_check sgemm_check_create(const struct sgemm *sgemm);
void sgemm_check_destroy(struct sgemm_check *check);
void sgemm_measure(const void *self, struct measurement *measurement);
