#include "base/lookup.h"

#include "base/json.h"

void lookup_add(struct lookup *lookup, const char *name, int index)
{
    if (!lookup->indices)
        lookup->indices = json_checked(json_object());
    if (lookup_find(*lookup, name) < 0)
        json_put(lookup->indices, name, json_integer(index));
}

int lookup_find(struct lookup lookup, const char *name)
{
    const json_t *index = json_object_get(lookup.indices, name);
    return index ? (int)json_integer_value(index) : -1;
}

int lookup_count(struct lookup lookup)
{
    return (int)json_object_size(lookup.indices);
}

void lookup_destroy(struct lookup lookup)
{
    json_decref(lookup.indices);
}
