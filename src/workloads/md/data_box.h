/* The box in the header of a LAMMPS data file: by its bounds and tilts, or by its edge vectors. */
#pragma once

#include "base/words.h"
#include "workloads/md/source.h"

/* Starts as zeros. */
struct data_box {
    double lo[3];
    double edge[3][3];                            /* the vectors a, b and c */
    int64_t edge_line[3], tilt_line, origin_line; /* 0 until there is one */
    bool by_bounds, by_vectors;
};

/* If the line is one of the box, read it and return true. */
bool data_box_read_line(struct words *words, struct data_box *box);

/* The form of a line that the box still lacks, or NULL. */
const char *data_box_missing(const struct data_box *box);

/* Give the source its box. Refuses one whose edges do not lie along the axes. */
void data_box_finish(struct words *words, const struct data_box *box, struct md_source *source);
