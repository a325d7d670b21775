/* What the user wrote, in the input file and on the command line, before it has a meaning. */
#pragma once

/* Where a setting came from. A later one in this list goes before an earlier one. */
enum origin { ORIGIN_DEFAULT, ORIGIN_FILE, ORIGIN_COMMAND_LINE };

struct setting {
    char *name;    /* section.key, in lower case */
    char *written; /* the same, in the user's letter case */
    char *text;    /* the value, without comment or quotes */
    char *place;   /* "input.ini:12" or "command line" */
    char *folder;  /* that a relative path starts from */
    enum origin origin;
};

struct settings {
    const char *path; /* borrowed */
    struct setting *items;
    int count;
};

/* These refuse bad syntax, and a key that the file repeats. An override is section.key=value. */
struct settings settings_read(const char *path);
void settings_override(struct settings *settings, const char *override);

const struct setting *settings_find(const struct settings *settings, const char *name);
void settings_destroy(struct settings *settings);
