/* Four heat steps per pass in 3-D, on GPUs with shared memory enough to queue whole planes.
 *
 * A block streams a column of planes along z, as in heat_deep_3d.hip. But here they arrive in
 * shared memory, and a thread takes one row of its patch through all steps before the next row.
 * That frees registers for a larger tile, of which less is margin. */
#include "async_copy.h"
#include "heat_deep.h"

using real = double; /* in single precision the other kernel is faster */

constexpr int STEPS = HEAT_MAX_STEPS_3D;
constexpr int ROWS = 4, GROUPS = 12, THREADS = GROUPS * GROUP_LANES;

/* The first step finds its neighbours in y in the queue, so no thread holds the outermost rows. */
constexpr int PLANE_ROWS = GROUPS * ROWS + 2;

/* Two planes are in use, and the others on their way. One more would gain 2% on an H200, and not
 * fit an A100. */
constexpr int AHEAD = 1, PLACES = 2 + AHEAD;

enum { FROM_SOUTH, FROM_NORTH };

struct shared_rows {
    vector<real> queue[PLACES][PLANE_ROWS][GROUP_LANES];

    /* The two rows that meet at each border between patches, after each step but the last. One
     * side is read while the other is written, so one barrier per plane is enough. */
    vector<real> borders[2][STEPS - 1][GROUPS + 1][2][GROUP_LANES];
};

/* A thread's part of the plane z. */
struct patch {
    shared_rows *shared;
    int lane, group, z;
    unsigned place; /* of that plane in the queue */
    unsigned live;
};

/* A group copies every GROUPS-th row, from its own number on, as far as the next `rows` go. */
__device__ static inline void queue_plane(const patch &own, unsigned place, const real *from,
                                          int64_t row_stride, int rows)
{
    auto *into = own.shared->queue[place % PLACES] + own.group;
#pragma unroll
    for (int row = 0; row < PLANE_ROWS; row += GROUPS, from += GROUPS * row_stride)
        if (row < rows)
            async_copy(&into[row][own.lane], (const vector<real> *)from);
    async_end_group();
}

/* One step for one row, which `above` comes in as the newest plane of, and leaves as the next
 * level's. Cells without a bit in `live` keep their values. */
__device__ static inline void step_row(const real *weight, vector<real> &below,
                                       const vector<real> &centre, vector<real> &above, real west,
                                       real east, vector<real> south, vector<real> north,
                                       unsigned live)
{
    constexpr int CELLS = vector<real>::CELLS;
    const real *row = centre.cell;
#pragma unroll
    for (int c = 0; c < CELLS; c++) {
        const real updated = HEAT_UPDATE_3D(weight, row[c], c > 0 ? row[c - 1] : west,
                                            c < CELLS - 1 ? row[c + 1] : east, south.cell[c],
                                            north.cell[c], below.cell[c], above.cell[c]);
        below.cell[c] = above.cell[c];
        above.cell[c] = live >> c & 1 ? updated : row[c];
    }
}

/* Each level's newest plane replaces its oldest, so `below` and `centre` swap roles afterwards.
 * The first level's centre is read from the queue again, which is cheaper than holding it. */
__device__ static inline void step_plane(const heat_pass<real> &pass, const patch &own,
                                         vector<real> (&below)[STEPS][ROWS],
                                         vector<real> (&centre)[STEPS][ROWS], int side, real *to,
                                         unsigned written)
{
    constexpr int CELLS = vector<real>::CELLS;
    const int lane = own.lane, group = own.group, rows_before = group * ROWS;
    const auto *newest = own.shared->queue[own.place % PLACES] + 1 + rows_before;
    const auto *before = own.shared->queue[(own.place + PLACES - 1) % PLACES] + 1 + rows_before;
    auto &borders = own.shared->borders;
    centre[0][0] = before[0][lane];
#pragma unroll
    for (int r = 0; r < ROWS; r++, to += pass.stride[1]) {
        vector<real> above = newest[r][lane];
        if (r < ROWS - 1)
            centre[0][r + 1] = before[r + 1][lane];
        real west[STEPS], east[STEPS];
#pragma unroll
        for (int level = 0; level < STEPS; level++) {
            west[level] = __shfl_up(centre[level][r].cell[CELLS - 1], 1, GROUP_LANES);
            east[level] = __shfl_down(centre[level][r].cell[0], 1, GROUP_LANES);
        }
#pragma unroll
        for (int level = 0; level < STEPS; level++) {
            const vector<real> south = r > 0 ? centre[level][r - 1]
                                       : level == 0
                                           ? before[-1][lane]
                                           : borders[side][level - 1][group][FROM_SOUTH][lane];
            const vector<real> north = r < ROWS - 1 ? centre[level][r + 1]
                                       : level == 0
                                           ? before[ROWS][lane]
                                           : borders[side][level - 1][group + 1][FROM_NORTH][lane];
            const unsigned live = level == STEPS - 1 ? ~0U /* only live cells are written */
                                  : box_spans(pass.live, 2, own.z - level - 1)
                                      ? own.live >> r * CELLS
                                      : 0;
            step_row(pass.weight, below[level][r], centre[level][r], above, west[level],
                     east[level], south, north, live);
            if (level > 0 && r == 0)
                borders[side ^ 1][level - 1][group][FROM_NORTH][lane] = below[level][r];
            if (level > 0 && r == ROWS - 1)
                borders[side ^ 1][level - 1][group + 1][FROM_SOUTH][lane] = below[level][r];
        }
        vector_store<false>(to, above, written >> r * CELLS & ((1U << CELLS) - 1));
    }
}

/* Full waves of blocks take whole columns. Those that are left over are cut into pieces. */
struct columns {
    tiling all;
    unsigned whole;
    int piece_length;
};

[[maybe_unused]] __device__ static inline local_box tile_of(const columns &cut, unsigned block)
{
    if (block < cut.whole)
        return tiling_tile(cut.all, block);
    const unsigned rest = tiling_count(cut.all) - cut.whole, piece = block - cut.whole;
    local_box tile = tiling_tile(cut.all, cut.whole + piece % rest);
    tile.lo[2] += (int)(piece / rest) * cut.piece_length;
    tile.hi[2] = min(tile.hi[2], tile.lo[2] + cut.piece_length);
    return tile;
}

__global__ static void __launch_bounds__(THREADS) heat_queued_3d(heat_pass<real> pass, columns cut)
{
#if defined(__CUDA_ARCH__) && !defined(COPIES_ARE_ASYNC)
    __trap(); /* it is never launched, and this spares compiling it */
#endif
    HIP_DYNAMIC_SHARED(int4, memory)
    const local_box tile = tile_of(cut, blockIdx.x);
    const int lane = (int)threadIdx.x, group = (int)threadIdx.y;
    const int x = tile.lo[0] - margin_x<real>(STEPS) + lane * vector<real>::CELLS;
    const int first_y = tile.lo[1] - STEPS, y = first_y + 1 + group * ROWS;
    const int first = tile.lo[2] - STEPS, last = tile.hi[2] + STEPS - 1;
    const int rows = tile.hi[1] + STEPS - (first_y + group);
    const int64_t dy = pass.stride[1], dz = pass.stride[2];
    const patch_masks masks = masks_of_patch<ROWS>(pass, tile, x, y);
    patch own = {(shared_rows *)memory, lane, group, first, 0, masks.live};

    const real *from = pass.u + first * dz + (first_y + group) * dy + vector_load_x(pass, x);
    real *to = pass.next + (first - STEPS) * dz + y * dy + x;
#pragma unroll
    for (unsigned place = 0; place < AHEAD; place++, from += dz)
        queue_plane(own, place, from, dy, rows);

    vector<real> planes[2][STEPS][ROWS] = {};
#pragma unroll 1
    while (own.z <= last) {
#pragma unroll
        for (int side = 0; side < 2; side++, own.z++, own.place++, from += dz, to += dz) {
            async_wait<AHEAD - 1>();
            __syncthreads();
            queue_plane(own, own.place + AHEAD, from, dy, own.z + AHEAD <= last ? rows : 0);
            step_plane(pass, own, planes[side], planes[side ^ 1], side, to,
                       box_spans(tile, 2, own.z - STEPS) ? masks.written : 0);
        }
    }
}

bool heat_can_queue_3d(int steps)
{
    if constexpr (ON_AMD) {
        return false;
    } else {
        static const bool has_room = async_prepare<heat_queued_3d>(sizeof(shared_rows));
        return has_room && steps == STEPS;
    }
}

void heat_section_queued_3d(int64_t size[2])
{
    size[0] = GROUP_LANES * vector<real>::CELLS - 2 * margin_x<real>(STEPS);
    size[1] = PLANE_ROWS - 2 * STEPS;
}

void heat_launch_queued_3d([[maybe_unused]] heat_pass<real> pass, [[maybe_unused]] stream queue)
{
    if constexpr (!ON_AMD) {
        int64_t section[2];
        heat_section_queued_3d(section);
        const int planes = pass.cells.hi[2] - pass.cells.lo[2];
        const tiling all = tiling_create(pass.cells, vector<real>::CELLS, (int)section[0],
                                         (int)section[1], planes);
        const unsigned rest = tiling_count(all) % gpu.processors; /* each has room for one block */
        const columns cut = {all, tiling_count(all) - rest,
                             best_tile_length(planes, rest, gpu.processors, 2 * STEPS)};
        LAUNCH_SHARING(heat_queued_3d,
                       cut.whole + rest * (unsigned)divide_up(planes, cut.piece_length),
                       dim3(GROUP_LANES, GROUPS), sizeof(shared_rows), queue, pass, cut);
    }
}
