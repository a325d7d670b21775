/* How an input differs from that of the checkpoint that it goes on from. Nothing has changed in a
 * new run, nor in a key of the job. run/inherit.h chooses the settings. */
#pragma once

#include "base/input.h"

/* The checkpoint's input. */
struct earlier {
    const char *path;
    json_t *values; /* as from input_to_json() */
    json_t *given;  /* {section.key: {"text": as the user wrote it}} */
};

/* Call it before any keys are added. The input keeps references of its own. */
void input_go_on_from(struct input *input, struct earlier earlier);

/* Whether the key keeps the value that a default gave it in the checkpoint. Resolving it then
 * changes nothing. */
bool input_keeps_default(const struct input *input, const char *name);

/* Whether the checkpoint's value is the one that the key has been resolved to, or would have been
 * if it did not keep its default. */
bool input_came_out_as_before(const struct input *input, const char *name);

const struct value *input_before(const struct input *input, const char *name);

/* For a path, which counts by its file's contents: say whether those have changed. */
void input_set_file_changed(struct input *input, const char *name, bool changed);

bool input_changed(const struct input *input, const char *name);
bool input_anything_changed(const struct input *input);
bool input_problem_changed(const struct input *input);

/* Whether the user set the key, and to something that the checkpoint did not have. */
bool input_is_new(const struct input *input, const char *name);

/* {section.key: {"from", "to"}}; a new reference. */
json_t *input_changes(const struct input *input);
void input_report_changes(const struct input *input);

/* Refuse any change of one key, or of all fixed keys. */
void input_refuse_change(const struct input *input, const char *name);
void input_refuse_fixed_changes(const struct input *input);

/* Refuse a new value from the user, since it would do nothing. `reason` ends with a remedy. */
void input_refuse_idle_change(const struct input *input, const char *name, const char *reason);
