/* Reading the .sw and .tersoff files of LAMMPS: entries of three elements and their numbers. */
#pragma once

#include "workloads/md/source.h"

/* The numbers of an entry, in the order of the file. */
enum {
    SW_FILE_EPSILON,
    SW_FILE_SIGMA,
    SW_FILE_CUTOFF,
    SW_FILE_LAMBDA,
    SW_FILE_GAMMA,
    SW_FILE_COSINE,
    SW_FILE_A,
    SW_FILE_B,
    SW_FILE_P,
    SW_FILE_Q,
    SW_FILE_TOLERANCE
};

enum {
    TERSOFF_FILE_M,
    TERSOFF_FILE_GAMMA,
    TERSOFF_FILE_LAMBDA_3,
    TERSOFF_FILE_C,
    TERSOFF_FILE_D,
    TERSOFF_FILE_COSINE,
    TERSOFF_FILE_N,
    TERSOFF_FILE_BETA,
    TERSOFF_FILE_LAMBDA_2,
    TERSOFF_FILE_B,
    TERSOFF_FILE_MIDDLE,
    TERSOFF_FILE_HALF_WIDTH,
    TERSOFF_FILE_LAMBDA_1,
    TERSOFF_FILE_A,
    TRIPLET_FILE_NUMBERS
};

struct triplet_entry {
    int64_t line; /* 0 if the file has no such entry */
    double number[TRIPLET_FILE_NUMBERS];
};

struct triplet_file {
    struct md_elements elements; /* with their standard weights */
    struct triplet_entry *entries;
};

/* Energies are converted to eV. */
struct triplet_file triplet_file_read(const char *path, enum md_formula formula);
void triplet_file_destroy(struct triplet_file *file);

static inline struct triplet_entry *triplet_file_entry(const struct triplet_file *file, int centre,
                                                       int partner, int third)
{
    return &file->entries[(centre * MD_MAX_ELEMENTS + partner) * MD_MAX_ELEMENTS + third];
}
