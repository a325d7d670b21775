/* Finds an item of an array by its name, in constant time. A lookup of all zeros is empty. */
#pragma once

#include <jansson.h>

struct lookup {
    json_t *indices;
};

/* The name, which is UTF-8, is copied. One that is there already keeps its index. */
void lookup_add(struct lookup *lookup, const char *name, int index);

/* The index, or -1. */
int lookup_find(struct lookup lookup, const char *name);

int lookup_count(struct lookup lookup);
void lookup_destroy(struct lookup lookup);
