/* A user's file with one value per cell: text in CSC's format, or an HDF5 dataset.
 * Each rank reads the file itself. Problems end the run with STATUS_BAD_INPUT. */
#pragma once

#include "grid/field.h"

struct field_file {
    const char *path; /* borrowed */
    char *dataset;    /* NULL for text */
    int dims;
    int64_t shape[3];
};

/* Find the file's shape, and check all of a text file. `dataset` may be NULL if the file has one
 * dataset, or one called `usual_dataset`. */
struct field_file field_file_open(const char *path, const char *dataset, const char *usual_dataset);
void field_file_close(struct field_file *file);

/* Fill the owned cells. The grid has the file's shape, or one copy of the file per rank. */
void field_file_read(const struct field_file *file, struct field *field);
