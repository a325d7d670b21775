/* How a deep pass in 2-D is cut into tiles.
 *
 * Tiles that meet a fixed cell or write part of a vector need a test per cell, which makes them
 * slower. So they are kept to a rim, and cut shorter, to end when the plain ones do. */
#pragma once

#include "heat_deep.h"

#include <algorithm>

constexpr double RIM_SLOWDOWN = 1.4;

/* Blocks take the parts in this order. */
enum { PART_WEST, PART_EAST, PART_PLAIN, PART_SOUTH, PART_NORTH, PARTS };

struct strip_parts {
    tiling tiles[PARTS];
    unsigned blocks;
};

/* The west and east parts are whole strips, and the south and north ones as thin as they can be. */
template <typename real>
static void split_off_rim(const heat_pass<real> &pass, int width, local_box part[PARTS])
{
    constexpr int CELLS = vector<real>::CELLS;
    const local_box &cells = pass.cells;
    const int first_x = cells.lo[0] - cells.lo[0] % CELLS;
    const int lo_x = std::max(cells.lo[0], pass.live.lo[0] + pass.steps);
    const int hi_x = std::min(cells.hi[0] - cells.hi[0] % CELLS, pass.live.hi[0] - pass.steps);
    local_box rest = cells;
    const auto peel = [&](int axis, bool high, int cut) {
        local_box layer = rest;
        (high ? layer.lo : layer.hi)[axis] = (high ? rest.hi : rest.lo)[axis] =
            std::clamp(cut, rest.lo[axis], rest.hi[axis]);
        return layer;
    };
    part[PART_WEST] = peel(0, false, first_x + (int)round_up(lo_x - first_x, width));
    part[PART_EAST] = peel(0, true, hi_x == cells.hi[0] ? hi_x : hi_x - (hi_x - first_x) % width);
    part[PART_SOUTH] = peel(1, false, pass.live.lo[1] + pass.steps);
    part[PART_NORTH] = peel(1, true, pass.live.hi[1] - pass.steps);
    part[PART_PLAIN] = rest;
}

template <typename real>
static strip_parts cut_strips(const heat_pass<real> &pass, int width, int64_t resident,
                              int idle_rows)
{
    local_box cells[PARTS];
    split_off_rim(pass, width, cells);
    const auto cut = [&](int part, int64_t length) {
        return tiling_create(cells[part], vector<real>::CELLS, width, (int)length, 1);
    };

    const int rows = pass.cells.hi[1] - pass.cells.lo[1];
    const int rim_strips = cut(PART_WEST, rows).count[0] + cut(PART_EAST, rows).count[0];
    const int strips = cut(PART_PLAIN, rows).count[0] + (int)ceil(RIM_SLOWDOWN * rim_strips);
    const int length = best_tile_length(rows, strips, resident, idle_rows);
    const int64_t rim_pieces = (int64_t)round(RIM_SLOWDOWN * (double)divide_up(rows, length));

    strip_parts all = {};
    for (int part = 0; part < PARTS; part++) {
        all.tiles[part] = cut(part, part == PART_PLAIN ? length : divide_up(rows, rim_pieces));
        all.blocks += tiling_count(all.tiles[part]);
    }
    return all;
}
