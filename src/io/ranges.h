/* Between the boxes that ranks hold and the ranges that they read and write. A range is one piece
 * of an array in the order of the file, since a file system is slow at anything else. Where the
 * boxes are no such pieces, the ranks deal the values out among themselves, a window at a time. */
#pragma once

#include "io/store.h"

/* Counted in values. */
struct range {
    int64_t first, count;
};

/* The most that is fetched, dealt or written at a time. */
enum { RANGE_WINDOW_BYTES = 8 << 20 };

/* Empty if they do not meet. */
struct range range_intersect(struct range a, struct range b);

/* The largest box that starts a range of the cells of `part`, which are counted with x fastest. */
struct box range_first_box(struct box part, struct range range);

/* For a part that is in one piece. */
struct range range_of_part(const struct array *array);

/* A rank's share, if the array is cut evenly. */
struct range range_share(const struct array *array, int rank);

/* The windows of a range are whole rows, if one fits. Empty past the last. */
struct range range_window(const struct array *array, struct range range, int64_t round);

/* ---- Collective. ---- */

/* What this rank is to write. */
struct range ranges_choose(const struct array *array);

/* Give that to the sink, as its array 0. */
void ranges_fetch(const struct array *array, struct sink *sink);

/* Give array->copy this rank's part. `read` fills `values` with a range of the file. */
void ranges_load(const struct array *array,
                 void (*read)(void *reader, struct range range, void *values), void *reader);
