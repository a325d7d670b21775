/* The input of a run: a value for every key in its tables. Keys are named section.key.
 * All ranks read the same input, so all refuse it together. */
#pragma once

#include "base/error.h"
#include "base/key.h"
#include "base/settings.h"

struct input;

/* `settings` and the tables are borrowed. */
struct input *input_create(const struct settings *settings);
void input_destroy(struct input *input);

/* Parse the settings that belong to these keys, and give the other keys their defaults. */
void input_add_keys(struct input *input, const struct key *keys);

/* Refuse a setting that belongs to no key, and suggest the nearest. */
void input_refuse_unknown(const struct input *input);

/* The sections [kind.something] in the order of the input: the index'th, or NULL after the last. */
const char *input_section(const struct input *input, const char *kind, int index);

/* The "something" of such a section, in the letter case that the user gave it. The caller frees it.
 */
char *input_section_name(const struct input *input, const char *section);

/* The keys that hold a path: the index'th, or NULL after the last. */
const char *input_path_key(const struct input *input, int index);

/* section.key. It lasts as long as the input. */
const char *input_key_in(const struct input *input, const char *section, const char *key);

const struct value *input_get(const struct input *input, const char *name);
int64_t input_integer(const struct input *input, const char *name);
double input_real(const struct input *input, const char *name);
bool input_is(const struct input *input, const char *name, const char *word);

/* Whether the user set the key. */
bool input_given(const struct input *input, const char *name);

/* The key `name` has no effect, because of the key `cause`; `reason` says so in a phrase. A value
 * that the user gave it is refused, unless the command line gave `cause` to overrule the file, or
 * the run goes on from a checkpoint that had it too. Afterwards the key has no value, and counts as
 * not given. */
void input_exclude(struct input *input, const char *name, const char *cause, const char *reason);

/* For a key whose value does no harm, and is kept: warn where input_exclude() would refuse. */
void input_warn_idle(const struct input *input, const char *name, const char *cause,
                     const char *reason);

/* Record a value that the program worked out, so that the results show what really ran.
 * Read it back, since a restart may keep an earlier default. The number NaN is no value. */
void input_resolve(struct input *input, const char *name, const struct value *value);
void input_resolve_text(struct input *input, const char *name, const char *text);
void input_resolve_number(struct input *input, const char *name, double number);

/* Fail with "PLACE: [section] key = value " and the message, which should end with the remedy. */
_Noreturn void input_refuse(const struct input *input, const char *name, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* The same for the first key that is set in a section, for what is wrong with the whole of it. */
_Noreturn void input_refuse_section(const struct input *input, const char *section,
                                    const char *format, ...) PRINTF_LIKE(3, 4);

/* The resolved input as {section: {key: value}}; a new reference. */
json_t *input_to_json(const struct input *input);
