/* The atom styles of LAMMPS that add no physics to atomic style if there are no charges or bonds.
 */
#pragma once

#include "base/words.h"

/* A line has: id, perhaps a molecule, type, perhaps a charge, x, y, z, and perhaps image flags. */
struct atom_style {
    const char *name;
    bool molecule, charge;
};

/* At the heading Atoms: the style that its comment names, or NULL if it has no comment. */
const struct atom_style *data_style_named(const struct words *words);

/* At the first atom: the style that its number of values shows. */
const struct atom_style *data_style_shown(const struct words *words);

/* At an atom: whether it has image flags. Refuses a line of another style. */
bool data_style_has_images(const struct words *words, const struct atom_style *style);

/* Take the charge, and refuse one that is not 0. */
void data_style_read_charge(struct words *words);
