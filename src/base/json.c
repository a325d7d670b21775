#include "base/json.h"

#include "base/error.h"

#include <math.h>

static void require(bool succeeded)
{
    if (!succeeded)
        fail(STATUS_FAILED, "cannot build JSON: out of memory, or a path that is not UTF-8");
}

json_t *json_checked(json_t *made)
{
    require(made);
    return made;
}

void json_put(json_t *object, const char *name, json_t *value)
{
    require(json_object_set_new(object, name, value) == 0);
}

void json_push(json_t *array, json_t *value)
{
    require(json_array_append_new(array, value) == 0);
}

json_t *json_real_or_null(double value)
{
    return isfinite(value) ? json_checked(json_real(value)) : json_null();
}

json_t *json_text_or_null(const char *text)
{
    json_t *string = json_string(text);
    return string ? string : json_null();
}

const char *json_text_at(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

bool json_takes_text(const char *text)
{
    json_t *string = json_string(text);
    const bool made = string;
    json_decref(string);
    return made;
}

char *json_text(const json_t *value, size_t flags)
{
    char *text = json_dumps(value, flags | JSON_ENCODE_ANY);
    require(text);
    return text;
}
