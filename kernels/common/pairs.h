/* What every pass over a neighbour list needs, in either precision. */
#pragma once

KERNEL_INLINE real real_dot(const real a[3], const real b[3])
{
    return real_fma(a[2], b[2], real_fma(a[1], b[1], a[0] * b[0]));
}

/* `apart` points from b to a. Returns its squared length. */
KERNEL_INLINE real separate(const struct particle_view *view, const site *a, const site *b,
                            real apart[3])
{
    for (int axis = 0; axis < 3; axis++)
        apart[axis] = separation(view, a, b, axis);
    return real_dot(apart, apart);
}

/* The list streams from memory, so each quad is asked for a turn ahead. */
struct row_reader {
    const struct quad *at;
    struct quad ahead;
    int left;
};

KERNEL_INLINE struct row_reader row_open(const struct neighbours *list, int32_t row)
{
    const struct quad *first = neighbour_row(list, row);
    const struct row_reader reader = {first, READ_ONCE(first), list->quads_used[row]};
    return reader;
}

/* While reader->left > 0. */
KERNEL_INLINE struct quad row_next(struct row_reader *reader)
{
    const struct quad quad = reader->ahead;
    reader->at += NEIGHBOUR_GROUP;
    if (--reader->left > 0)
        reader->ahead = READ_ONCE(reader->at);
    return quad;
}
