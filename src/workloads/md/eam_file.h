/* Reading EAM tables in the three formats of DYNAMO and LAMMPS. Values are in metal units. */
#pragma once

#include "workloads/md/source.h"

enum eam_format {
    EAM_SINGLE, /* .eam (funcfl) */
    EAM_ALLOY,  /* .eam.alloy (setfl) */
    EAM_FS      /* .eam.fs: a density for each pair of elements */
};

/* Values at evenly spaced knots from 0. Several such functions lie end to end. */
struct eam_knots {
    int count;
    double spacing;
};

struct eam_file {
    enum eam_format format;
    int elements;
    struct md_element element[MD_MAX_ELEMENTS]; /* in a .eam file, named by its atomic number */
    struct eam_knots density, distance;
    double cutoff;
    double *values; /* all functions, in the order of the file */
    int64_t value_count;
};

struct eam_file eam_file_read(const char *path, enum eam_format format);
void eam_file_destroy(struct eam_file *file);

const double *eam_file_embedding(const struct eam_file *file, int element);
const double *eam_file_density(const struct eam_file *file, int giver, int getter);
const double *eam_file_r_times_pair(const struct eam_file *file, int a, int b);

/* The knots that a function is interpolated on. */
int eam_file_knots_used(const struct eam_file *file, struct eam_knots knots);
