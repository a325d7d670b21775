/* Opening and closing stores, and their attributes. */
#include "io/store_private.h"

#include "base/memory.h"
#include "base/text.h"
#include "parallel/communicator.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"

#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

static herr_t keep_innermost(unsigned depth, const H5E_error2_t *error, void *cause)
{
    if (depth == 0)
        *(const char **)cause = error->desc;
    return 0;
}

hid_t store_check(const struct store *store, hid_t result, const char *call)
{
    if (result >= 0)
        return result;
    const char *cause = "no cause given";
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, (void *)&cause);
    /* The system's own words come amid several lines of offsets and addresses. */
    static const char QUOTE[] = "error message = '";
    const char *quoted = strstr(cause, QUOTE);
    cause = quoted ? quoted + strlen(QUOTE) : cause;
    fail(STATUS_FAILED, "%s: %.*s failed: %.*s", store->path, (int)strcspn(call, "("), call,
         (int)strcspn(cause, quoted ? "'" : "\n"), cause);
}

void store_prepare(void)
{
    /* Many parallel file systems cannot lock, and we never change a file that has its name. */
    if (setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0) != 0 || H5open() < 0 ||
        H5Eset_auto2(H5E_DEFAULT, NULL, NULL) < 0)
        fail(STATUS_FAILED, "cannot start HDF5");
}

static struct store *store_new(char *path)
{
    struct store *store = memory_alloc(1, sizeof *store);
    store->path = path;
    return store;
}

static void store_free(struct store *store)
{
    for (int index = 0; index < store->array_count; index++)
        free((char *)store->arrays[index].name);
    free(store->arrays);
    free(store->path);
    free(store);
}

/* In opening a file, Open MPI 4 takes a semaphore of the node's that is named after the file. A run
 * that is killed just then leaves it taken, and the next one would wait for ever. */
static void remove_stale_semaphore(const char *path)
{
    char *name = text_format("/OMPIO_%s", basename(path));
    sem_unlink(name); /* there is seldom one */
    free(name);
}

struct store *store_create(const struct folder *folder, struct file file)
{
    struct store *store = store_new(catalog_path(folder_path(folder), file));
    store->folder = folder;
    store->name = file;
    if (ranks_is_root())
        folder_begin(folder, file);
    reduce_barrier();
    const hid_t access = H5_CHECK(store, H5Pcreate(H5P_FILE_ACCESS));
    H5_CHECK(store, H5Pset_fapl_mpio(access, ranks_communicator(), MPI_INFO_NULL));
    /* The oldest file format in which HDF5 checksums its own structures. Every library reads it. */
    H5_CHECK(store, H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
    file.unfinished = true;
    char *unfinished = catalog_path(folder_path(folder), file);
    remove_stale_semaphore(unfinished);
    store->file = H5_CHECK(store, H5Fcreate(unfinished, H5F_ACC_EXCL, H5P_DEFAULT, access));
    free(unfinished);
    H5_CHECK(store, H5Pclose(access));
    return store;
}

void store_commit(struct store *store)
{
    uint64_t checksum;
    if (!checksum_of_root(store, &checksum))
        fail(STATUS_FAILED, "%s: cannot read back its attributes", store->path);
    attribute_put(store, store->file, STORE_CHECKSUM, H5T_NATIVE_UINT64, &checksum, 1);
    H5_CHECK(store, H5Fflush(store->file, H5F_SCOPE_GLOBAL));
    H5_CHECK(store, H5Fclose(store->file));
    reduce_barrier(); /* a rank that failed never gets here, so the file keeps its temporary name */
    if (ranks_is_root())
        folder_commit(store->folder, store->name);
    store_free(store);
}

const struct array *store_arrays(const struct store *store, int *count)
{
    *count = store->array_count;
    return store->arrays;
}

/* Not through MPI-IO: a damaged file may fail differently on each rank, and none must wait. */
struct store *store_open(const char *path)
{
    struct store *store = store_new(text_copy(path));
    store->file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    if (store->file >= 0)
        return store;
    store_free(store);
    return NULL;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    H5_CHECK(store, H5Fclose(store->file));
    store_free(store);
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

/* Of fixed length, since parallel HDF5 cannot write the other kind. */
static hid_t text_type(const struct store *store, size_t length)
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
    const hid_t type = text_type(store, (size_t)form.value_bytes);
    if (!attribute_get(store->file, name, type, text, 1)) {
        free(text);
        text = NULL;
    }
    H5_CHECK(store, H5Tclose(type));
    return text;
}

void store_put_integers(struct store *store, const char *name, const int64_t *values, int count)
{
    attribute_put(store, store->file, name, H5T_NATIVE_INT64, values, count);
}

void store_put_reals(struct store *store, const char *name, const double *values, int count)
{
    attribute_put(store, store->file, name, H5T_NATIVE_DOUBLE, values, count);
}

void store_put_text(struct store *store, const char *name, const char *text)
{
    const hid_t type = text_type(store, strlen(text));
    attribute_put(store, store->file, name, type, text, 1);
    H5_CHECK(store, H5Tclose(type));
}

static void require_attribute(const struct store *store, const char *name, bool found)
{
    if (!found)
        fail(STATUS_FAILED, "%s has no usable attribute \"%s\".", store->path, name);
}

bool store_has_attribute(struct store *store, const char *name)
{
    return H5Aexists(store->file, name) > 0;
}

void store_get_integers(struct store *store, const char *name, int64_t *values, int count)
{
    require_attribute(store, name,
                      attribute_get(store->file, name, H5T_NATIVE_INT64, values, count));
}

void store_get_reals(struct store *store, const char *name, double *values, int count)
{
    require_attribute(store, name,
                      attribute_get(store->file, name, H5T_NATIVE_DOUBLE, values, count));
}

char *store_get_text(struct store *store, const char *name)
{
    char *text = attribute_text(store, name);
    require_attribute(store, name, text);
    return text;
}
