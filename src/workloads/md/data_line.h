/* Recognising a line of a LAMMPS data file. */
#pragma once

#include "base/words.h"

/* Whether the line's last words are these, in any spacing and letter case. */
bool data_ends_with(const struct words *words, const char *keywords);

/* The same, for a line of `count` words in all. */
bool data_has_form(const struct words *words, int count, const char *keywords);

void data_refuse_repeat_if(const struct words *words, bool repeated, const char *owner);
