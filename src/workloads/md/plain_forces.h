/* Forces by a loop over all atoms of a sample, straight from the input's coefficients and tables.
 * It is the audit's second opinion, so on purpose it shares no formula with the kernels. */
#pragma once

#include "particles/sample.h"
#include "workloads/md/config.h"

/* A result, and how far a correct kernel's may be from it. */
struct estimate {
    double value, doubt;
};

struct plain_forces {
    struct estimate force[3], energy, virial[TENSOR];
};

struct plain_loop {
    const struct md_config *config;
    const struct sample *sample;
    double blur;               /* see sample_blur() */
    struct estimate *embedded; /* EAM: each atom's embedding slope, once it is known */
};

struct plain_loop plain_loop_create(const struct md_config *config, const struct space *space,
                                    const struct sample *sample);
void plain_loop_destroy(struct plain_loop *loop);

/* The sample must have all atoms within this distance of the one that is asked for. */
double plain_loop_reach(const struct md_config *config);

/* As a share of each term. */
double plain_rounding(const struct md_config *config);

/* With a fixed interval, the list lacks the pairs that were beyond its range when it was made. */
bool plain_may_be_unlisted(const struct plain_loop *loop, const struct sampled *a,
                           const struct sampled *b);

struct plain_forces plain_lennard_jones(struct plain_loop *loop, const struct sampled *atom);
struct plain_forces plain_eam(struct plain_loop *loop, const struct sampled *atom);

/* plain_bonds.c */
struct plain_forces plain_stillinger_weber(struct plain_loop *loop, const struct sampled *atom);
struct plain_forces plain_tersoff(struct plain_loop *loop, const struct sampled *atom);
