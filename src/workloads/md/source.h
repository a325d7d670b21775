/* Where the atoms come from: a lattice or a data file. Types count from 0. */
#pragma once

#include "base/input.h"
#include "io/store.h"
#include "md_kernels.h"

#define MD_MAX_ATOMS 1e12

enum { MD_NAME_BYTES = 16 };

/* NaN for what is not known. */
struct lj_pair {
    double epsilon, sigma, cutoff;
};

/* What a potential's file says of one of its elements. */
struct md_element {
    char name[MD_NAME_BYTES]; /* may be empty */
    char lattice[MD_NAME_BYTES];
    double mass, lattice_constant;
};

enum { MD_MAX_ELEMENTS = 32 };

struct md_elements {
    int count;
    struct md_element of[MD_MAX_ELEMENTS];
};

struct md_source {
    int64_t atoms, highest_label;
    double lo[3], length[3];
    int types;
    int64_t type_count[MD_MAX_TYPES];

    /* What a data file says of its units and its types. */
    char units[MD_NAME_BYTES]; /* empty if nothing */
    double mass[MD_MAX_TYPES]; /* NaN if nothing */
    char name[MD_MAX_TYPES][MD_NAME_BYTES];
    struct lj_pair pair[MD_MAX_TYPES][MD_MAX_TYPES];
};

/* No atoms, and nothing known of any type. */
void source_clear(struct md_source *source);

/* A checkpoint keeps the source, so that a restart needs no data file. */
void source_save(const struct md_source *source, struct store *checkpoint);
void source_load(struct md_source *source, struct store *checkpoint);

/* Refuse a source with other atoms or another box than the checkpoint's. */
void source_compare(const struct md_source *source, struct store *checkpoint,
                    const struct input *input);

/* The types in a section's name, [type.N] or [pair.N-M]. Refuses one that is not among `types`. */
void source_types_of_section(const struct input *input, const char *section, int types, int count,
                             int named[]);

/* The key of that name in [type.N], if the user has set it; else NULL. */
const char *source_type_key(const struct input *input, int type, const char *key);
