/* The parts of a LAMMPS data file that describe the box and the types. */
#pragma once

#include "workloads/md/data_line.h"
#include "workloads/md/source.h"

/* Read from the start of the file up to the first section's heading. */
void data_read_header(struct words *words, struct md_source *source);

/* At a heading: if it is that of masses, type labels or pair coefficients, read the section up to
 * its last line and return true. */
bool data_read_type_section(struct words *words, struct md_source *source, bool lennard_jones);

/* Go to the line of a section's entry, counted from 0. */
void data_next_entry(struct words *words, const char *section, int64_t entry, int64_t entries);

/* A type, by its number or its label. */
int data_read_type(struct words *words, const struct md_source *source);
