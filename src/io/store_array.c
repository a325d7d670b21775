/* Distributed arrays in a store. */
#include "io/store_private.h"

#include "base/memory.h"
#include "base/text.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"
#include "physics/hash.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Bounds the host buffer, and keeps each call far below the 2 GiB at which MPI-IO has failed. */
enum { CHUNK_BYTES = 32 << 20 };

/* A rank's part, cut into pieces that are as contiguous as possible. */
struct chunks {
    int64_t shape[3];
    int64_t count;
    void *host;
};

static struct chunks chunks_create(const struct array *array)
{
    struct chunks chunks;
    int64_t room = CHUNK_BYTES / array->value_bytes;
    for (int axis = 0; axis < 3; axis++) {
        chunks.shape[axis] = max64(min64(box_size(array->part, axis), room), 1);
        room /= chunks.shape[axis];
    }
    chunks.count = box_tile_count(array->part, chunks.shape);
    chunks.host = memory_alloc(box_cells(box_of_shape(chunks.shape)), array->value_bytes);
    return chunks;
}

static uint64_t chunk_checksum(const struct array *array, struct box chunk, const void *host)
{
    uint64_t sum = 0;
    int64_t at = 0;
    for (int64_t z = chunk.lo[2]; z < chunk.hi[2]; z++)
        for (int64_t y = chunk.lo[1]; y < chunk.hi[1]; y++)
            for (int64_t x = chunk.lo[0]; x < chunk.hi[0]; x++)
                sum += hash_entry((uint64_t)cell_number(array->shape, x, y, z),
                                  hash_bits(host, array->value_bytes, at++));
    return sum;
}

hid_t array_type(const struct array *array)
{
    if (array->integers)
        return array->value_bytes == sizeof(int64_t) ? H5T_NATIVE_INT64 : H5T_NATIVE_INT32;
    return array->value_bytes == sizeof(double) ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT;
}

/* A dataspace the size of `whole`, in which `chosen` is selected. */
static hid_t space_create(const struct store *store, int dims, struct box whole, struct box chosen)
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

static hid_t dataset_create(struct store *store, const struct array *array)
{
    const struct box whole = box_of_shape(array->shape);
    const hid_t space = space_create(store, array->dims, whole, whole);
    const hid_t creation = H5_CHECK(store, H5Pcreate(H5P_DATASET_CREATE));
    H5_CHECK(store, H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
    const hid_t dataset = H5_CHECK(store, H5Dcreate2(store->file, array->name, array_type(array),
                                                     space, H5P_DEFAULT, creation, H5P_DEFAULT));
    H5_CHECK(store, H5Pclose(creation));
    H5_CHECK(store, H5Sclose(space));

    store->arrays = memory_resize(store->arrays, store->array_count + 1, sizeof *array);
    struct array *listed = &store->arrays[store->array_count++];
    *listed = *array;
    listed->name = text_copy(array->name);
    listed->owner = NULL;
    return dataset;
}

/* Open MPI's collective writes can report success on a full disk, so find out beforehand. */
static void reserve_disk(const struct store *store, hid_t dataset)
{
    const int64_t end = (int64_t)(H5Dget_offset(dataset) + H5Dget_storage_size(dataset));
    const int cause =
        (int)reduce_max(ranks_is_root() ? folder_reserve(store->folder, store->name, end) : 0);
    if (cause != 0)
        fail(STATUS_FAILED, "cannot write %s, of %s: %s. %s, then go on with --restart auto.",
             store->path, text_bytes((double)end).text, strerror(cause),
             cause == EFBIG ? "Raise ulimit -f" : "Make room");
}

void store_put_array(struct store *store, const struct array *array)
{
    const hid_t dataset = dataset_create(store, array);
    reserve_disk(store, dataset);
    const hid_t transfer = H5_CHECK(store, H5Pcreate(H5P_DATASET_XFER));
    H5_CHECK(store, H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE));

    /* The writes are collective, so a rank that has run out of chunks takes part with none. */
    const struct chunks chunks = chunks_create(array);
    const int64_t rounds = (int64_t)reduce_max((double)chunks.count);
    uint64_t checksum = 0;
    for (int64_t round = 0; round < rounds; round++) {
        const struct box chunk = box_tile(array->part, chunks.shape, round);
        array->copy(array->owner, chunk, chunks.host, true);
        checksum += chunk_checksum(array, chunk, chunks.host);
        const hid_t in_memory = space_create(store, array->dims, chunk, chunk);
        const hid_t in_file = space_create(store, array->dims, box_of_shape(array->shape), chunk);
        H5_CHECK(store,
                 H5Dwrite(dataset, array_type(array), in_memory, in_file, transfer, chunks.host));
        H5_CHECK(store, H5Sclose(in_file));
        H5_CHECK(store, H5Sclose(in_memory));
    }
    free(chunks.host);

    checksum = reduce_digest(checksum);
    attribute_put(store, dataset, STORE_CHECKSUM, H5T_NATIVE_UINT64, &checksum, 1);
    H5_CHECK(store, H5Pclose(transfer));
    H5_CHECK(store, H5Dclose(dataset));
}

bool array_read(const struct store *store, const struct array *array, uint64_t *checksum)
{
    const hid_t dataset = H5Dopen2(store->file, array->name, H5P_DEFAULT);
    if (dataset < 0)
        return false;
    const struct chunks chunks = chunks_create(array);
    bool read = true;
    for (int64_t index = 0; read && index < chunks.count; index++) {
        const struct box chunk = box_tile(array->part, chunks.shape, index);
        const hid_t in_memory = space_create(store, array->dims, chunk, chunk);
        const hid_t in_file = space_create(store, array->dims, box_of_shape(array->shape), chunk);
        read =
            H5Dread(dataset, array_type(array), in_memory, in_file, H5P_DEFAULT, chunks.host) >= 0;
        H5_CHECK(store, H5Sclose(in_file));
        H5_CHECK(store, H5Sclose(in_memory));
        if (read && checksum)
            *checksum += chunk_checksum(array, chunk, chunks.host);
        if (read && array->copy)
            array->copy(array->owner, chunk, chunks.host, false);
    }
    free(chunks.host);
    return H5Dclose(dataset) >= 0 && read;
}

void store_get_array(struct store *store, const struct array *array)
{
    struct array stored = {.name = array->name};
    bool matches = store_describe_array(store, &stored) && stored.dims == array->dims;
    for (int axis = 0; axis < 3; axis++)
        matches = matches && stored.shape[axis] == array->shape[axis];
    if (!matches || !array_read(store, array, NULL))
        fail(STATUS_FAILED, "%s: cannot read a dataset \"%s\" of %s cells.", store->path,
             array->name, text_shape(array->dims, array->shape).text);
}

bool store_describe_array(struct store *store, struct array *array)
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

struct listing {
    struct store *store;
    char *names;
    int count;
};

static herr_t list_array(hid_t root, const char *name, const H5L_info_t *link, void *context)
{
    (void)root, (void)link;
    struct listing *listing = context;
    if (store_describe_array(listing->store, &(struct array){.name = name}))
        text_append(&listing->names, "%s%s", listing->count++ > 0 ? ", " : "", name);
    return 0;
}

char *store_list_arrays(struct store *store, int *count)
{
    struct listing listing = {store, text_copy(""), 0};
    H5_CHECK(store,
             H5Literate(store->file, H5_INDEX_NAME, H5_ITER_INC, NULL, list_array, &listing));
    *count = listing.count;
    return listing.names;
}
