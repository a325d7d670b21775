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

    /* Add one dataset, given its stored checksum. False if it cannot be read. */
    bool (*add)(struct tally *tally, struct array array, uint64_t checksum);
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

static herr_t visit_dataset(hid_t root, const char *name, const H5L_info_t *link, void *context)
{
    (void)link;
    struct tally *tally = context;
    struct array array = {.name = name};
    if (!store_describe_array(tally->store, &array))
        return -1;
    uint64_t checksum;
    const hid_t dataset = H5Dopen2(root, name, H5P_DEFAULT);
    const bool read = attribute_get(dataset, STORE_CHECKSUM, H5T_NATIVE_UINT64, &checksum, 1);
    return H5Dclose(dataset) >= 0 && read && tally->add(tally, array, checksum) ? 0 : -1;
}

static bool visit_datasets(struct tally *tally)
{
    return H5Literate(tally->store->file, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, visit_dataset,
                      tally) >= 0;
}

static bool add_description(struct tally *tally, struct array array, uint64_t checksum)
{
    uint64_t hash = chain_text(0, array.name);
    for (int axis = array.dims - 1; axis >= 0; axis--)
        hash = hash_entry(hash, (uint64_t)array.shape[axis]);
    tally->sum += hash_entry(hash, checksum);
    return true;
}

bool checksum_of_root(struct store *store, uint64_t *checksum)
{
    struct tally tally = {store, 0, add_description};
    const bool read =
        H5Aiterate2(store->file, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, add_attribute, &tally) >= 0 &&
        visit_datasets(&tally);
    *checksum = tally.sum;
    return read;
}

/* Hash this rank's slab of the data. Over all ranks and datasets, sound data leave a sum of 0. */
static bool add_data(struct tally *tally, struct array array, uint64_t checksum)
{
    const int slowest = array.dims - 1;
    array.part = box_of_shape(array.shape);
    array.part.lo[slowest] = array.shape[slowest] * ranks_self() / ranks_count();
    array.part.hi[slowest] = array.shape[slowest] * (ranks_self() + 1) / ranks_count();
    uint64_t found = 0;
    if (!array_read(tally->store, &array, &found))
        return false;
    /* An odd factor per dataset, so that two datasets that swapped their data do not cancel. */
    tally->sum += (found - (ranks_is_root() ? checksum : 0)) * (chain_text(0, array.name) | 1);
    return true;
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

    struct tally tally = {store, 0, add_data};
    if (reduce_any(!visit_datasets(&tally)))
        return "its data cannot be read";
    return reduce_digest(tally.sum) == 0 ? NULL : "its data do not match their checksum";
}
