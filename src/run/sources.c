#include "run/sources.h"

#include "base/files.h"
#include "base/json.h"
#include "base/lines.h"
#include "base/memory.h"
#include "base/pulse.h"
#include "base/text.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"
#include "physics/hash.h"
#include "run/inherit.h"
#include "run/keys.h"
#include "run/whereabouts.h"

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
    lines_require_ordinary(path);
    uint64_t *words = memory_alloc(BLOCK_WORDS, sizeof *words), sum = 0;
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t bytes = BLOCK_BYTES;
    for (int64_t block = ranks_self(); bytes == BLOCK_BYTES; block += ranks_count()) {
        pulse_beat();
        memset(words, 0, BLOCK_BYTES);
        bytes = file < 0 ? -1 : pread(file, words, BLOCK_BYTES, block * BLOCK_BYTES);
        if (bytes < 0)
            fail(STATUS_BAD_INPUT, "cannot read %s: %s.", path, strerror(errno));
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

static bool is_text(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

static const char *hash_now(const struct run *run, const char *key)
{
    return json_text_at(json_object_get(run->sources, key), "hash");
}

/* Without a hash, the file's own name is all that can be compared. */
static bool has_changed(const struct run *run, const struct checkpoint *restart, const char *key,
                        const json_t *earlier)
{
    const json_t *source = json_object_get(earlier, "source");
    const struct setting *setting = settings_find(&run->settings, key);
    const char *path = input_get(run->input, key)->text, *hash = json_text_at(source, "hash");
    if (!hash)
        return strcmp(basename(path), basename(json_text_at(earlier, "text"))) != 0;

    char *folder = file_folder(store_path(restart->store));
    const bool same_name = whereabouts_match(source, folder, path) ||
                           setting->origin == ORIGIN_CHECKPOINT ||
                           is_text(setting->text, json_text_at(earlier, "text"));
    free(folder);
    if (!same_name || is_text(hash, hash_now(run, key)))
        return !is_text(hash, hash_now(run, key));
    /* What has the name of a file that the run set aside is the run's own output. */
    if (!hash_now(run, key) || json_object_get(source, "set_aside"))
        return false;

    const bool was_named = is_text(json_text_at(earlier, "origin"), ORIGIN_NAME_COMMAND_LINE);
    if (setting->origin != ORIGIN_COMMAND_LINE || was_named)
        input_refuse(run->input, key,
                     "has other contents than when %s was written. Put the earlier %s back. %s.",
                     store_path(restart->store), path,
                     keys_find(key)->fixed
                         ? "Or move this one away, since a restart does without it"
                     : was_named ? "To go on with the new one, give a copy of it under another name"
                                 : "To go on with the new one, give this key on the command line");
    return true;
}

void sources_compare(const struct run *run, const struct checkpoint *restart)
{
    const json_t *given = json_object_get(restart->made.settings, "given");
    const char *key;
    for (int index = 0; (key = sources_key(run->input, index)); index++)
        if (input_before(run->input, key)->text)
            input_set_file_changed(run->input, key,
                                   has_changed(run, restart, key, json_object_get(given, key)));
}

json_t *sources_record(const struct run *run, const char *key, const json_t *earlier)
{
    if (!json_object_get(run->sources, key))
        return json_deep_copy(earlier);
    const char *path = input_get(run->input, key)->text, *hash = hash_now(run, key);
    const char *moved_to = folder_new_path(run->output, path);
    json_t *record = whereabouts_record(path, run->folder);
    if (json_object_get(earlier, "hash") && !input_changed(run->input, key)) {
        hash = json_text_at(earlier, "hash");
        moved_to =
            json_object_get(earlier, "set_aside") ? json_text_at(earlier, "set_aside") : moved_to;
    }
    if (hash)
        json_put(record, "hash", json_string(hash));
    if (moved_to)
        json_put(record, "set_aside", json_string(moved_to));
    return record;
}
