/* Jansson calls that either succeed or end the run. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

json_t *json_checked(json_t *made);

/* These take over the reference to `value`. */
void json_put(json_t *object, const char *name, json_t *value);
void json_push(json_t *array, json_t *value);

/* JSON has no NaN or infinity: they become null. */
json_t *json_real_or_null(double value);

/* So do NULL, and a text that is not UTF-8. */
json_t *json_text_or_null(const char *text);

/* The text under a name, or NULL. `object` may be NULL too. */
const char *json_text_at(const json_t *object, const char *name);

bool json_takes_text(const char *text);

/* With Jansson's `flags`. The caller frees the text. */
char *json_text(const json_t *value, size_t flags);
