#include "io/ranges.h"

#include "base/memory.h"
#include "parallel/parcels.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"

#include <stdlib.h>
#include <string.h>

struct range range_intersect(struct range a, struct range b)
{
    const int64_t first = max64(a.first, b.first);
    return (struct range){first, max64(min64(a.first + a.count, b.first + b.count) - first, 0)};
}

struct box range_first_box(struct box part, struct range range)
{
    struct box box;
    bool whole = true; /* along the faster axes */
    for (int axis = 0; axis < 3; axis++) {
        const int64_t size = max64(box_size(part, axis), 1), at = range.first % size;
        box.lo[axis] = part.lo[axis] + at;
        box.hi[axis] = box.lo[axis] + (whole ? max64(min64(size - at, range.count), 1) : 1);
        whole = whole && box_size(box, axis) == size;
        range = (struct range){range.first / size, range.count / size};
    }
    return box;
}

static int64_t place_of(const struct array *array, const int64_t cell[3])
{
    return cell_number(array->shape, cell[0], cell[1], cell[2]);
}

struct range range_of_part(const struct array *array)
{
    const int64_t cells = box_cells(array->part);
    return (struct range){cells > 0 ? place_of(array, array->part.lo) : 0, cells};
}

/* How many cells of a part come before a place in the file. */
static int64_t cells_before(const struct array *array, struct box part, int64_t place)
{
    const int64_t *shape = array->shape;
    const int64_t cell[3] = {place % shape[0], place / shape[0] % shape[1],
                             place / shape[0] / shape[1]};
    int64_t before = 0;
    for (int axis = 2; axis >= 0; axis--) {
        struct box lower = part;
        lower.hi[axis] = min64(part.hi[axis], cell[axis]);
        before += box_cells(lower);
        part.lo[axis] = max64(part.lo[axis], cell[axis]);
        part.hi[axis] = min64(part.hi[axis], cell[axis] + 1);
    }
    return before;
}

/* The cells of a part that lie in a range of the file follow each other in the part too. */
static struct range within_part(const struct array *array, struct box part, struct range range)
{
    if (range.count == 0)
        return range;
    const int64_t first = cells_before(array, part, range.first);
    return (struct range){first, cells_before(array, part, range.first + range.count) - first};
}

static bool needs_dealing(const struct array *array)
{
    const struct range range = range_of_part(array);
    return reduce_any(within_part(array, array->part, range).count != range.count);
}

struct range range_share(const struct array *array, int rank)
{
    const int64_t values = box_cells(box_of_shape(array->shape));
    const int64_t share = divide_up(values, ranks_count());
    return range_intersect((struct range){rank * share, share}, (struct range){0, values});
}

struct range ranges_choose(const struct array *array)
{
    return needs_dealing(array) ? range_share(array, ranks_self()) : range_of_part(array);
}

struct range range_window(const struct array *array, struct range range, int64_t round)
{
    const int64_t most = RANGE_WINDOW_BYTES / array->value_bytes, row = max64(array->shape[0], 1);
    const int64_t size = row <= most ? most / row * row : most;
    return range_intersect(range, (struct range){range.first + round * size, size});
}

static void copy_cells(const struct array *array, struct range cells, char *host, bool to_host)
{
    while (cells.count > 0 && array->copy) {
        const struct box box = range_first_box(array->part, cells);
        array->copy(array->owner, box, host, to_host);
        host += box_cells(box) * array->value_bytes;
        cells = (struct range){cells.first + box_cells(box), cells.count - box_cells(box)};
    }
}

/* The parcels of one round that a rank has as the holder of a part, or of a range. */
struct side {
    struct parcel *parcels;
    struct range *cells; /* of each, within the part that it is of */
    int count;
    char *values;
};

struct dealing {
    const struct array *array;
    struct box *parts;
    struct range window; /* this rank's */
    struct side as_part, as_range;
};

static struct side side_create(void)
{
    return (struct side){.parcels = memory_alloc(ranks_count(), sizeof(struct parcel)),
                         .cells = memory_alloc(ranks_count(), sizeof(struct range))};
}

static void side_destroy(struct side *side)
{
    free(side->parcels);
    free(side->cells);
    free(side->values);
}

static struct dealing dealing_create(const struct array *array)
{
    return (struct dealing){.array = array,
                            .parts = reduce_gather(&array->part, sizeof array->part),
                            .as_part = side_create(),
                            .as_range = side_create()};
}

static void dealing_destroy(struct dealing *dealing)
{
    side_destroy(&dealing->as_part);
    side_destroy(&dealing->as_range);
    free(dealing->parts);
}

static void side_plan(const struct dealing *dealing, struct side *side, int64_t round)
{
    const struct array *array = dealing->array;
    int64_t bytes = 0;
    side->count = 0;
    for (int rank = 0; rank < ranks_count(); rank++) {
        const struct range cells =
            side == &dealing->as_range
                ? within_part(array, dealing->parts[rank], dealing->window)
                : within_part(array, array->part,
                              range_window(array, range_share(array, rank), round));
        side->cells[side->count] = cells;
        side->parcels[side->count] = (struct parcel){rank, NULL, cells.count * array->value_bytes};
        side->count += cells.count > 0;
        bytes += cells.count * array->value_bytes;
    }
    char *next = side->values = memory_resize(side->values, bytes, 1);
    for (int index = 0; index < side->count; next += side->parcels[index++].bytes)
        side->parcels[index].data = next;
}

/* False after the last. The root has the longest share. */
static bool plan_round(struct dealing *dealing, int64_t round)
{
    const struct array *array = dealing->array;
    dealing->window = range_window(array, range_share(array, ranks_self()), round);
    side_plan(dealing, &dealing->as_part, round);
    side_plan(dealing, &dealing->as_range, round);
    return range_window(array, range_share(array, 0), round).count > 0;
}

static void copy_part(const struct dealing *dealing, bool to_host)
{
    const struct side *side = &dealing->as_part;
    for (int index = 0; index < side->count; index++)
        copy_cells(dealing->array, side->cells[index], side->parcels[index].data, to_host);
}

/* Between the parcels and the window, a row at a time. */
static void interleave(const struct dealing *dealing, char *window, bool to_window)
{
    const struct side *side = &dealing->as_range;
    const int64_t bytes = dealing->array->value_bytes;
    for (int index = 0; index < side->count; index++) {
        const struct box part = dealing->parts[side->parcels[index].rank];
        const struct range cells = side->cells[index];
        for (int64_t done = 0; done < cells.count;) {
            const struct box box =
                range_first_box(part, (struct range){cells.first + done, cells.count - done});
            char *there =
                window + (place_of(dealing->array, box.lo) - dealing->window.first) * bytes;
            char *here = (char *)side->parcels[index].data + done * bytes;
            memcpy(to_window ? there : here, to_window ? here : there,
                   (size_t)(box_size(box, 0) * bytes));
            done += box_size(box, 0);
        }
    }
}

static void fetch_dealt(const struct array *array, struct sink *sink)
{
    struct dealing dealing = dealing_create(array);
    for (int64_t round = 0; plan_round(&dealing, round); round++) {
        copy_part(&dealing, true);
        parcels_swap(dealing.as_part.parcels, dealing.as_part.count, dealing.as_range.parcels,
                     dealing.as_range.count);
        if (dealing.window.count == 0)
            continue;
        interleave(&dealing, sink->room(sink, 0, dealing.window.first, dealing.window.count), true);
        sink->take(sink);
    }
    dealing_destroy(&dealing);
}

void ranges_fetch(const struct array *array, struct sink *sink)
{
    if (needs_dealing(array)) {
        fetch_dealt(array, sink);
        return;
    }
    struct range window;
    for (int64_t round = 0; (window = range_window(array, range_of_part(array), round)).count > 0;
         round++) {
        copy_cells(array, within_part(array, array->part, window),
                   sink->room(sink, 0, window.first, window.count), true);
        sink->take(sink);
    }
}

void ranges_load(const struct array *array,
                 void (*read)(void *reader, struct range range, void *values), void *reader)
{
    const bool dealt = needs_dealing(array);
    const struct range mine = dealt ? range_share(array, ranks_self()) : range_of_part(array);
    char *values = memory_resize(NULL, range_window(array, mine, 0).count, array->value_bytes);
    struct range window;
    for (int64_t round = 0; !dealt && (window = range_window(array, mine, round)).count > 0;
         round++) {
        read(reader, window, values);
        copy_cells(array, within_part(array, array->part, window), values, false);
    }
    if (dealt) {
        struct dealing dealing = dealing_create(array);
        for (int64_t round = 0; plan_round(&dealing, round); round++) {
            read(reader, dealing.window, values);
            interleave(&dealing, values, false);
            parcels_swap(dealing.as_range.parcels, dealing.as_range.count, dealing.as_part.parcels,
                         dealing.as_part.count);
            copy_part(&dealing, false);
        }
        dealing_destroy(&dealing);
    }
    free(values);
}
