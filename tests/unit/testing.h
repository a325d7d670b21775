/* What the unit tests share: cmocka, and seeded draws that are the same on every rank. */
#pragma once

#include "cpu/cells.h"
#include "grid/grid.h"
#include "physics/hash.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#undef fail /* we have a function of that name */

static uint64_t draws;

/* From `low` to `high`, both included. */
static inline int64_t draw(int64_t low, int64_t high)
{
    return low + (int64_t)(hash_entry(draws++, 2026) % (uint64_t)(high - low + 1));
}

static inline void draw_faces(enum face faces[3][2])
{
    for (int axis = 0; axis < 3; axis++) {
        const bool wraps = draw(0, 3) == 0;
        for (int side = 0; side < 2; side++)
            faces[axis][side] = wraps ? FACE_WRAP : draw(0, 1) ? FACE_RIM : FACE_MIRROR;
    }
}

static inline bool box_holds(struct box box, int64_t x, int64_t y, int64_t z)
{
    return box_cells(box_intersect(box, (struct box){{x, y, z}, {x + 1, y + 1, z + 1}})) > 0;
}
