/* The checksums of a store. They need no knowledge of what the store holds. */
#include "io/store_private.h"

#include "base/memory.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"
#include "physics/hash.h"

#include <stdlib.h>

/* The root's walk through a file. */
struct tally {
    struct store *store;
    uint64_t sum;
    struct listed {
        char name[256];
        uint64_t checksum;
    } * datasets;
    int count;
};

uint64_t checksum_of_values(const struct array *array, struct range range, const void *values)
{
    uint64_t sum = 0;
    for (int64_t at = 0; at < range.count; at++)
        sum += hash_entry((uint64_t)(range.first + at), hash_bits(values, array->value_bytes, at));
    return sum;
}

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

static herr_t add_dataset(hid_t root, const char *name, const H5L_info_t *link, void *context)
{
    (void)link;
    struct tally *tally = context;
    struct array array = {.name = name};
    struct listed listed = {0};
    if (!array_describe(tally->store, &array))
        return -1;
    snprintf(listed.name, sizeof listed.name, "%s", name);
    const hid_t dataset = H5Dopen2(root, name, H5P_DEFAULT);
    const bool read =
        attribute_get(dataset, STORE_CHECKSUM, H5T_NATIVE_UINT64, &listed.checksum, 1);

    uint64_t hash = chain_text(0, name);
    for (int axis = array.dims - 1; axis >= 0; axis--)
        hash = hash_entry(hash, (uint64_t)array.shape[axis]);
    tally->sum += hash_entry(hash, listed.checksum);
    tally->datasets = memory_grow(tally->datasets, tally->count, sizeof listed);
    tally->datasets[tally->count++] = listed;
    return H5Dclose(dataset) >= 0 && read ? 0 : -1;
}

static bool walk(struct tally *tally)
{
    const hid_t file = tally->store->file;
    return H5Aiterate2(file, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, add_attribute, tally) >= 0 &&
           H5Literate(file, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, add_dataset, tally) >= 0;
}

bool checksum_of_root(struct store *store, uint64_t *checksum)
{
    struct tally tally = {.store = store};
    const bool read = walk(&tally);
    *checksum = tally.sum;
    free(tally.datasets);
    return read;
}

struct hashing {
    struct sink sink;
    struct array array;
    struct range range;
    void *values;
    uint64_t sum;
};

static void *room_to_hash(struct sink *sink, int array, int64_t first, int64_t count)
{
    (void)array;
    struct hashing *hashing = (struct hashing *)sink;
    hashing->range = (struct range){first, count};
    return hashing->values = memory_resize(hashing->values, count, hashing->array.value_bytes);
}

static void hash_room(struct sink *sink)
{
    struct hashing *hashing = (struct hashing *)sink;
    hashing->sum += checksum_of_values(&hashing->array, hashing->range, hashing->values);
}

static const char *find_damage_in(struct store *store, const struct listed *listed)
{
    struct hashing hashing = {.sink = {room_to_hash, hash_room}, .array.name = listed->name};
    const bool read = store_describe_array(store, &hashing.array) &&
                      array_read_share(store, &hashing.array, &hashing.sink);
    free(hashing.values);
    return !read                                            ? "its data cannot be read"
           : reduce_digest(hashing.sum) != listed->checksum ? "its data do not match their checksum"
                                                            : NULL;
}

const char *store_find_damage(struct store *store)
{
    if (!store)
        return "it is cut short, or is not an HDF5 file";

    struct tally tally = {.store = store};
    uint64_t expected;
    const bool sealed =
        reduce_any(ranks_is_root() &&
                   attribute_get(store->file, STORE_CHECKSUM, H5T_NATIVE_UINT64, &expected, 1) &&
                   walk(&tally) && tally.sum == expected);
    const char *damage = sealed ? NULL : "its attributes do not match its checksum";
    tally.datasets = reduce_share(tally.datasets, &tally.count, sizeof *tally.datasets);
    for (int index = 0; index < tally.count && !damage; index++)
        damage = find_damage_in(store, &tally.datasets[index]);
    free(tally.datasets);
    return damage;
}
