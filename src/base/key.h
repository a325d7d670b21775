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

/* What a key is part of, which decides what a restart does with it. */
enum key_scope {
    SCOPE_PROBLEM, /* carries over; a change begins averages and baselines anew */
    SCOPE_RUN,     /* carries over, and leaves the solution as it is */
    SCOPE_JOB      /* does not carry over */
};

/* A table of keys ends with an entry of zeros. */
struct key {
    const char *name; /* section.key; or kind.NAME.key, for all sections [kind.something] */
    enum key_type type;
    const char *words;    /* separated by spaces; a numeric key takes them instead of numbers */
    int fewest, most;     /* numbers in a vector; 0 for a key that takes one number */
    bool wildcard;        /* a whole number may be *, which gives 0 */
    bool or_number;       /* a path may be a real number instead */
    double min, max;      /* inclusive */
    const char *fallback; /* the default as a user would write it; NULL if `help` explains it */
    const char *unit;
    enum key_scope scope;
    bool fixed; /* part of the problem's identity: a restart may not change it */

    /* The keys that its default is worked out from, separated by spaces; "type." is all of that
     * kind. A restart keeps the default unless one of them changes. */
    const char *follows;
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
struct value key_from_json(const struct key *key, const json_t *json);

/* Whether section.key is this key, in any of its sections. */
bool key_has_name(const struct key *key, const char *name);
bool key_is_for_named_sections(const struct key *key);

/* Whether two texts, of which any may be NULL, spell one value, as 1 and 1.0 do. */
bool key_means_the_same(const struct key *key, const char *a, const char *b);

bool value_equals(const struct value *a, const struct value *b);
struct value value_copy(const struct value *value);
bool value_is_set(const struct value *value);
bool value_is(const struct value *value, const char *word);
