#include "base/proc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int64_t proc_bytes(const char *path, const char *name)
{
    int64_t bytes = 0;
    FILE *file = fopen(path, "r");
    for (char line[256]; file && fgets(line, sizeof line, file);)
        if (strncmp(line, name, strlen(name)) == 0)
            bytes = 1024 * strtoll(line + strlen(name), NULL, 10);
    if (file)
        fclose(file);
    return bytes;
}
