/* The potential and the species, as the kernels read them. */
#pragma once

#include "base/memory.h"
#include "workloads/md/config.h"

struct md_tables {
    struct md_potential potential;
    struct buffer species, lennard_jones, embedding, density, r_times_pair, triplets;
};

struct md_tables md_tables_create(const struct md_config *config);

/* Before the first kernel, and for each new time step. */
void md_tables_set_species(struct md_tables *tables, const struct md_config *config, double dt);

void md_tables_destroy(struct md_tables *tables);

/* Each potential's part. */
void md_lennard_jones_tabulate(struct md_tables *tables, const struct md_config *config);
void md_eam_tabulate(struct md_tables *tables, const struct md_config *config);
void md_triplets_tabulate(struct md_tables *tables, const struct md_config *config);
