#include "cgroup.h"

#include "portable.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A group without a limit has no such file, or "max" in it. */
static int64_t limit_in(const char *path)
{
    char text[32];
    FILE *file = fopen(path, "r");
    if (!file)
        return INT64_MAX;
    const int64_t limit = strtoll(fgets(text, sizeof text, file) ? text : "", NULL, 10);
    fclose(file);
    return limit > 0 ? limit : INT64_MAX;
}

static int64_t lowest_limit(const char *mount, const char *hierarchy, char *group, const char *name)
{
    int64_t limit = INT64_MAX;
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        char path[2 * PATH_MAX];
        *end = '\0';
        snprintf(path, sizeof path, "%s%s%s/%s", mount, hierarchy, group, name);
        limit = min64(limit, limit_in(path));
    }
    return limit;
}

int64_t cgroup_memory_limit(const char *membership, const char *mount)
{
    int64_t limit = INT64_MAX;
    FILE *file = fopen(membership, "r");
    if (!file)
        return limit;
    /* A line is NUMBER:CONTROLLERS:GROUP, and version 2 names no controllers. */
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        char *group = line;
        strsep(&group, ":");
        const char *controllers = strsep(&group, ":");
        if (group && !*controllers)
            limit = min64(limit, lowest_limit(mount, "", group, "memory.max"));
        else if (group && strcmp(controllers, "memory") == 0)
            limit = min64(limit, lowest_limit(mount, "/memory", group, "memory.limit_in_bytes"));
    }
    fclose(file);
    return limit;
}
