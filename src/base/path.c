#include "base/path.h"

#include "base/files.h"
#include "base/text.h"

#include <ctype.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A stretch of the text, and what a shell would put there. Not from wordexp(), which would also
 * split a path at its spaces and refuse its brackets. */
struct piece {
    int length;
    const char *value;   /* NULL if the stretch stands for itself */
    const char *problem; /* NULL if there is none */
};

static struct piece home_at(const char *text)
{
    const int length = (int)strcspn(text, "/");
    const char *home = getenv("HOME");
    if (length == 1 && home && *home)
        return (struct piece){length, home, NULL};
    char *name = text_format("%.*s", length - 1, text + 1);
    const struct passwd *user = *name ? getpwnam(name) : getpwuid(getuid());
    free(name);
    if (!user)
        return (struct piece){length, NULL, "is no user's home. Write the path in full"};
    return (struct piece){length, user->pw_dir, NULL};
}

static struct piece variable_at(const char *text)
{
    const bool braced = text[1] == '{';
    const char *start = text + 1 + braced, *end = start;
    while (*end == '_' || isalnum((unsigned char)*end))
        end++;
    if (*text == '`' || end == start || (braced && *end != '}'))
        return (struct piece){(int)strcspn(text, "/"), NULL,
                              "needs a shell. Write the path in full, or use ~, $NAME or ${NAME}"};
    char *name = text_format("%.*s", (int)(end - start), start);
    const char *value = getenv(name);
    free(name);
    const int length = (int)(end - text) + braced;
    if (!value || !*value)
        return (struct piece){
            length, NULL, "is empty or not set. Export it to all ranks, or write the path in full"};
    return (struct piece){length, value, NULL};
}

static struct piece piece_at(const char *text, bool first)
{
    if (first && *text == '~')
        return home_at(text);
    if (*text == '`' || (*text == '$' && text[1] && !strchr("/. ", text[1])))
        return variable_at(text);
    return (struct piece){1 + (int)strcspn(text + 1, "$`"), NULL, NULL};
}

static char *start_from(const char *folder, const char *path)
{
    return *path == '/' || strcmp(folder, ".") == 0 ? text_copy(path)
                                                    : text_format("%s/%s", folder, path);
}

/* Whether `done` and `rest`, up to its first slash, name a file or folder. */
static bool exists_as_typed(const char *folder, const char *done, const char *rest)
{
    char *typed = text_format("%s%.*s", done, (int)strcspn(rest, "/"), rest);
    char *path = start_from(folder, typed);
    const bool exists = file_exists(path);
    free(path);
    free(typed);
    return exists;
}

char *path_resolve(const char *text, const char *folder, char **problem)
{
    char *done = text_copy("");
    *problem = NULL;
    for (const char *at = text; *at && !*problem;) {
        const struct piece piece = piece_at(at, at == text);
        if (piece.problem && !exists_as_typed(folder, done, at))
            *problem = text_format("has %.*s, which %s", piece.length, at, piece.problem);
        else if (piece.value)
            text_append(&done, "%s", piece.value);
        else
            text_append(&done, "%.*s", piece.length, at);
        at += piece.length;
    }
    char *path = *problem ? NULL : start_from(folder, done);
    free(done);
    return path;
}
