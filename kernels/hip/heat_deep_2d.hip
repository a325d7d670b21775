/* Up to 16 heat steps per pass in 2-D.
 *
 * A block streams down a strip, one row per turn. The time levels are too many for one thread's
 * registers, so the block is a relay of four stages. Each stage is a group of lanes that spans the
 * strip: it takes a row from shared memory, carries it through LEVELS steps in registers, and
 * leaves it for the next stage. All threads together load the first row and store the last, so
 * global accesses are contiguous although a lane computes on a run of columns. */
#include "heat_strips.h"
#include "pass_on.h"

constexpr int STAGES = 4;
constexpr int THREADS = STAGES * GROUP_LANES;
constexpr int LANE_VECTORS = STAGES; /* so that a row is one vector per thread */
constexpr int BANK_PADDING = 2;      /* spreads both ways of walking a row over all banks */
static_assert(HEAT_MAX_STEPS_2D == 4 * STAGES, "heat_launch_deep_2d() has a case per LEVELS");

/* A level's three rows (south, centre, north) swap roles after every row. Unrolled three times,
 * they are back in their own registers, and no value is ever moved. */
constexpr int ROTATION = 3;

/* A row between stages. Vector v of lane l holds the (l * LANE_VECTORS + v)th vector of the row. */
template <typename real>
struct relay_row {
    vector<real> part[LANE_VECTORS][GROUP_LANES + BANK_PADDING];
};

/* Rows are read on one side while the other is written, so one barrier per turn is enough. AMD's
 * 64 KiB would then hold only two blocks, so there a second barrier does in place of a side. */
constexpr int SIDES = ON_AMD ? 1 : 2, FLIP = SIDES - 1;

template <typename real>
struct relay_rows {
    relay_row<real> loaded[SIDES][ROTATION];
    relay_row<real> after_stage[SIDES][STAGES];
};

template <typename real, int COLUMNS>
__device__ static inline void take_row(real (&row)[COLUMNS], const relay_row<real> &from, int lane)
{
#pragma unroll
    for (int part = 0; part < LANE_VECTORS; part++) {
        const vector<real> taken = from.part[part][lane];
#pragma unroll
        for (int c = 0; c < vector<real>::CELLS; c++)
            row[part * vector<real>::CELLS + c] = taken.cell[c];
    }
}

template <typename real, int COLUMNS>
__device__ static inline void give_row(relay_row<real> &to, const real (&row)[COLUMNS], int lane)
{
#pragma unroll
    for (int part = 0; part < LANE_VECTORS; part++) {
        vector<real> given;
#pragma unroll
        for (int c = 0; c < vector<real>::CELLS; c++)
            given.cell[c] = row[part * vector<real>::CELLS + c];
        to.part[part][lane] = given;
    }
}

/* This thread's vector of the rows from y on. Past the last row that matters, that row again. */
template <typename real>
__device__ static inline void load_batch(vector<real> (&batch)[ROTATION], const real *column,
                                         int64_t row_stride, int y, int last)
{
#pragma unroll
    for (int turn = 0; turn < ROTATION; turn++)
        batch[turn] =
            load_to_pass_on((const vector<real> *)(column + min(y + turn, last) * row_stride));
}

/* One step for a lane's columns. `row` comes in as this level's newest row, and leaves as the next
 * level's, which lies one row further back. Columns without a bit in `live` keep their values. */
template <bool PLAIN, typename real, int COLUMNS>
__device__ static inline void step_row(const real *weight, real (&south)[COLUMNS],
                                       real (&centre)[COLUMNS], real (&row)[COLUMNS], unsigned live)
{
    const real west = __shfl_up(centre[COLUMNS - 1], 1, GROUP_LANES);
    const real east = __shfl_down(centre[0], 1, GROUP_LANES);
    real next[COLUMNS];
#pragma unroll
    for (int c = 0; c < COLUMNS; c++)
        next[c] = HEAT_UPDATE_2D(weight, centre[c], c > 0 ? centre[c - 1] : west,
                                 c < COLUMNS - 1 ? centre[c + 1] : east, south[c], row[c]);
#pragma unroll
    for (int c = 0; c < COLUMNS; c++) {
        south[c] = centre[c];
        centre[c] = row[c];
        row[c] = PLAIN || (live >> c & 1) ? next[c] : south[c];
    }
}

template <typename real, int LEVELS, bool PLAIN>
__device__ static inline void stream_strip(const heat_pass<real> &pass, const local_box &tile,
                                           relay_rows<real> &relay)
{
    constexpr int CELLS = vector<real>::CELLS;
    constexpr int COLUMNS = LANE_VECTORS * CELLS;
    constexpr int STAGE_LAG = LEVELS + 1; /* rows: one per level, and one for the hand-over */
    const int thread = (int)threadIdx.x, stage = thread / GROUP_LANES, lane = thread % GROUP_LANES;
    const int my_part = thread % LANE_VECTORS, my_lane = thread / LANE_VECTORS;
    const int strip_x = tile.lo[0] - margin_x<real>(pass.steps), x = strip_x + thread * CELLS;
    const int first = tile.lo[1] - pass.steps, last = tile.hi[1] + pass.steps - 1;
    const unsigned written = vector_mask(pass, tile, x);
    const unsigned live = column_mask<COLUMNS>(pass.live, strip_x + lane * COLUMNS);

    const real *from = pass.u + vector_load_x(pass, x);
    real *to = pass.next + (first - STAGES * STAGE_LAG) * pass.stride[1] + x;

    /* Rows are loaded in batches, a whole batch ahead of their use. Loading one per turn would not
     * hide the latency of memory: a wait for the oldest load also waits for the newest. */
    vector<real> ahead[ROTATION];
    load_batch(ahead, from, pass.stride[1], first, last);

    real south[LEVELS][COLUMNS] = {}, centre[LEVELS][COLUMNS] = {};
#pragma unroll 1
    for (int y = first, batch = 0; y < tile.hi[1] + STAGES * STAGE_LAG; batch ^= FLIP) {
#pragma unroll
        for (int turn = 0; turn < ROTATION; turn++)
            relay.loaded[batch][turn].part[my_part][my_lane] = ahead[turn];
        load_batch(ahead, from, pass.stride[1], y + ROTATION, last);

#pragma unroll
        for (int turn = 0; turn < ROTATION; turn++, y++, to += pass.stride[1]) {
            __syncthreads();
            const int side = batch ^ (turn & FLIP);
            real row[COLUMNS];
            take_row(row,
                     stage == 0 ? relay.loaded[batch][turn] : relay.after_stage[side][stage - 1],
                     lane);
            vector_store<PLAIN>(to, relay.after_stage[side][STAGES - 1].part[my_part][my_lane],
                                box_spans(tile, 1, y - STAGES * STAGE_LAG) ? written : 0);
            if (SIDES == 1)
                __syncthreads();
#pragma unroll
            for (int level = 0; level < LEVELS; level++) {
                const bool steps = stage * LEVELS + level < pass.steps &&
                                   box_spans(pass.live, 1, y - stage * STAGE_LAG - level - 1);
                step_row<PLAIN>(pass.weight, south[level], centre[level], row, steps ? live : 0);
            }
            give_row(relay.after_stage[side ^ FLIP][stage], row, lane);
        }
    }
}

/* With fewer than STAGES * LEVELS steps, the spare levels pass rows on unchanged. */
template <typename real, int LEVELS>
__global__ static void __launch_bounds__(THREADS)
    heat_deep_2d(heat_pass<real> pass, strip_parts all)
{
    __shared__ relay_rows<real> relay;
    local_box tile = {};
    bool plain = false;
    unsigned index = blockIdx.x; /* wraps around in the parts after its own */
#pragma unroll
    for (int part = 0; part < PARTS; index -= tiling_count(all.tiles[part++]))
        if (index < tiling_count(all.tiles[part])) {
            tile = tiling_tile(all.tiles[part], index);
            plain = part == PART_PLAIN && pass.steps == STAGES * LEVELS;
        }
    if (plain)
        stream_strip<real, LEVELS, true>(pass, tile, relay);
    else
        stream_strip<real, LEVELS, false>(pass, tile, relay);
}

template <typename real>
void heat_section_deep_2d(int steps, int64_t size[1])
{
    size[0] = THREADS * vector<real>::CELLS - 2 * margin_x<real>(steps);
}

template <typename real, int LEVELS>
static void launch(heat_pass<real> pass, stream queue)
{
    static const int64_t resident = resident_blocks(heat_deep_2d<real, LEVELS>, THREADS);
    int64_t width;
    heat_section_deep_2d<real>(pass.steps, &width);
    const strip_parts all = cut_strips(pass, (int)width, resident, STAGES * (2 * LEVELS + 1));
    LAUNCH((heat_deep_2d<real, LEVELS>), all.blocks, THREADS, queue, pass, all);
}

template <typename real>
void heat_launch_deep_2d(heat_pass<real> pass, stream queue)
{
    switch (divide_up(pass.steps, STAGES)) {
    case 1:
        return launch<real, 1>(pass, queue);
    case 2:
        return launch<real, 2>(pass, queue);
    case 3:
        return launch<real, 3>(pass, queue);
    default:
        return launch<real, 4>(pass, queue);
    }
}

template void heat_launch_deep_2d<float>(heat_pass<float>, stream);
template void heat_launch_deep_2d<double>(heat_pass<double>, stream);
template void heat_section_deep_2d<float>(int, int64_t *);
template void heat_section_deep_2d<double>(int, int64_t *);
