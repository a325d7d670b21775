/* Compares ghost cells with the cells that they show, without the halo's plan or its messages. */
#pragma once

#include "grid/field.h"
#include "parallel/reduce.h"

/* This rank's part, for a field that has not been written since its halo was exchanged. */
struct ghost_tally field_check_ghosts(const struct field *field);
