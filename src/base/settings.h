/* What the user wrote, in the input file and on the command line, before it has a meaning. */
#pragma once

#include "base/lookup.h"

/* Where a setting came from. A later one in this list goes before an earlier one. */
enum origin { ORIGIN_DEFAULT, ORIGIN_CHECKPOINT, ORIGIN_FILE, ORIGIN_COMMAND_LINE };

struct setting {
    char *name;    /* section.key, in lower case */
    char *written; /* the same, in the user's letter case */
    char *text;    /* the value, without comment or quotes */
    char *place;   /* "input.ini:12", "command line" or a checkpoint */
    char *folder;  /* that a relative path starts from */
    enum origin origin;
};

struct settings {
    const char *path; /* borrowed */
    struct setting *items;
    int count;
    struct lookup by_name, by_section; /* the latter finds a section's first item */
};

/* These refuse bad syntax, an input past the limits of size, and a file that repeats a key or sets
 * none. An override is section.key=value. */
struct settings settings_read(const char *path);
void settings_override(struct settings *settings, const char *override);

/* Add a copy, or put it in the place of the setting of that name. */
void settings_put(struct settings *settings, const struct setting *setting);

/* Names are in lower case. NULL if there is no such setting. */
const struct setting *settings_find(const struct settings *settings, const char *name);
const struct setting *settings_first_in(const struct settings *settings, const char *section);

void settings_destroy(struct settings *settings);
