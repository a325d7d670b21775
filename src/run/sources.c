#include "run/sources.h"

#include "base/files.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"
#include "physics/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { BLOCK_WORDS = 1 << 17, BLOCK_BYTES = BLOCK_WORDS * sizeof(uint64_t) };

const char *sources_key(const struct input *input, int index)
{
    const char *key;
    for (int at = 0; (key = input_path_key(input, at)); at++)
        if (strcmp(key, "output.directory") != 0 && index-- == 0)
            break;
    return key;
}

/* The ranks take the blocks in turns. */
static uint64_t hash_of_file(const char *path)
{
    const int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    uint64_t *words = memory_alloc(BLOCK_WORDS, sizeof *words), sum = 0;
    ssize_t bytes = BLOCK_BYTES;
    for (int64_t block = ranks_self(); bytes == BLOCK_BYTES; block += ranks_count()) {
        memset(words, 0, BLOCK_BYTES);
        bytes = pread(file, words, BLOCK_BYTES, block * BLOCK_BYTES);
        if (bytes < 0)
            fail(STATUS_BAD_INPUT, "cannot read %s: %s. It must be an ordinary file.", path,
                 strerror(errno));
        for (int64_t word = 0; word < divide_up(bytes, sizeof *words); word++)
            sum += hash_entry((uint64_t)(block * BLOCK_WORDS + word), words[word]);
    }
    free(words);
    close(file);
    return reduce_digest(sum);
}

json_t *sources_describe(const struct input *input)
{
    json_t *all = json_checked(json_object());
    const char *key;
    for (int index = 0; (key = sources_key(input, index)); index++) {
        const char *path = input_get(input, key)->text;
        char *hash =
            reduce_any(!file_exists(path)) ? NULL : text_format("%016" PRIx64, hash_of_file(path));
        json_put(all, key, json_pack("{ss ss?}", "path", path, "hash", hash));
        free(hash);
    }
    return all;
}
