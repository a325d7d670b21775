/* Opening and closing stores, and their attributes. */
#include "io/store_private.h"

#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static herr_t keep_innermost(unsigned depth, const H5E_error2_t *error, void *cause)
{
    if (depth == 0)
        *(const char **)cause = error->desc;
    return 0;
}

static const struct note *draft_note(const struct store *draft, const char *name)
{
    for (int index = 0; index < draft->note_count; index++)
        if (strcmp(draft->notes[index].name, name) == 0)
            return &draft->notes[index];
    return NULL;
}

hid_t store_check(const struct store *store, hid_t result, const char *call)
{
    if (result >= 0)
        return result;
    const char *cause = "no cause given";
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, (void *)&cause);
    /* The system's own error comes amid several lines of offsets and addresses. */
    static const char NUMBER[] = "errno = ";
    const char *number = strstr(cause, NUMBER);
    if (number && store->is_draft)
        file_fail_writing(store->path, (int)strtol(number + strlen(NUMBER), NULL, 10));
    cause = number ? strerror((int)strtol(number + strlen(NUMBER), NULL, 10)) : cause;
    fail(STATUS_FAILED, "%s: %.*s failed: %.*s", store->path, (int)strcspn(call, "("), call,
         (int)strcspn(cause, "\n"), cause);
}

void store_prepare(void)
{
    /* Many parallel file systems cannot lock, and a file that has its name is always whole. */
    if (setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0) != 0 || H5open() < 0 ||
        H5Eset_auto2(H5E_DEFAULT, NULL, NULL) < 0)
        fail(STATUS_FAILED, "cannot start HDF5");
}

struct store *store_open(const char *path)
{
    const hid_t file = ranks_is_root() ? H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT) : -1;
    if (!reduce_any(file >= 0))
        return NULL;
    struct store *store = memory_alloc(1, sizeof *store);
    *store = (struct store){.path = text_copy(path), .file = file, .descriptor = -1};
    return store;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    if (store->file >= 0)
        H5_CHECK(store, H5Fclose(store->file));
    if (store->descriptor >= 0 && close(store->descriptor) != 0)
        file_fail_to("close", store->path);
    for (int index = 0; index < store->note_count; index++) {
        free(store->notes[index].name);
        free(store->notes[index].values);
    }
    for (int index = 0; index < store->entry_count; index++) {
        const struct array *array = &store->entries[index].array;
        free((char *)array->name);
        free(array->owner_bytes > 0 ? array->owner : NULL);
    }
    store_close(store->source);
    free(store->notes);
    free(store->entries);
    free(store->path);
    free(store);
}

const char *store_path(const struct store *store)
{
    return store->path;
}

const char *store_library(void)
{
    return H5_PACKAGE_VERSION;
}

void attribute_put(const struct store *store, hid_t object, const char *name, hid_t type,
                   const void *values, int count)
{
    const hsize_t size = (hsize_t)count;
    const hid_t space =
        H5_CHECK(store, count == 1 ? H5Screate(H5S_SCALAR) : H5Screate_simple(1, &size, NULL));
    const hid_t attribute =
        H5_CHECK(store, H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
    H5_CHECK(store, H5Awrite(attribute, type, values));
    H5_CHECK(store, H5Aclose(attribute));
    H5_CHECK(store, H5Sclose(space));
}

bool attribute_form(hid_t object, const char *name, struct attribute_form *form)
{
    const hid_t attribute = H5Aopen(object, name, H5P_DEFAULT);
    if (attribute < 0)
        return false;
    const hid_t type = H5Aget_type(attribute), space = H5Aget_space(attribute);
    *form = (struct attribute_form){H5Tget_class(type), (int64_t)H5Tget_size(type),
                                    H5Sget_simple_extent_npoints(space)};
    const bool plain = H5Tis_variable_str(type) == 0 && form->count > 0;
    return H5Sclose(space) >= 0 && H5Tclose(type) >= 0 && H5Aclose(attribute) >= 0 && plain;
}

bool attribute_get(hid_t object, const char *name, hid_t type, void *values, int count)
{
    struct attribute_form form;
    if (!attribute_form(object, name, &form) || form.count != count)
        return false;
    const hid_t attribute = H5Aopen(object, name, H5P_DEFAULT);
    const bool read = H5Aread(attribute, type, values) >= 0;
    return H5Aclose(attribute) >= 0 && read;
}

hid_t attribute_text_type(const struct store *store, size_t length)
{
    const hid_t type = H5_CHECK(store, H5Tcopy(H5T_C_S1));
    H5_CHECK(store, H5Tset_size(type, length + 1));
    H5_CHECK(store, H5Tset_cset(type, H5T_CSET_UTF8));
    return type;
}

char *attribute_text(const struct store *store, const char *name)
{
    struct attribute_form form;
    if (!attribute_form(store->file, name, &form) || form.kind != H5T_STRING)
        return NULL;
    char *text = memory_alloc(form.value_bytes + 1, 1);
    const hid_t type = attribute_text_type(store, (size_t)form.value_bytes);
    if (!attribute_get(store->file, name, type, text, 1)) {
        free(text);
        text = NULL;
    }
    H5_CHECK(store, H5Tclose(type));
    return text;
}

static void require_attribute(const struct store *store, const char *name, bool found)
{
    if (!found)
        fail(STATUS_FAILED, "%s has no usable attribute \"%s\".", store->path, name);
}

bool store_has_attribute(struct store *store, const char *name)
{
    return reduce_any(ranks_is_root() && H5Aexists(store->file, name) > 0);
}

/* Both kinds of number have 8 bytes. */
static void get_numbers(struct store *store, const char *name, hid_t type, void *values, int count)
{
    const int bytes = count * (int)sizeof(double);
    const struct note *note = draft_note(store, name);
    if (note && note->count == count) {
        memcpy(values, note->values, (size_t)bytes);
        return;
    }
    if (store->is_draft) {
        require_attribute(store, name,
                          store->source &&
                              attribute_get(store->source->file, name, type, values, count));
        return;
    }
    require_attribute(
        store, name,
        reduce_any(ranks_is_root() && attribute_get(store->file, name, type, values, count)));
    reduce_broadcast(values, bytes);
}

void store_get_integers(struct store *store, const char *name, int64_t *values, int count)
{
    get_numbers(store, name, H5T_NATIVE_INT64, values, count);
}

void store_get_reals(struct store *store, const char *name, double *values, int count)
{
    get_numbers(store, name, H5T_NATIVE_DOUBLE, values, count);
}

char *store_get_text(struct store *store, const char *name)
{
    const struct note *note = draft_note(store, name);
    char *text = note            ? text_copy(note->values)
                 : store->source ? attribute_text(store->source, name)
                 : store->is_draft
                     ? NULL
                     : reduce_share_text(ranks_is_root() ? attribute_text(store, name) : NULL);
    require_attribute(store, name, text);
    return text;
}
