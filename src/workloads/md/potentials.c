#include "workloads/md/plain_forces.h"
#include "workloads/md/tables.h"

const struct md_model MD_MODELS[] = {
    {"lj", "Lennard-Jones", MD_LENNARD_JONES, PATTERN_PAIRS, 13, NULL, NULL, md_lennard_jones_read,
     md_lennard_jones_exclude, md_lennard_jones_tabulate, plain_lennard_jones},
    {"eam", "EAM", MD_EAM, PATTERN_EMBEDDED, 65, "md.eam_file", "EAM table", md_eam_read,
     md_eam_exclude, md_eam_tabulate, plain_eam},
    {"sw", "Stillinger-Weber", MD_STILLINGER_WEBER, PATTERN_BONDS, 150, "md.potential_file",
     "potential file", md_stillinger_weber_read, md_triplets_exclude, md_triplets_tabulate,
     plain_stillinger_weber},
    {"tersoff", "Tersoff", MD_TERSOFF, PATTERN_BONDS, 300, "md.potential_file", "potential file",
     md_tersoff_read, md_triplets_exclude, md_triplets_tabulate, plain_tersoff},
    {0},
};
