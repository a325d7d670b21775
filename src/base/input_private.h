/* What the parts of the input share. */
#pragma once

#include "base/input_changes.h"
#include "base/text.h"

struct entry {
    char *name;
    const struct key *key;
    struct value value;
    bool excluded;

    /* After a restart: */
    struct value before;
    bool gone; /* its section was the checkpoint's, and is not this input's */
    bool held; /* it kept its default, although another would now be worked out */
};

struct input {
    const struct settings *settings;
    struct earlier earlier;
    struct entry *entries;
    int count;
    struct lookup by_name;
    json_t *sections; /* {kind: [kind.something, ...]}, for the kinds that the tables have */
};

struct entry *input_entry(const struct input *input, const char *name);
enum origin input_origin(const struct input *input, const char *name);

/* The parts of section.key. */
struct label input_section_part(const char *name);
const char *input_key_part(const char *name);

/* For messages. The caller frees it. */
char *input_show(const struct key *key, const struct value *value);

/* Set entry->before, and the value of a default that carries over. */
void input_recall(const struct input *input, struct entry *entry);
