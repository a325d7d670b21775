/* Frames of atoms as text: LAMMPS dumps and extended XYZ. All rows of a file have one length, so
 * each rank knows where its own go, and prints them behind the steps. */
#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"
#include "io/store_private.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct row {
    int64_t id, type, image[3];
    double position[3], velocity[3];
};

enum { ROW_VALUES = sizeof(struct row) / sizeof(int64_t) };

/* The arrays of a frame that make up a row. */
static const struct part {
    const char *name;
    size_t offset;
} PARTS[] = {{"id", offsetof(struct row, id)},
             {"type", offsetof(struct row, type)},
             {"image", offsetof(struct row, image)},
             {"position", offsetof(struct row, position)},
             {"velocity", offsetof(struct row, velocity)}};

/* Enough for the longest numbers. */
enum { LAMMPS_ROW_BYTES = 20 * ROW_VALUES, EXTXYZ_ROW_BYTES = 22 * ROW_VALUES };

struct dump {
    const struct folder *folder;
    struct frame_facts facts;
    bool has_symbols; /* for all types */
    enum file_kind kind;
    struct store *frame; /* the latest */
};

/* ---- From the frame's arrays to rows. A window of each comes after one of the array before. ----
 */

struct weaving {
    struct sink sink, *out;
    const struct store *frame;
    int array;
    int64_t rows;
    struct buffer values;
    char *window; /* of rows, in the sink that they go to */
};

static int64_t width_of(const struct array *array)
{
    return array->dims > 1 ? array->shape[0] : 1;
}

static void *room_for_part(struct sink *sink, int array, int64_t first, int64_t count)
{
    struct weaving *weaving = (struct weaving *)sink;
    const struct array *part = &weaving->frame->entries[array].array;
    weaving->array = array;
    weaving->rows = count / width_of(part);
    if (array == 0)
        weaving->window = weaving->out->room(weaving->out, 0, first / width_of(part) * ROW_VALUES,
                                             weaving->rows * ROW_VALUES);
    return buffer_reserve(&weaving->values, MEMORY_PINNED, count * part->value_bytes);
}

static void weave_part(const struct weaving *weaving, const struct array *array, size_t offset)
{
    const int64_t width = width_of(array);
    const char *from = weaving->values.data;
    for (int64_t row = 0; row < weaving->rows; row++) {
        char *to = weaving->window + row * (int64_t)sizeof(struct row) + offset;
        for (int64_t at = 0; at < width; at++, from += array->value_bytes, to += sizeof(int64_t))
            if (array->value_bytes == sizeof(int32_t))
                *(int64_t *)to = *(const int32_t *)from;
            else
                memcpy(to, from, sizeof(int64_t));
    }
}

static void take_part(struct sink *sink)
{
    const struct weaving *weaving = (struct weaving *)sink;
    const struct array *array = &weaving->frame->entries[weaving->array].array;
    for (const struct part *part = PARTS; part < PARTS + LENGTH(PARTS); part++)
        if (strcmp(part->name, array->name) == 0)
            weave_part(weaving, array, part->offset);
    if (weaving->array == weaving->frame->entry_count - 1)
        weaving->out->take(weaving->out);
}

static void fetch_rows(const void *frame, struct sink *sink)
{
    struct weaving weaving = {{room_for_part, take_part}, sink, .frame = frame};
    entry_fetch(weaving.frame->entries, &weaving.sink);
    buffer_destroy(&weaving.values);
}

static struct store *draft_rows(void *self, struct store *frame)
{
    struct dump *dump = self;
    const struct array *ids = &draft_entry(frame, "id")->array;
    const struct array rows = {.name = "rows",
                               .dims = 2,
                               .value_bytes = sizeof(int64_t),
                               .shape = {ROW_VALUES, ids->shape[0], 1},
                               .part = {{0, ids->part.lo[0], 0}, {ROW_VALUES, ids->part.hi[0], 1}}};
    struct store *draft =
        store_draft(dump->folder, (struct file){dump->kind, frame->name.step, false});
    store_put_group(draft, &rows, 1, fetch_rows, frame, 0);
    dump->frame = frame;
    return draft;
}

/* ---- The text ---- */

static char *lammps_head(const struct dump *dump, int64_t atoms, const double lo[3],
                         const double length[3])
{
    char *head = text_format("ITEM: TIMESTEP\n%" PRId64 "\nITEM: NUMBER OF ATOMS\n%" PRId64
                             "\nITEM: BOX BOUNDS pp pp pp\n",
                             dump->frame->name.step, atoms);
    for (int axis = 0; axis < 3; axis++)
        text_append(&head, "%.16e %.16e\n", lo[axis], lo[axis] + length[axis]);
    text_append(&head, "ITEM: ATOMS id type %sx y z vx vy vz ix iy iz\n",
                dump->has_symbols ? "element " : "");
    return head;
}

static char *extxyz_head(const struct dump *dump, int64_t atoms, const double lo[3],
                         const double length[3])
{
    double time;
    store_get_reals(dump->frame, "time", &time, 1);
    char *units = store_get_text(dump->frame, "units");
    char *head = text_format(
        "%" PRId64
        "\ncreator=miniapp Lattice=\"%.17g 0 0 0 %.17g 0 0 0 %.17g\" Origin=\"%.17g %.17g %.17g\" "
        "Properties=species:S:1:pos:R:3:velo:R:3:image:I:3:masses:R:1:id:I:1:type:I:1 "
        "pbc=\"T T T\" units=%s step=%" PRId64 " Time=%.17g\n",
        atoms, length[0], length[1], length[2], lo[0], lo[1], lo[2], units, dump->frame->name.step,
        time);
    free(units);
    return head;
}

static int row_bytes(const struct dump *dump)
{
    return dump->kind == FILE_EXTXYZ ? EXTXYZ_ROW_BYTES : LAMMPS_ROW_BYTES;
}

static void lay_out(struct target *target)
{
    const struct dump *dump = target->self;
    const int64_t atoms = target->draft->entries->array.shape[1];
    double lo[3], length[3];
    store_get_reals(dump->frame, "box_lo", lo, 3);
    store_get_reals(dump->frame, "box_length", length, 3);
    char *head = (dump->kind == FILE_EXTXYZ ? extxyz_head : lammps_head)(dump, atoms, lo, length);
    const int64_t head_bytes = (int64_t)strlen(head);
    /* The catalog must know the file even if its rows never come. */
    text_append(&head, "%s", CATALOG_DUMP_INDENT);
    const size_t marked_bytes = strlen(head);

    target->file = (struct file){dump->kind, target->draft->name.step, true};
    folder_create(target->folder, target->file, atoms * row_bytes(dump));
    const int descriptor = folder_open_ranges(target->folder, target->file);
    errno = descriptor < 0 ? errno : ENOSPC; /* which a short write does not say */
    if (descriptor < 0 || write(descriptor, head, marked_bytes) != (ssize_t)marked_bytes ||
        close(descriptor) != 0) {
        const int cause = errno;
        folder_discard(target->folder, target->file);
        file_fail_writing(store_path(target->draft), cause);
    }
    target_add_piece(
        target,
        (struct piece){0, row_bytes(dump) / ROW_VALUES, {0, atoms * ROW_VALUES}, head_bytes});
    free(head);
}

#define MOTION "%24.16e %24.16e %24.16e %24.16e %24.16e %24.16e %3" PRId64 " %3" PRId64 " %3" PRId64
#define MOTION_OF(row)                                                                             \
    row->position[0], row->position[1], row->position[2], row->velocity[0], row->velocity[1],      \
        row->velocity[2], row->image[0], row->image[1], row->image[2]

/* Spaces fill each up: in front in a LAMMPS dump, which is how the catalog knows ours. */
static void print_rows(const void *self, const void *values, int64_t count, void *encoded)
{
    const struct dump *dump = self;
    const struct row *row = values;
    const int bytes = row_bytes(dump);
    for (char *to = encoded; row < (const struct row *)values + count / ROW_VALUES;
         row++, to += bytes) {
        const char *symbol = dump->facts.symbols[row->type - 1];
        char line[EXTXYZ_ROW_BYTES];
        const int used =
            dump->kind == FILE_EXTXYZ
                ? snprintf(line, sizeof line, "%-2s " MOTION " %.17g %8" PRId64 " %2" PRId64 "\n",
                           *symbol ? symbol : "X", MOTION_OF(row),
                           dump->facts.masses[row->type - 1], row->id, row->type)
                : snprintf(line, sizeof line, "%" PRId64 " %2" PRId64 " %-2s " MOTION "\n", row->id,
                           row->type, dump->has_symbols ? symbol : "", MOTION_OF(row));
        memset(to, ' ', (size_t)bytes);
        memcpy(to + (dump->kind == FILE_EXTXYZ ? 0 : bytes - used), line, (size_t)used - 1);
        to[bytes - 1] = '\n';
    }
}

static void commit(struct target *target)
{
    folder_commit(target->folder, target->draft->name);
}

static void *open_dump(const struct folder *folder, const struct frame_facts *facts,
                       enum file_kind kind)
{
    struct dump *dump = memory_alloc(1, sizeof *dump);
    *dump = (struct dump){folder, *facts, true, kind, NULL};
    for (int type = 0; type < facts->types; type++)
        dump->has_symbols = dump->has_symbols && *facts->symbols[type];
    return dump;
}

static void *open_lammps(struct folder *folder, const struct frame_facts *facts)
{
    return open_dump(folder, facts, FILE_LAMMPS_DUMP);
}

static void *open_extxyz(struct folder *folder, const struct frame_facts *facts)
{
    return open_dump(folder, facts, FILE_EXTXYZ);
}

const struct format LAMMPS_DUMP_FORMAT = {
    FILE_LAMMPS_DUMP,   .takes_frames = true, .open = open_lammps, .redraft = draft_rows,
    .lay_out = lay_out, .encode = print_rows, .commit = commit,    .close = free};

const struct format EXTXYZ_FORMAT = {
    FILE_EXTXYZ,        .takes_frames = true, .open = open_extxyz, .redraft = draft_rows,
    .lay_out = lay_out, .encode = print_rows, .commit = commit,    .close = free};
