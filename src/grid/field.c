#include "grid/field.h"

#include "parallel/reduce.h"

struct field field_create(const struct grid *grid)
{
    return (struct field){grid, buffer_create(MEMORY_DEVICE, grid->field_bytes)};
}

void field_destroy(struct field *field)
{
    buffer_destroy(&field->values);
}

void field_assign(struct field *to, const struct field *from)
{
    device_copy(to->values.data, from->values.data, from->values.bytes, STREAM_MAIN);
    device_wait(STREAM_MAIN);
}

/* The first cell of a box in some memory, and the bytes to its next row and plane. */
struct window {
    char *first;
    int64_t row, plane;
};

static struct window in_field(const struct field *field, struct box box)
{
    const struct grid_layout *layout = &field->grid->layout;
    const int64_t offset = grid_offset(layout, box.lo[0], box.lo[1], box.lo[2]);
    return (struct window){(char *)field->values.data + offset * layout->real_bytes,
                           layout->stride[1] * layout->real_bytes,
                           layout->stride[2] * layout->real_bytes};
}

static struct window packed(const struct field *field, struct box box, const void *host)
{
    const int64_t row = box_size(box, 0) * field->grid->layout.real_bytes;
    return (struct window){(char *)host, row, row * box_size(box, 1)};
}

static void copy_box(const struct field *field, struct box box, struct window to,
                     struct window from)
{
    for (int64_t z = 0; z < box_size(box, 2); z++)
        device_copy_rows(to.first + z * to.plane, to.row, from.first + z * from.plane, from.row,
                         box_size(box, 0) * field->grid->layout.real_bytes, box_size(box, 1),
                         STREAM_MAIN);
    device_wait(STREAM_MAIN);
}

void field_download(const struct field *field, struct box box, void *host)
{
    copy_box(field, box, packed(field, box, host), in_field(field, box));
}

void field_upload(struct field *field, struct box box, const void *host)
{
    copy_box(field, box, in_field(field, box), packed(field, box, host));
}

void field_extend_to_rim(struct field *field, int axis, int side)
{
    const struct box rim = grid_own_rim(field->grid, axis, side);
    if (box_cells(rim) > 0)
        copy_box(field, rim, in_field(field, rim),
                 in_field(field, box_shift(rim, axis, side == 0 ? 1 : -1)));
}

/* An array in a store counts its cells from the corner of `whole`. */
struct region {
    struct field *field;
    struct box whole;
};

static void copy_chunk(void *owner, struct box chunk, void *host, bool to_host)
{
    const struct region *region = owner;
    if (box_cells(chunk) == 0)
        return;
    for (int axis = 0; axis < 3; axis++)
        chunk = box_shift(chunk, axis, region->whole.lo[axis]);
    if (to_host)
        field_download(region->field, chunk, host);
    else
        field_upload(region->field, chunk, host);
}

static struct array region_array(struct region *region, struct box part, const char *name)
{
    const struct grid_layout *layout = &region->field->grid->layout;
    struct array array = {.name = name,
                          .dims = layout->dims,
                          .value_bytes = layout->real_bytes,
                          .part = part,
                          .copy = copy_chunk,
                          .owner = region,
                          .owner_bytes = sizeof *region,
                          .origin = region->field};
    for (int axis = 0; axis < 3; axis++) {
        array.shape[axis] = box_size(region->whole, axis);
        array.part = box_shift(array.part, axis, -region->whole.lo[axis]);
    }
    return array;
}

void field_save(const struct field *field, struct box whole, struct box part, struct store *store,
                const char *name)
{
    struct region region = {(struct field *)field, whole};
    const struct array array = region_array(&region, part, name);
    store_put_array(store, &array);
}

void field_load(struct field *field, struct box whole, struct box part, struct store *store,
                const char *name)
{
    struct region region = {field, whole};
    const struct array array = region_array(&region, part, name);
    store_get_array(store, &array);
}

static struct field_statistics summarize(const struct field *field, struct box box,
                                         struct grid_weights weights, double scale)
{
    const struct grid_layout *layout = &field->grid->layout;
    const struct grid_sums mine = grid_summarize(layout, field->values.data, box, weights, scale);

    /* Weighted values lie within the range of the others. */
    struct summary all[2] = {mine.cells, mine.cells};
    all[1].sum = mine.weighted;
    reduce_summaries(all, &(struct summary_scales){2, {scale, 0}});
    double means[2] = {NAN, NAN};
    for (int index = 0; index < 2 && scale > 0 && summary_is_whole(all, scale); index++)
        means[index] =
            exact_sum_mean(&all[index].sum, scale, box_cells(box_of_shape(layout->shape)));
    return (struct field_statistics){all->lowest, all->highest, means[0], means[1],
                                     all->not_finite};
}

struct field_statistics field_weigh(const struct field *field, struct box box,
                                    struct grid_weights weights, double bound)
{
    return summarize(field, box, weights, exact_sum_scale(bound));
}

struct field_statistics field_measure(const struct field *field, double bound)
{
    return field_weigh(field, field->grid->layout.owned, (struct grid_weights){0}, bound);
}

struct field_statistics field_range(const struct field *field)
{
    return summarize(field, field->grid->layout.owned, (struct grid_weights){0}, 0);
}

uint64_t field_digest(const struct field *field)
{
    return reduce_digest(grid_digest(&field->grid->layout, field->values.data));
}
