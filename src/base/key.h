/* One input key: what it takes, and how a text becomes its value. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

enum key_type {
    KEY_WORD, /* nothing but its words */
    KEY_FLAG,
    KEY_INTEGER,
    KEY_REAL,
    KEY_DURATION,
    KEY_PATH,
    KEY_TEXT
};

/* A table of keys ends with an entry of zeros. */
struct key {
    const char *name; /* section.key; or kind.NAME.key, for all sections [kind.something] */
    enum key_type type;
    const char *words;    /* separated by spaces; a numeric key takes them instead of numbers */
    int fewest, most;     /* numbers in a vector; 0 for a key that takes one number */
    double min, max;      /* inclusive */
    const char *fallback; /* the default as a user would write it; NULL if `help` explains it */
    const char *unit;
    bool fixed; /* part of the problem's identity: a restart may not change it */
    const char *help;
};

enum { VALUE_MAX_NUMBERS = 3 };

struct value {
    char *text; /* a word in lower case, a path or a text; NULL for numbers. Owned. */
    int count;  /* of numbers. A flag is one integer, 0 or 1. */
    int64_t integer[VALUE_MAX_NUMBERS];
    double real[VALUE_MAX_NUMBERS];
};

/* Returns NULL, or a phrase on what is wrong and what to write, which the caller frees.
 * A path goes through path_resolve(), with `folder`. */
char *key_parse(const struct key *key, const char *text, const char *folder, struct value *value);

/* What the key takes, such as "auto, or a whole number from 1 to 16". The caller frees it. */
char *key_describe(const struct key *key);

/* A new reference; JSON's null for a key without a value. */
json_t *key_to_json(const struct key *key, const struct value *value);

bool value_is_set(const struct value *value);
bool value_is(const struct value *value, const char *word);
