/* Numbers as people write them: 1e6, .5, Fortran's 1.0d-4. The locale plays no part.
 * Each function reads all of `text`. It returns NULL, or why the text will not do, as a phrase that
 * can follow the text in a message. */
#pragma once

#include <stdint.h>

const char *number_parse_real(const char *text, double *value);
const char *number_parse_integer(const char *text, int64_t *value);

/* Seconds, or a time as Slurm writes it: MM:SS, HH:MM:SS or DAYS-HH:MM:SS. */
const char *number_parse_duration(const char *text, double *seconds);
