/* --help and --version. */
#pragma once

#include <stdbool.h>

/* Answer if the command line asks for either, and return whether it did. Works without MPI. */
bool help_answer(int argc, char **argv);
