#include "grid/field_file.h"

#include "base/lines.h"
#include "base/number.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A text file's rows are the grid's columns, so they are turned in batches of this many bytes. */
enum { BATCH_BYTES = 32 << 20 };

static const char SPACES[] = " \t";

/* The line "# nx ny". */
static void read_header(struct lines *lines, int64_t shape[3])
{
    char *line = lines_next(lines);
    if (!line)
        fail(STATUS_BAD_INPUT, "%s is empty. A field file starts with \"# nx ny\".", lines->path);
    bool sound = *line++ == '#';
    for (int axis = 0; axis < 2 && sound; axis++) {
        const char *count = strtok_r(line, SPACES, &line);
        sound = count && !number_parse_integer(count, &shape[axis]) && shape[axis] >= 1 &&
                shape[axis] <= GRID_MAX_AXIS_CELLS;
    }
    if (!sound || strtok_r(line, SPACES, &line))
        lines_refuse(
            lines, "a field file must be HDF5, or start with \"# nx ny\": two counts from 1 to %d.",
            GRID_MAX_AXIS_CELLS);
    shape[2] = 1;
}

/* So that a huge file need not be read to its end to learn that it was cut short. */
static void check_length(const struct lines *lines, const int64_t shape[3])
{
    struct stat status;
    const double least = 2 * (double)shape[0] * (double)shape[1]; /* a digit and a space each */
    if (fstat(fileno(lines->file), &status) == 0 && (double)status.st_size < least)
        lines_refuse(lines,
                     "the header promises %s values, which the file's %" PRId64
                     " bytes cannot hold. "
                     "Complete the file, or correct the header.",
                     text_shape(2, shape).text, (int64_t)status.st_size);
}

/* The next line that is not a comment, cut off where one starts. */
static char *next_row(struct lines *lines)
{
    for (char *line; (line = lines_next(lines));) {
        lines_cut_comment(line);
        if (*line)
            return line;
    }
    return NULL;
}

/* Where the values of a text file go: the cells `wanted` of the file, moved by `corner`. */
struct destination {
    struct field *field;
    struct box wanted;
    int64_t corner[3];
    int64_t batch_columns;
    void *batch;
};

static void deliver(const struct destination *to, int64_t x, int64_t y, double value)
{
    struct box box = to->wanted;
    if (x < box.lo[0] || x >= box.hi[0] || y < box.lo[1] || y >= box.hi[1])
        return;
    box.lo[0] = x - (x - box.lo[0]) % to->batch_columns;
    box.hi[0] = min64(box.hi[0], box.lo[0] + to->batch_columns);
    grid_set(&to->field->grid->layout, to->batch,
             (y - box.lo[1]) * box_size(box, 0) + x - box.lo[0], value);
    if (x == box.hi[0] - 1 && y == box.hi[1] - 1)
        field_upload(to->field, box_shift(box_shift(box, 0, to->corner[0]), 1, to->corner[1]),
                     to->batch);
}

/* With nowhere to put the values, this only checks them. */
static void read_text(const char *path, int64_t shape[3], const struct destination *to)
{
    struct lines lines = lines_open(path);
    read_header(&lines, shape);
    for (int64_t x = 0; x < shape[0]; x++) {
        char *row = next_row(&lines);
        if (!row)
            lines_refuse(&lines,
                         "the file ends after %" PRId64 " rows, but its header promises %" PRId64
                         ". Complete the file, or correct the header.",
                         x, shape[0]);
        int64_t y = 0;
        for (const char *word; (word = strtok_r(row, SPACES, &row)); y++) {
            double value;
            const char *problem = number_parse_real(word, &value);
            if (problem)
                lines_refuse(&lines, "value %" PRId64 ", \"%.40s\", %s.", y + 1, word, problem);
            if (to)
                deliver(to, x, y, value);
        }
        if (y != shape[1])
            lines_refuse(&lines,
                         "this row has %" PRId64 " values, but the header promises %" PRId64
                         ". After \"# nx ny\" come nx lines of ny values.",
                         y, shape[1]);
        if (x == 0) /* a first row of the wrong width says more about a wrong header */
            check_length(&lines, shape);
    }
    if (next_row(&lines))
        lines_refuse(&lines,
                     "there are more rows than the %" PRId64 " that the header promises. "
                     "Remove them, or correct the header.",
                     shape[0]);
    lines_close(&lines);
}

static void describe_dataset(struct field_file *file, struct store *store, const char *dataset,
                             const char *usual_dataset)
{
    int count;
    char *names = store_list_arrays(store, &count);
    struct array array = {.name = dataset ? dataset : count == 1 ? names : usual_dataset};
    if (!store_describe_array(store, &array) || array.dims < 2 ||
        box_cells(box_of_shape(array.shape)) == 0)
        fail(
            STATUS_BAD_INPUT,
            "%s has no 2-D or 3-D dataset of numbers called \"%s\". Name one with the key dataset; "
            "the file's root has: %s.",
            file->path, array.name, count > 0 ? names : "none");
    file->dataset = text_copy(array.name);
    file->dims = array.dims;
    memcpy(file->shape, array.shape, sizeof file->shape);
    free(names);
}

struct field_file field_file_open(const char *path, const char *dataset, const char *usual_dataset)
{
    struct field_file file = {.path = path, .dims = 2};
    lines_require_ordinary(path);
    struct store *store = store_open(path);
    if (store)
        describe_dataset(&file, store, dataset, usual_dataset);
    else
        read_text(path, file.shape, NULL);
    store_close(store);
    return file;
}

void field_file_close(struct field_file *file)
{
    free(file->dataset);
}

void field_file_read(const struct field_file *file, struct field *field)
{
    const struct grid_layout *layout = &field->grid->layout;
    struct destination to = {.field = field, .wanted = layout->owned};
    struct box copy = box_of_shape(file->shape);
    for (int axis = 0; axis < 3; axis++) {
        to.corner[axis] = layout->owned.lo[axis] / file->shape[axis] * file->shape[axis];
        to.wanted = box_shift(to.wanted, axis, -to.corner[axis]);
        copy = box_shift(copy, axis, to.corner[axis]);
    }

    if (file->dataset) {
        struct store *store = store_open(file->path);
        if (!store)
            fail(STATUS_FAILED, "cannot open %s again.", file->path);
        field_load(field, copy, layout->owned, store, file->dataset);
        store_close(store);
        return;
    }
    const int64_t column_bytes = max64(box_size(to.wanted, 1) * layout->real_bytes, 1);
    to.batch_columns = max64(min64(BATCH_BYTES / column_bytes, box_size(to.wanted, 0)), 1);
    to.batch = memory_alloc(to.batch_columns, column_bytes);
    int64_t shape[3];
    read_text(file->path, shape, &to);
    free(to.batch);
}
