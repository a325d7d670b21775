#include "run/whereabouts.h"

#include "base/files.h"
#include "base/json.h"
#include "base/text.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"

#include <stdlib.h>
#include <string.h>

/* Both are absolute, and without links. */
static char *way_from(const char *folder, const char *path)
{
    char *way = text_copy(""), *above = text_format("%s/", strcmp(folder, "/") == 0 ? "" : folder);
    while (strncmp(above, path, strlen(above)) != 0) {
        *strrchr(above, '/') = '\0';
        strrchr(above, '/')[1] = '\0';
        text_append(&way, "../");
    }
    text_append(&way, "%s", path + strlen(above));
    free(above);
    return way;
}

static void put_shared(json_t *record, const char *name, char *of_root)
{
    char *text = reduce_share_text(of_root);
    if (text && json_takes_text(text))
        json_put(record, name, json_string(text));
    free(text);
}

json_t *whereabouts_record(const char *path, const char *folder)
{
    char *absolute = ranks_is_root() ? realpath(path, NULL) : NULL;
    char *start = absolute ? realpath(folder, NULL) : NULL;
    json_t *record = json_checked(json_object());
    put_shared(record, "path", ranks_is_root() ? text_copy(path) : NULL);
    put_shared(record, "from_folder", start ? way_from(start, absolute) : NULL);
    put_shared(record, "absolute", absolute);
    free(start);
    return record;
}

/* NULL if there is no such file. */
static char *moved_along(const json_t *record, const char *folder)
{
    const char *way = json_text_at(record, "from_folder");
    char *path = way ? text_format("%s/%s", folder, way) : NULL;
    char *found = path ? realpath(path, NULL) : NULL;
    free(path);
    return found;
}

/* The user's own spelling stays as long as it leads there. */
static char *find(const json_t *record, const char *folder)
{
    const char *given = json_text_at(record, "path"), *absolute = json_text_at(record, "absolute");
    char *moved = moved_along(record, folder);
    const char *found = moved ? moved : absolute && file_exists(absolute) ? absolute : given;
    char *path = text_copy(file_is_same(found, given) ? given : found);
    free(moved);
    return path;
}

char *whereabouts_find(const json_t *record, const char *folder)
{
    return reduce_share_text(ranks_is_root() ? find(record, folder) : NULL);
}

/* A pipe has only the name that it was given by. */
static bool matches(const json_t *record, const char *folder, const char *path)
{
    const char *given = json_text_at(record, "path"), *absolute = json_text_at(record, "absolute");
    char *moved = moved_along(record, folder);
    const bool same = absolute
                          ? file_is_same(absolute, path) || (moved && file_is_same(moved, path))
                          : given && strcmp(given, path) == 0;
    free(moved);
    return same;
}

bool whereabouts_match(const json_t *record, const char *folder, const char *path)
{
    return reduce_any(ranks_is_root() && matches(record, folder, path));
}
