/* MPI-IO's hints, by which a site's MPI lays a new file out on its file system. Not collective. */
#pragma once

#include <stdbool.h>

/* Whether the text is pairs such as "striping_factor=8 striping_unit=4194304". */
bool hints_are_sound(const char *hints);

/* Make an empty file; of two hints with one name, the later holds. For io/folder.c alone. */
void hints_create_file(const char *path, const char *hints);
