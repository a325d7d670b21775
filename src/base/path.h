/* A path as a user types it where no shell has seen it: in a file, in quotes or after an =. */
#pragma once

/* Expand ~, ~user, $NAME and ${NAME}, and start a relative path from `folder`. Nothing is run.
 * What cannot be expanded stays only if a file or folder has that very name.
 * Returns the path, or else NULL and in *problem a phrase on what is wrong and what to do.
 * The caller frees either. */
char *path_resolve(const char *text, const char *folder, char **problem);
