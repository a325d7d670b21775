/* The checksums of a store. They need no knowledge of what the store holds. */
#include "io/store_private.h"

#include "base/memory.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"
#include "physics/hash.h"

#include <stdlib.h>

struct tally {
    struct store *store;
    uint64_t sum;
};

static uint64_t chain_text(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = hash_entry(hash, (unsigned char)*text);
    return hash;
}

static bool chain_numbers(uint64_t *hash, hid_t root, const char *name,
                          const struct attribute_form *form)
{
    uint64_t *words = memory_alloc(form->count, sizeof *words);
    const bool read =
        attribute_get(root, name, form->kind == H5T_FLOAT ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64,
                      words, (int)form->count);
    for (int64_t at = 0; at < form->count; at++)
        *hash = hash_entry(*hash, words[at]);
    free(words);
    return read;
}

static herr_t add_attribute(hid_t root, const char *name, const H5A_info_t *info, void *context)
{
    (void)info;
    struct tally *tally = context;
    struct attribute_form form;
    if (strcmp(name, STORE_CHECKSUM) == 0)
        return 0;
    if (!attribute_form(root, name, &form))
        return -1;

    uint64_t hash = chain_text(0, name);
    char *text = attribute_text(tally->store, name);
    const bool read = text || chain_numbers(&hash, root, name, &form);
    tally->sum += text ? chain_text(hash, text) : hash;
    free(text);
    return read ? 0 : -1;
}

static bool stored_checksum(const struct store *store, const char *name, uint64_t *checksum)
{
    const hid_t dataset = H5Dopen2(store->file, name, H5P_DEFAULT);
    const bool read = attribute_get(dataset, STORE_CHECKSUM, H5T_NATIVE_UINT64, checksum, 1);
    return H5Dclose(dataset) >= 0 && read;
}

static herr_t add_dataset(hid_t root, const char *name, const H5L_info_t *link, void *context)
{
    (void)root, (void)link;
    struct tally *tally = context;
    struct array array = {.name = name};
    uint64_t checksum;
    if (!store_describe_array(tally->store, &array) ||
        !stored_checksum(tally->store, name, &checksum))
        return -1;
    uint64_t hash = chain_text(0, name);
    for (int axis = array.dims - 1; axis >= 0; axis--)
        hash = hash_entry(hash, (uint64_t)array.shape[axis]);
    tally->sum += hash_entry(hash, checksum);
    return 0;
}

static bool visit_datasets(struct tally *tally, H5L_iterate_t visit)
{
    return H5Literate(tally->store->file, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, visit, tally) >= 0;
}

bool checksum_of_root(struct store *store, uint64_t *checksum)
{
    struct tally tally = {store, 0};
    const bool read =
        H5Aiterate2(store->file, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, add_attribute, &tally) >= 0 &&
        visit_datasets(&tally, add_dataset);
    *checksum = tally.sum;
    return read;
}

/* Hash this rank's slab of the data. Over all ranks and datasets, sound data leave a sum of 0. */
static herr_t add_data(hid_t root, const char *name, const H5L_info_t *link, void *context)
{
    (void)root, (void)link;
    struct tally *tally = context;
    struct array array = {.name = name};
    uint64_t expected;
    if (!store_describe_array(tally->store, &array) ||
        !stored_checksum(tally->store, name, &expected))
        return -1;
    const int slowest = array.dims - 1;
    array.part = box_of_shape(array.shape);
    array.part.lo[slowest] = array.shape[slowest] * ranks_self() / ranks_count();
    array.part.hi[slowest] = array.shape[slowest] * (ranks_self() + 1) / ranks_count();
    uint64_t found = 0;
    if (!array_read(tally->store, &array, &found))
        return -1;
    /* An odd factor per dataset, so that two datasets that swapped their data do not cancel. */
    tally->sum += (found - (ranks_is_root() ? expected : 0)) * (chain_text(0, name) | 1);
    return 0;
}

const char *store_find_damage(struct store *store)
{
    if (reduce_any(!store) || !store)
        return "it is cut short, or is not an HDF5 file";

    uint64_t expected, found;
    const bool sealed =
        attribute_get(store->file, STORE_CHECKSUM, H5T_NATIVE_UINT64, &expected, 1) &&
        checksum_of_root(store, &found) && found == expected;
    if (reduce_any(!sealed))
        return "its attributes do not match its checksum";

    struct tally tally = {store, 0};
    if (reduce_any(!visit_datasets(&tally, add_data)))
        return "its data cannot be read";
    return reduce_digest(tally.sum) == 0 ? NULL : "its data do not match their checksum";
}
