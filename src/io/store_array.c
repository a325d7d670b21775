/* Reading the arrays of a store. */
#include "io/store_private.h"

#include "base/memory.h"
#include "base/pulse.h"
#include "base/text.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

hid_t array_type(const struct array *array)
{
    if (array->integers)
        return array->value_bytes == sizeof(int64_t) ? H5T_NATIVE_INT64 : H5T_NATIVE_INT32;
    return array->value_bytes == sizeof(double) ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT;
}

hid_t array_space(const struct store *store, int dims, struct box whole, struct box chosen)
{
    hsize_t extent[3], start[3], count[3];
    for (int axis = 0; axis < dims; axis++) {
        const int reversed = dims - 1 - axis;
        extent[reversed] = (hsize_t)max64(box_size(whole, axis), 1);
        start[reversed] = (hsize_t)(chosen.lo[axis] - whole.lo[axis]);
        count[reversed] = (hsize_t)box_size(chosen, axis);
    }
    const hid_t space = H5_CHECK(store, H5Screate_simple(dims, extent, NULL));
    if (box_cells(chosen) == 0)
        H5_CHECK(store, H5Sselect_none(space));
    else
        H5_CHECK(store, H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, count, NULL));
    return space;
}

enum { NOT_PLAIN = -1 };

/* Where a dataset starts in the file, if it lies there as the array does in memory. */
static int64_t plain_offset(const struct store *store, const struct array *array)
{
    const hid_t dataset = H5Dopen2(store->file, array->name, H5P_DEFAULT);
    if (dataset < 0)
        return NOT_PLAIN;
    const hid_t type = H5_CHECK(store, H5Dget_type(dataset));
    const haddr_t offset = H5Dget_offset(dataset);
    H5L_info_t link; /* another kind, or one in a group, could lead to another file */
    const bool plain = H5Tequal(type, array_type(array)) > 0 && offset != HADDR_UNDEF &&
                       H5Dget_storage_size(dataset) > 0 && !strchr(array->name, '/') &&
                       H5Lget_info(store->file, array->name, &link, H5P_DEFAULT) >= 0 &&
                       link.type == H5L_TYPE_HARD;
    H5_CHECK(store, H5Tclose(type));
    H5_CHECK(store, H5Dclose(dataset));
    return plain ? (int64_t)offset : NOT_PLAIN;
}

struct reader {
    struct store *store;
    const struct array *array;
    int64_t offset;
    bool failed;
};

static bool read_plainly(const struct reader *reader, struct range range, char *values)
{
    struct store *store = reader->store;
    if (store->descriptor < 0)
        store->descriptor = open(store->path, O_RDONLY | O_CLOEXEC);
    const int64_t bytes = range.count * reader->array->value_bytes;
    const int64_t start = reader->offset + range.first * reader->array->value_bytes;
    int64_t done = 0;
    for (ssize_t got = 1; done < bytes && got > 0; done += max64(got, 0))
        got = pread(store->descriptor, values + done, (size_t)(bytes - done), start + done);
    return done == bytes;
}

/* Other programs' files may be compressed, or of another type. */
static bool read_by_hdf5(const struct reader *reader, struct range range, char *values)
{
    struct store *store = reader->store;
    const struct array *array = reader->array;
    const struct box whole = box_of_shape(array->shape);
    if (store->file < 0)
        store->file = H5Fopen(store->path, H5F_ACC_RDONLY, H5P_DEFAULT);
    const hid_t dataset = H5Dopen2(store->file, array->name, H5P_DEFAULT);
    bool read = dataset >= 0;
    while (read && range.count > 0) {
        const struct box box = range_first_box(whole, range);
        const hid_t in_memory = array_space(store, array->dims, box, box);
        const hid_t in_file = array_space(store, array->dims, whole, box);
        read = H5Dread(dataset, array_type(array), in_memory, in_file, H5P_DEFAULT, values) >= 0;
        H5_CHECK(store, H5Sclose(in_file));
        H5_CHECK(store, H5Sclose(in_memory));
        values += box_cells(box) * array->value_bytes;
        range = (struct range){range.first + box_cells(box), range.count - box_cells(box)};
    }
    return dataset >= 0 && H5Dclose(dataset) >= 0 && read;
}

/* A rank that has failed goes on with zeros, since others may be waiting for it. */
static void read_range(void *context, struct range range, void *values)
{
    struct reader *reader = context;
    pulse_beat();
    if (range.count > 0 && !reader->failed)
        reader->failed = reader->offset == NOT_PLAIN ? !read_by_hdf5(reader, range, values)
                                                     : !read_plainly(reader, range, values);
    if (reader->failed)
        memset(values, 0, (size_t)(range.count * reader->array->value_bytes));
}

static struct reader reader_create(struct store *store, const struct array *array)
{
    struct reader reader = {store, array, ranks_is_root() ? plain_offset(store, array) : 0, false};
    reduce_broadcast(&reader.offset, sizeof reader.offset);
    return reader;
}

bool array_read_share(struct store *store, const struct array *array, struct sink *sink)
{
    struct reader reader = reader_create(store, array);
    struct range window;
    for (int64_t round = 0;
         (window = range_window(array, range_share(array, ranks_self()), round)).count > 0;
         round++) {
        read_range(&reader, window, sink->room(sink, 0, window.first, window.count));
        sink->take(sink);
    }
    return !reduce_any(reader.failed);
}

static bool read_part(struct store *store, const struct array *array)
{
    struct reader reader = reader_create(store, array);
    ranges_load(array, read_range, &reader);
    return !reduce_any(reader.failed);
}

void store_get_array(struct store *store, const struct array *array)
{
    struct array stored = {.name = array->name};
    bool matches = store_describe_array(store, &stored) && stored.dims == array->dims;
    for (int axis = 0; axis < 3; axis++)
        matches = matches && stored.shape[axis] == array->shape[axis];
    if (!matches || !read_part(store, array))
        fail(STATUS_FAILED, "%s: cannot read a dataset \"%s\" of %s cells.", store->path,
             array->name, text_shape(array->dims, array->shape).text);
}

bool array_describe(const struct store *store, struct array *array)
{
    const hid_t dataset = H5Dopen2(store->file, array->name, H5P_DEFAULT);
    if (dataset < 0)
        return false;
    const hid_t type = H5_CHECK(store, H5Dget_type(dataset));
    const hid_t space = H5_CHECK(store, H5Dget_space(dataset));
    hsize_t extent[H5S_MAX_RANK];
    array->dims = (int)H5_CHECK(store, H5Sget_simple_extent_dims(space, extent, NULL));
    array->value_bytes = H5Tget_size(type) == sizeof(float) ? sizeof(float) : sizeof(double);
    for (int axis = 0; axis < 3; axis++)
        array->shape[axis] = axis < array->dims ? (int64_t)extent[array->dims - 1 - axis] : 1;
    const H5T_class_t kind = H5Tget_class(type);
    array->integers = kind == H5T_INTEGER;
    H5_CHECK(store, H5Sclose(space));
    H5_CHECK(store, H5Tclose(type));
    H5_CHECK(store, H5Dclose(dataset));
    return (kind == H5T_FLOAT || kind == H5T_INTEGER) && array->dims >= 1 && array->dims <= 3;
}

bool store_describe_array(struct store *store, struct array *array)
{
    struct array found = *array;
    if (!reduce_any(ranks_is_root() && array_describe(store, &found)))
        return false;
    reduce_broadcast(&found, sizeof found);
    array->dims = found.dims;
    array->value_bytes = found.value_bytes;
    array->integers = found.integers;
    memcpy(array->shape, found.shape, sizeof found.shape);
    return true;
}

struct listing {
    struct store *store;
    char *names;
    int count;
};

static herr_t list_array(hid_t root, const char *name, const H5L_info_t *link, void *context)
{
    (void)root, (void)link;
    struct listing *listing = context;
    if (array_describe(listing->store, &(struct array){.name = name}))
        text_append(&listing->names, "%s%s", listing->count++ > 0 ? ", " : "", name);
    return 0;
}

char *store_list_arrays(struct store *store, int *count)
{
    struct listing listing = {store, ranks_is_root() ? text_copy("") : NULL, 0};
    if (ranks_is_root())
        H5_CHECK(store,
                 H5Literate(store->file, H5_INDEX_NAME, H5_ITER_INC, NULL, list_array, &listing));
    reduce_broadcast(&listing.count, sizeof listing.count);
    *count = listing.count;
    return reduce_share_text(listing.names);
}
