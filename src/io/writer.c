#include "io/writer.h"

#include "base/chore.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/pulse.h"
#include "base/text.h"
#include "io/copy.h"
#include "io/store_private.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_TARGETS = FILE_KINDS, ENCODING_BYTES = 256 << 10 };

/* The most that one flush has to do, so that it is not taken for a stall. */
enum { FLUSH_BYTES = 1 << 30 };

/* A target, as this rank writes to it. */
struct outlet {
    struct target target;
    int descriptor; /* -1 if this rank has nothing for it */
    int cause;      /* the errno of its first failure */
    int64_t unflushed;
};

struct writer {
    struct folder *folder;
    enum background background;
    int ranks_on_node;
    struct copy copy;
    struct buffer window; /* for the foreground */

    struct outlet outlets[MAX_TARGETS];
    struct store *drafts[MAX_TARGETS];
    int outlet_count, draft_count;
    struct chore chore;
    double began, took;
};

void target_add_piece(struct target *target, struct piece piece)
{
    target->pieces = memory_grow(target->pieces, target->piece_count, sizeof piece);
    target->pieces[target->piece_count++] = piece;
}

/* ---- What the chore does ---- */

/* A full disk or a quota may show only here. */
static void flush(struct outlet *outlet)
{
    if (outlet->cause == 0 && !file_flush(outlet->descriptor))
        outlet->cause = errno;
    outlet->unflushed = 0;
}

static void write_bytes(struct outlet *outlet, const char *bytes, int64_t count, int64_t offset)
{
    pulse_mark_disk();
    for (int64_t done = 0; done < count && outlet->cause == 0;) {
        const ssize_t written =
            pwrite(outlet->descriptor, bytes + done, (size_t)(count - done), offset + done);
        outlet->cause = written < 0 ? errno : written == 0 ? EIO : 0;
        done += written;
    }
    /* Only advice: the disk can start, while we hash the next window. */
    sync_file_range(outlet->descriptor, offset, count, SYNC_FILE_RANGE_WRITE);
    outlet->unflushed += count;
    if (outlet->unflushed >= FLUSH_BYTES)
        flush(outlet);
    pulse_mark_disk();
}

static void write_encoded(struct outlet *outlet, const struct piece *piece, struct range range,
                          const char *values, const struct array *array)
{
    _Alignas(double) char encoded[ENCODING_BYTES];
    const int64_t bytes = piece->encoded_bytes, row = array->dims > 1 ? array->shape[0] : 1;
    const int64_t most = ENCODING_BYTES / bytes / row * row;
    for (int64_t done = 0; done < range.count; done += most) {
        const int64_t count = min64(most, range.count - done);
        outlet->target.format->encode(outlet->target.self, values + done * array->value_bytes,
                                      count, encoded);
        write_bytes(outlet, encoded, count * bytes,
                    piece->offset + (range.first + done - piece->range.first) * bytes);
    }
}

/* To every file that has a place for these values. */
static void write_window(struct writer *writer, struct store *draft, int array, struct range window,
                         const char *values)
{
    struct entry *entry = &draft->entries[array];
    const int bytes = entry->array.value_bytes;
    entry->checksum += checksum_of_values(&entry->array, window, values);
    for (int index = 0; index < writer->outlet_count; index++) {
        struct outlet *outlet = &writer->outlets[index];
        const struct target *target = &outlet->target;
        for (int at = 0; at < target->piece_count && target->draft == draft; at++) {
            const struct piece *piece = &target->pieces[at];
            const struct range range = range_intersect(piece->range, window);
            if (piece->array != array || range.count == 0)
                continue;
            const char *first = values + (range.first - window.first) * bytes;
            if (piece->encoded_bytes > 0)
                write_encoded(outlet, piece, range, first, &entry->array);
            else
                write_bytes(outlet, first, range.count * bytes,
                            piece->offset + (range.first - piece->range.first) * bytes);
        }
    }
}

static void flush_outlets(struct writer *writer)
{
    for (int index = 0; index < writer->outlet_count; index++) {
        struct outlet *outlet = &writer->outlets[index];
        if (outlet->descriptor < 0)
            continue;
        pulse_mark_disk();
        flush(outlet);
        if (close(outlet->descriptor) != 0 && outlet->cause == 0)
            outlet->cause = errno;
        pulse_mark_disk();
    }
    writer->took = pulse_seconds() - writer->began;
}

static void write_copy(void *context)
{
    struct writer *writer = context;
    for (int index = 0; index < writer->draft_count; index++) {
        struct store *draft = writer->drafts[index];
        for (int array = 0; array < draft->entry_count; array++) {
            const struct entry *entry = &draft->entries[array];
            struct range window;
            for (int64_t round = 0;
                 (window = range_window(&entry->array, entry->range, round)).count > 0; round++)
                write_window(writer, draft, array, window, copy_of(entry, window.first));
        }
    }
    flush_outlets(writer);
}

/* ---- The foreground ---- */

struct passing {
    struct sink sink;
    struct writer *writer;
    struct store *draft;
    int group, array;
    struct range window;
};

static void *room_to_pass(struct sink *sink, int array, int64_t first, int64_t count)
{
    struct passing *passing = (struct passing *)sink;
    passing->array = passing->group + array;
    passing->window = (struct range){first, count};
    return buffer_reserve(&passing->writer->window, MEMORY_PINNED,
                          count * passing->draft->entries[passing->array].array.value_bytes);
}

static void pass_on(struct sink *sink)
{
    const struct passing *passing = (struct passing *)sink;
    write_window(passing->writer, passing->draft, passing->array, passing->window,
                 passing->writer->window.data);
}

static void write_live_state(struct writer *writer)
{
    for (int index = 0; index < writer->draft_count; index++) {
        struct passing passing = {{room_to_pass, pass_on}, writer, .draft = writer->drafts[index]};
        for (; passing.group < passing.draft->entry_count; passing.group++)
            entry_fetch(&passing.draft->entries[passing.group], &passing.sink);
    }
    flush_outlets(writer);
}

/* ---- The main thread ---- */

struct writer *writer_create(struct folder *folder, enum background background, int ranks_on_node)
{
    struct writer *writer = memory_alloc(1, sizeof *writer);
    *writer = (struct writer){folder, background, .ranks_on_node = ranks_on_node};
    return writer;
}

void writer_destroy(struct writer *writer)
{
    copy_release(&writer->copy);
    buffer_destroy(&writer->window);
    free(writer);
}

void writer_reserve(struct writer *writer, struct store *const drafts[], int count)
{
    if (writer->background == BACKGROUND_AUTO && folder_is_on_nfs(writer->folder) &&
        ranks_count() > 1) {
        warn("%s is on NFS, so the steps wait while files are written.",
             folder_path(writer->folder));
        writer->background = BACKGROUND_NO;
    }
    const int64_t bytes = copy_bytes(drafts, count);
    if (writer->background == BACKGROUND_NO ||
        copy_reserve(&writer->copy, bytes, writer->ranks_on_node))
        return;
    const struct label size = text_bytes(reduce_max((double)bytes));
    if (writer->background == BACKGROUND_YES)
        fail(STATUS_FAILED,
             "checkpoint.background = yes, but a copy of a rank's state (%s) does not fit in the "
             "host's memory. Ask for more memory, or set it to auto.",
             size.text);
    warn("a copy of a rank's state (%s) does not fit in the host's memory, so the steps wait while "
         "files are written. Ask for more memory, or set checkpoint.background = no.",
         size.text);
    writer->background = BACKGROUND_NO;
}

void writer_add(struct writer *writer, struct store *draft, const struct format *format, void *self)
{
    if (writer->draft_count == 0 || writer->drafts[writer->draft_count - 1] != draft)
        writer->drafts[writer->draft_count++] = draft;
    writer->outlets[writer->outlet_count++] =
        (struct outlet){{format, self, writer->folder, .draft = draft}, .descriptor = -1};
}

static void open_outlet(struct outlet *outlet)
{
    struct target *target = &outlet->target;
    if (ranks_is_root())
        target->format->lay_out(target);
    reduce_broadcast(&target->file, sizeof target->file);
    target->pieces = reduce_share(target->pieces, &target->piece_count, sizeof *target->pieces);

    bool has_values = false;
    for (int array = 0; array < target->draft->entry_count; array++)
        has_values = has_values || target->draft->entries[array].range.count > 0;
    outlet->descriptor = has_values ? folder_open_ranges(target->folder, target->file) : -1;
    outlet->cause = has_values && outlet->descriptor < 0 ? errno : 0;
}

bool writer_start(struct writer *writer, bool steps_follow)
{
    if (steps_follow)
        writer_reserve(writer, writer->drafts, writer->draft_count);
    const bool hidden = steps_follow && writer->background != BACKGROUND_NO;
    if (hidden)
        copy_take(&writer->copy, writer->drafts, writer->draft_count);
    for (int index = 0; index < writer->outlet_count; index++)
        open_outlet(&writer->outlets[index]);
    writer->began = pulse_seconds();
    if (hidden)
        chore_start(&writer->chore, write_copy, writer);
    else
        write_live_state(writer);
    return hidden;
}

int64_t writer_bytes(const struct writer *writer)
{
    int64_t bytes = 0;
    for (int index = 0; index < writer->outlet_count; index++) {
        const struct target *target = &writer->outlets[index].target;
        for (const struct piece *piece = target->pieces;
             piece < target->pieces + target->piece_count; piece++)
            bytes +=
                piece->range.count * (piece->encoded_bytes > 0
                                          ? piece->encoded_bytes
                                          : target->draft->entries[piece->array].array.value_bytes);
    }
    return bytes;
}

bool writer_is_busy(const struct writer *writer)
{
    return chore_is_busy(&writer->chore);
}

_Noreturn static void give_up(const struct writer *writer, struct file file, int cause)
{
    for (int index = 0; index < writer->outlet_count && ranks_is_root(); index++)
        if (writer->outlets[index].target.file.unfinished)
            folder_discard(writer->folder, writer->outlets[index].target.file);
    reduce_barrier();
    file.unfinished = false;
    file_fail_writing(catalog_path(folder_path(writer->folder), file), cause);
}

double writer_wait(struct writer *writer)
{
    /* The ranks keep meeting, so that one with a slower disk is not taken for frozen. */
    do
        chore_wait_briefly(&writer->chore);
    while (reduce_any(writer_is_busy(writer)));
    chore_wait(&writer->chore);
    double worst[1 + MAX_TARGETS] = {writer->took}, *causes = worst + 1;
    for (int index = 0; index < writer->outlet_count; index++)
        causes[index] = writer->outlets[index].cause;
    reduce_max_each(worst, 1 + writer->outlet_count);
    for (int index = 0; index < writer->outlet_count; index++)
        if (causes[index] > 0)
            give_up(writer, writer->outlets[index].target.file, (int)causes[index]);
    return worst[0];
}

double writer_own_seconds(const struct writer *writer)
{
    return writer->took;
}

void writer_commit(struct writer *writer)
{
    for (int index = 0; index < writer->draft_count; index++)
        for (int array = 0; array < writer->drafts[index]->entry_count; array++) {
            struct entry *entry = &writer->drafts[index]->entries[array];
            entry->checksum = reduce_digest(entry->checksum);
        }
    for (int index = 0; index < writer->outlet_count; index++) {
        struct target *target = &writer->outlets[index].target;
        if (ranks_is_root() && target->format->commit)
            target->format->commit(target);
        free(target->pieces);
    }
    for (int index = 0; index < writer->draft_count; index++)
        store_close(writer->drafts[index]);
    writer->outlet_count = writer->draft_count = 0;
}
