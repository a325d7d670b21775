/* Up to 4 heat steps per pass in 3-D.
 *
 * A block streams a column of planes along z. Each thread holds a patch of one vector by ROWS rows
 * for every time level. Its x neighbours come by shuffle, its z neighbours are its own registers,
 * and only the first and last row of a patch go through shared memory to the groups beside it. */
#include "code_version.h"
#include "heat_deep.h"

/* At 4 steps, the border rows of 12 groups fill 48 KiB of shared memory. NVIDIA gives that many
 * threads 168 registers each, too few before compute capability 8.0. There, fewer groups take
 * taller patches. */
constexpr int USUAL_ROWS = 3, TALL_ROWS = 4;

__host__ __device__ constexpr int groups(int rows)
{
    return rows == USUAL_ROWS ? 12 : 8;
}

__host__ __device__ constexpr int threads(int rows)
{
    return groups(rows) * GROUP_LANES;
}

__host__ __device__ constexpr int patch_rows(int steps, int version)
{
    return !ON_AMD && version < 80 && steps == 4 ? TALL_ROWS : USUAL_ROWS;
}

static_assert(HEAT_MAX_STEPS_3D == 4, "heat_launch_deep_3d() has a case per step count");

template <typename real, int ROWS>
struct patch_borders {
    vector<real> first[groups(ROWS)][GROUP_LANES], last[groups(ROWS)][GROUP_LANES];
};

template <typename real, int STEPS, int ROWS>
__device__ static inline void share_borders(patch_borders<real, ROWS> (&borders)[STEPS],
                                            const vector<real> (&centre)[STEPS][ROWS],
                                            int first_level, int end_level)
{
#pragma unroll
    for (int level = first_level; level < end_level; level++) {
        borders[level].first[threadIdx.y][threadIdx.x] = centre[level][0];
        borders[level].last[threadIdx.y][threadIdx.x] = centre[level][ROWS - 1];
    }
}

/* One step for a thread's patch. `plane` comes in as this level's newest plane, and leaves as the
 * next level's, which lies one plane further back. Cells without a bit in `live` keep their values.
 */
template <typename real, int ROWS>
__device__ static inline void step_patch(const real *weight, vector<real> (&below)[ROWS],
                                         vector<real> (&centre)[ROWS], vector<real> (&plane)[ROWS],
                                         vector<real> south, vector<real> north, unsigned live)
{
    constexpr int CELLS = vector<real>::CELLS;
    vector<real> next[ROWS];
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        const real *row = centre[r].cell;
        const real west = __shfl_up(row[CELLS - 1], 1, GROUP_LANES);
        const real east = __shfl_down(row[0], 1, GROUP_LANES);
#pragma unroll
        for (int c = 0; c < CELLS; c++) {
            const real updated = HEAT_UPDATE_3D(
                weight, row[c], c > 0 ? row[c - 1] : west, c < CELLS - 1 ? row[c + 1] : east,
                r > 0 ? centre[r - 1].cell[c] : south.cell[c],
                r < ROWS - 1 ? centre[r + 1].cell[c] : north.cell[c], below[r].cell[c],
                plane[r].cell[c]);
            next[r].cell[c] = live >> (r * CELLS + c) & 1 ? updated : row[c];
        }
    }
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        below[r] = centre[r];
        centre[r] = plane[r];
        plane[r] = next[r];
    }
}

template <typename real, int STEPS, int ROWS>
__global__ static void __launch_bounds__(threads(ROWS))
    heat_deep_3d(heat_pass<real> pass, tiling tiles)
{
#ifdef __CUDA_ARCH__
    if (ROWS != patch_rows(STEPS, __CUDA_ARCH__ / 10))
        __trap(); /* it is never launched, and this spares compiling it */
#endif
    __shared__ patch_borders<real, ROWS> borders[STEPS];
    const local_box tile = tiling_tile(tiles, blockIdx.x);
    constexpr int CELLS = vector<real>::CELLS, HALF = STEPS / 2;
    const int lane = (int)threadIdx.x, group = (int)threadIdx.y;
    const int x = tile.lo[0] - margin_x<real>(STEPS) + lane * CELLS;
    const int y = tile.lo[1] - STEPS + group * ROWS;
    const int first = tile.lo[2] - STEPS, last = tile.hi[2] + STEPS - 1;
    const int64_t dy = pass.stride[1], dz = pass.stride[2];
    const patch_masks masks = masks_of_patch<ROWS>(pass, tile, x, y);

    const real *from = pass.u + first * dz + vector_load_x(pass, x);
    real *to = pass.next + (first - STEPS) * dz + y * dy + x;
    int64_t row_offset[ROWS];
    vector<real> ahead[ROWS]; /* loaded a plane before its use, to cover the latency of memory */
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        row_offset[r] = min(y + r, tile.hi[1] + STEPS - 1) * dy;
        ahead[r] = *(const vector<real> *)(from + row_offset[r]);
    }

    vector<real> below[STEPS][ROWS] = {}, centre[STEPS][ROWS] = {};
    share_borders(borders, centre, 0, HALF);
#pragma unroll 1
    for (int z = first; z <= last;) {
#pragma unroll
        for (int turn = 0; turn < 2; turn++, z++, to += dz) {
            vector<real> plane[ROWS];
            from += z < last ? dz : 0;
#pragma unroll
            for (int r = 0; r < ROWS; r++) {
                plane[r] = ahead[r];
                ahead[r] = *(const vector<real> *)(from + row_offset[r]);
            }

            /* Each half of the levels shares its borders while the other half computes. */
#pragma unroll
            for (int level = 0; level < STEPS; level++) {
                if (level == 0 || level == HALF) {
                    __syncthreads();
                    share_borders(borders, centre, level ? 0 : HALF, level ? HALF : STEPS);
                }
                step_patch(pass.weight, below[level], centre[level], plane,
                           borders[level].last[max(group - 1, 0)][lane],
                           borders[level].first[min(group + 1, groups(ROWS) - 1)][lane],
                           box_spans(pass.live, 2, z - level - 1) ? masks.live : 0);
            }

            const unsigned mask = box_spans(tile, 2, z - STEPS) ? masks.written : 0;
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                vector_store<false>(to + r * dy, plane[r], mask >> r * CELLS & ((1U << CELLS) - 1));
        }
    }
}

template <typename real>
static int rows_for(int steps)
{
    return patch_rows(steps, code_version<heat_deep_3d<real, 2, USUAL_ROWS>>());
}

template <typename real>
void heat_section_deep_3d(int steps, int64_t size[2])
{
    size[0] = GROUP_LANES * vector<real>::CELLS - 2 * margin_x<real>(steps);
    const int rows = rows_for<real>(steps);
    size[1] = rows * groups(rows) - 2 * steps;
}

template <typename real, int STEPS, int ROWS = USUAL_ROWS>
static void launch(heat_pass<real> pass, stream queue)
{
    static const int64_t resident = resident_blocks(heat_deep_3d<real, STEPS, ROWS>, threads(ROWS));
    int64_t section[2];
    heat_section_deep_3d<real>(STEPS, section);
    const auto cut = [&](int length) {
        return tiling_create(pass.cells, vector<real>::CELLS, (int)section[0], (int)section[1],
                             length);
    };
    const int planes = pass.cells.hi[2] - pass.cells.lo[2];
    const tiling tiles =
        cut(best_tile_length(planes, tiling_count(cut(planes)), resident, 2 * STEPS));
    LAUNCH((heat_deep_3d<real, STEPS, ROWS>), tiling_count(tiles), dim3(GROUP_LANES, groups(ROWS)),
           queue, pass, tiles);
}

template <typename real>
static void launch_deepest(heat_pass<real> pass, stream queue)
{
    if constexpr (!ON_AMD) {
        if (rows_for<real>(4) == TALL_ROWS)
            return launch<real, 4, TALL_ROWS>(pass, queue);
    }
    launch<real, 4>(pass, queue);
}

template <typename real>
void heat_launch_deep_3d(heat_pass<real> pass, stream queue)
{
    switch (pass.steps) {
    case 2:
        return launch<real, 2>(pass, queue);
    case 3:
        return launch<real, 3>(pass, queue);
    default:
        return launch_deepest(pass, queue);
    }
}

template void heat_launch_deep_3d<float>(heat_pass<float>, stream);
template void heat_launch_deep_3d<double>(heat_pass<double>, stream);
template void heat_section_deep_3d<float>(int, int64_t *);
template void heat_section_deep_3d<double>(int, int64_t *);
