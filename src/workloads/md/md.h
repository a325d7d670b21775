/* Molecular dynamics of atoms in a periodic box: Lennard-Jones and the embedded atom method. */
#pragma once

#include "workloads/workload.h"

extern const struct workload md_workload;
