/* What a potential gives an MD run. A new one is its formula in kernels/physics, a file here with
 * its reader and tables, a second opinion for the audit, and a line in potentials.c. */
#pragma once

#include "base/input.h"
#include "io/checkpoint.h"
#include "md_kernels.h"

struct md_config;
struct md_tables;
struct plain_loop;
struct plain_forces;
struct sampled;

/* What must travel between ranks for the forces of one step. */
enum md_pattern {
    PATTERN_PAIRS,    /* positions */
    PATTERN_EMBEDDED, /* then also the slopes of the embedding function */
    PATTERN_BONDS     /* or then, the other way, the forces on ghosts */
};

struct md_model {
    const char *name;  /* as a value of [md] potential */
    const char *title; /* in a sentence */
    enum md_formula formula;
    enum md_pattern pattern;
    int flops; /* for each neighbour within the cutoff */

    /* The key of its file, which is in metal units and has elements, and what messages call that.
     * NULL if the input has the coefficients. */
    const char *file_key, *file_noun;

    /* Set its part of the config, and the cutoff. */
    void (*read)(struct md_config *config, struct input *input, const struct checkpoint *restart);

    /* For a run with another potential: apply input_exclude() to this one's keys. */
    void (*exclude)(const struct md_config *config, struct input *input);

    void (*tabulate)(struct md_tables *tables, const struct md_config *config);
    struct plain_forces (*plain_forces)(struct plain_loop *loop, const struct sampled *atom);

    md_bonds *bonds[2]; /* for PATTERN_BONDS: its kernel, in double and in mixed precision */
};

/* Ends with an entry of zeros. */
extern const struct md_model MD_MODELS[];
