/* Reading LAMMPS data files of uncharged atoms without bonds. */
#pragma once

#include "workloads/md/source.h"

#define DATA_MAX_LABEL INT64_C(1000000000000000)
#define DATA_MAX_BOXES_AWAY INT64_C(1000000)
#define DATA_MAX_SPEED 1e30

struct data_atom {
    int64_t label;
    double position[3], velocity[3];
    int32_t type, image[3];
    int64_t line; /* negative once it has its velocity */
};

/* A rank's share of the atoms: those in one range of labels, in order. */
struct data_atoms {
    struct data_atom *items; /* the caller frees them */
    int64_t count;
    int64_t first; /* how many atoms of the file have lower labels */
    bool have_velocities;
};

/* Each rank reads about its share of the file, and all refuse it together. Pair coefficients are
 * read only if `lennard_jones`. Collective. */
struct data_atoms data_file_read(const char *path, bool lennard_jones, struct md_source *source);

/* For another reader: turn any part of a file's atoms into this rank's share, and count them into
 * the source. Collective. */
struct data_atoms data_atoms_share_out(struct data_atoms atoms, const char *path,
                                       struct md_source *source);
