/* A draft as a file of its own. The root keeps it open in HDF5 while the ranks fill its datasets.
 */
#include "io/store_private.h"

#include "base/memory.h"
#include "io/format.h"

#include <stdlib.h>
#include <string.h>

/* No less than any system's pages. */
enum { NFS_ALIGNMENT = 64 << 10 };

void store_create(struct store *store, const struct folder *folder, struct file file, int64_t bytes,
                  hid_t access)
{
    /* What HDF5 writes must not share a page with what other nodes write. */
    if (folder_is_on_nfs(folder))
        H5_CHECK(store, H5Pset_alignment(access, 1, NFS_ALIGNMENT));
    folder_create(folder, file, bytes);
    file.unfinished = true;
    char *path = catalog_path(folder_path(folder), file);
    store->file = H5_CHECK(store, H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access));
    free(path);
}

hid_t dataset_creation(const struct store *store)
{
    const hid_t creation = H5_CHECK(store, H5Pcreate(H5P_DATASET_CREATE));
    H5_CHECK(store, H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
    H5_CHECK(store, H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
    H5_CHECK(store, H5Pset_obj_track_times(creation, false));
    return creation;
}

static void put_note(const struct store *store, const struct note *note)
{
    const bool text = note->kind == NOTE_TEXT;
    const hid_t type = text                       ? attribute_text_type(store, strlen(note->values))
                       : note->kind == NOTE_REALS ? H5T_NATIVE_DOUBLE
                                                  : H5T_NATIVE_INT64;
    attribute_put(store, store->file, note->name, type, note->values, note->count);
    if (text)
        H5_CHECK(store, H5Tclose(type));
}

/* Returns where its values go. */
static int64_t add_dataset(const struct store *store, const struct array *array)
{
    const struct box whole = box_of_shape(array->shape);
    const hid_t space = array_space(store, array->dims, whole, whole);
    const hid_t creation = dataset_creation(store);
    const hid_t dataset = H5_CHECK(store, H5Dcreate2(store->file, array->name, array_type(array),
                                                     space, H5P_DEFAULT, creation, H5P_DEFAULT));
    const int64_t offset = H5_CHECK(store, (hid_t)H5Dget_offset(dataset));
    H5_CHECK(store, H5Dclose(dataset));
    H5_CHECK(store, H5Pclose(creation));
    H5_CHECK(store, H5Sclose(space));
    return offset;
}

void store_lay_out(struct target *target)
{
    struct store *store = target->draft;
    const hid_t access = H5_CHECK(store, H5Pcreate(H5P_FILE_ACCESS));
    /* The oldest file format in which HDF5 checksums its own structures. Every library reads it. */
    H5_CHECK(store, H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
    store_create(store, target->folder, store->name, store_bytes(store), access);
    H5_CHECK(store, H5Pclose(access));
    target->file = (struct file){store->name.kind, store->name.step, true};

    for (int index = 0; index < store->note_count; index++)
        put_note(store, &store->notes[index]);
    for (int index = 0; index < store->entry_count; index++) {
        const struct array *array = &store->entries[index].array;
        target_add_piece(target,
                         (struct piece){.array = index,
                                        .range.count = box_cells(box_of_shape(array->shape)),
                                        .offset = add_dataset(store, array)});
    }
}

void store_commit(struct target *target)
{
    struct store *store = target->draft;
    for (int index = 0; index < store->entry_count; index++) {
        const struct entry *entry = &store->entries[index];
        const hid_t dataset =
            H5_CHECK(store, H5Dopen2(store->file, entry->array.name, H5P_DEFAULT));
        attribute_put(store, dataset, STORE_CHECKSUM, H5T_NATIVE_UINT64, &entry->checksum, 1);
        H5_CHECK(store, H5Dclose(dataset));
    }
    uint64_t checksum;
    if (!checksum_of_root(store, &checksum))
        fail(STATUS_FAILED, "%s: cannot read back its attributes", store->path);
    attribute_put(store, store->file, STORE_CHECKSUM, H5T_NATIVE_UINT64, &checksum, 1);
    H5_CHECK(store, H5Fclose(store->file));
    store->file = -1;
    folder_commit(target->folder, store->name);
}
