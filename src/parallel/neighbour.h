/* The other end of a link is a rank, or this rank in one of two ways. It copies within the device,
 * or with [parallel] loopback it has seven links to itself, as a rank of a 2 x 2 x 2 grid has. */
#pragma once

enum { NEIGHBOUR_SELF = -1, LOOPBACK_LINKS = 7 };

/* `axes` has a bit for each axis whose periodic faces lie between. With none it is NEIGHBOUR_SELF.
 */
static inline int neighbour_by_loopback(int axes)
{
    return NEIGHBOUR_SELF - axes;
}

static inline int neighbour_axes(int loopback)
{
    return NEIGHBOUR_SELF - loopback;
}
