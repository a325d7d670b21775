/* The tiled matrix product.
 *
 * A block computes a tile of C, which its threads hold in registers. Slices of A and B pass through
 * shared memory. Each level is read one turn ahead: the next slice from device memory, and the next
 * k from shared memory. */
#include "gpu.h"
#include "pass_on.h"
#include "physics/sgemm.h"
#include "sgemm_kernels.h"

constexpr int QUAD = SGEMM_ROW_ALIGNMENT;

struct alignas(16) quad {
    float at[QUAD];
};

template <int ROWS_, int COLUMNS_, int DEPTH_, int OWN_ROWS_, int OWN_COLUMNS_, int BLOCKS_,
          unsigned BAND_>
struct tiling {
    static constexpr int ROWS = ROWS_, COLUMNS = COLUMNS_;                 /* of a block's tile */
    static constexpr int DEPTH = DEPTH_;                                   /* of a slice */
    static constexpr int OWN_ROWS = OWN_ROWS_, OWN_COLUMNS = OWN_COLUMNS_; /* of a thread */
    static constexpr int BLOCKS = BLOCKS_;                                 /* per processor */
    static constexpr unsigned BAND = BAND_;                                /* rows of tiles */

    static constexpr int DOWN = ROWS / OWN_ROWS, ACROSS = COLUMNS / OWN_COLUMNS;
    static constexpr int THREADS = DOWN * ACROSS;
    static constexpr int A_QUADS = ROWS * DEPTH / QUAD / THREADS; /* that a thread fetches */
    static constexpr int B_QUADS = COLUMNS * DEPTH / QUAD / THREADS;
};

/* A is transposed, so that both are read in quads. Its padding spreads stores over the banks. */
template <typename tile>
struct slice {
    quad a[tile::DEPTH][tile::ROWS / QUAD + 1], b[tile::DEPTH][tile::COLUMNS / QUAD];
};

/* A thread's share of the way from device memory to a slice. */
template <typename tile>
struct fetch {
    const float *a_from[tile::A_QUADS], *b_from[tile::B_QUADS];
    quad a[tile::A_QUADS], b[tile::B_QUADS];
};

/* A thread's factors for one k. */
template <typename tile>
struct factors {
    quad a[tile::OWN_ROWS / QUAD], b[tile::OWN_COLUMNS / QUAD];
};

/* A thread's entries of C: squares of QUAD x QUAD, spread evenly over the tile. */
template <typename tile>
struct entries {
    int first_row, first_column; /* of the tile */
    int down, across;            /* the thread's first square */
    quad sum[tile::OWN_ROWS][tile::OWN_COLUMNS / QUAD];
};

#define UNROLLED_FOR(index, count) _Pragma("unroll") for (int index = 0; index < (count); index++)

template <typename tile>
__device__ static inline int row_of(const entries<tile> &own, int row)
{
    return own.first_row + (row / QUAD * tile::DOWN + own.down) * QUAD + row % QUAD;
}

template <typename tile>
__device__ static inline int column_of(const entries<tile> &own, int square)
{
    return own.first_column + (square * tile::ACROSS + own.across) * QUAD;
}

/* Past its edges a tile reads the last row or quad again, for entries that it will not store. */
__device__ static inline int64_t row_within(const sgemm_product &job, int row)
{
    return min(row, (int)job.rows - 1);
}

__device__ static inline int column_within(const sgemm_product &job, int column)
{
    return min(column, ((int)job.columns - 1) / QUAD * QUAD);
}

template <typename tile>
__device__ static inline void fetch_start(fetch<tile> &next, const sgemm_product &job,
                                          const entries<tile> &own)
{
    constexpr int A_WIDTH = tile::DEPTH / QUAD, B_WIDTH = tile::COLUMNS / QUAD;
    UNROLLED_FOR(index, tile::A_QUADS)
    {
        const int at = index * tile::THREADS + (int)threadIdx.x;
        next.a_from[index] = job.a + row_within(job, own.first_row + at / A_WIDTH) * job.a_pitch +
                             (at % A_WIDTH * QUAD);
    }
    UNROLLED_FOR(index, tile::B_QUADS)
    {
        const int at = index * tile::THREADS + (int)threadIdx.x;
        next.b_from[index] = job.b + at / B_WIDTH * job.b_pitch +
                             column_within(job, own.first_column + at % B_WIDTH * QUAD);
    }
}

/* Move `depth` further along k, and read. */
template <typename tile>
__device__ static inline void fetch_read(fetch<tile> &next, const sgemm_product &job, int depth)
{
    UNROLLED_FOR(index, tile::A_QUADS)
    next.a[index] = *(const quad *)(next.a_from[index] += depth);
    UNROLLED_FOR(index, tile::B_QUADS)
    next.b[index] = load_to_pass_on((const quad *)(next.b_from[index] += depth * job.b_pitch));
}

template <typename tile>
__device__ static inline void fetch_store(const fetch<tile> &next, slice<tile> &to)
{
    constexpr int A_WIDTH = tile::DEPTH / QUAD, B_WIDTH = tile::COLUMNS / QUAD;
    UNROLLED_FOR(index, tile::A_QUADS)
    {
        const unsigned at = index * tile::THREADS + threadIdx.x;
        UNROLLED_FOR(k, QUAD)
        ((float *)to.a[at % A_WIDTH * QUAD + k])[at / A_WIDTH] = next.a[index].at[k];
    }
    UNROLLED_FOR(index, tile::B_QUADS)
    {
        const unsigned at = index * tile::THREADS + threadIdx.x;
        to.b[at / B_WIDTH][at % B_WIDTH] = next.b[index];
    }
}

template <typename tile>
__device__ static inline void factors_read(factors<tile> &to, const slice<tile> &from, int k,
                                           const entries<tile> &own)
{
    UNROLLED_FOR(square, tile::OWN_ROWS / QUAD)
    to.a[square] = from.a[k][square * tile::DOWN + own.down];
    UNROLLED_FOR(square, tile::OWN_COLUMNS / QUAD)
    to.b[square] = from.b[k][square * tile::ACROSS + own.across];
}

/* Back and forth, so that each multiply-add shares a factor with the one before. */
template <typename tile>
__device__ static inline void add_terms(entries<tile> &own, const factors<tile> &from)
{
    UNROLLED_FOR(row, tile::OWN_ROWS)
    UNROLLED_FOR(turn, tile::OWN_COLUMNS)
    {
        const int column = row % 2 ? tile::OWN_COLUMNS - 1 - turn : turn;
        float &sum = own.sum[row][column / QUAD].at[column % QUAD];
        sum = sgemm_add_term(sum, from.a[row / QUAD].at[row % QUAD],
                             from.b[column / QUAD].at[column % QUAD]);
    }
}

template <typename tile>
__device__ static inline void add_slices(entries<tile> &own, const sgemm_product &job, int count)
{
    __shared__ slice<tile> slices[2];
    fetch<tile> next;
    factors<tile> pair[2];
    fetch_start(next, job, own);
    fetch_read(next, job, 0);
    fetch_store(next, slices[0]);
    __syncthreads();
    fetch_read(next, job, count > 1 ? tile::DEPTH : 0);
    factors_read(pair[0], slices[0], 0, own);

    for (int now = 0; count > 0; count--) {
        UNROLLED_FOR(k, tile::DEPTH)
        {
            if (k == tile::DEPTH - 1) {
                now ^= 1;
                fetch_store(next, slices[now]);
                __syncthreads();
                fetch_read(next, job, count > 2 ? tile::DEPTH : 0);
            }
            factors_read(pair[(k + 1) % 2], slices[now], (k + 1) % tile::DEPTH, own);
            add_terms(own, pair[k % 2]);
        }
    }
}

/* For the few k after the last whole slice. */
template <typename tile>
__device__ static inline void add_directly(entries<tile> &own, const sgemm_product &job, int k)
{
    factors<tile> direct;
    UNROLLED_FOR(row, tile::OWN_ROWS)
    direct.a[row / QUAD].at[row % QUAD] =
        job.a[row_within(job, row_of(own, row)) * job.a_pitch + k];
    UNROLLED_FOR(square, tile::OWN_COLUMNS / QUAD)
    direct.b[square] =
        *(const quad *)&job.b[k * job.b_pitch + column_within(job, column_of(own, square))];
    add_terms(own, direct);
}

/* Blocks go down a band of tiles before they go across. Those that run together then cover a square
 * of C, which needs less of A and B in the cache than whole rows do. */
template <typename tile>
__device__ static inline dim3 tile_of_block()
{
    if (tile::BAND == 1)
        return dim3(blockIdx.x, blockIdx.y);
    const unsigned top = blockIdx.y / tile::BAND * tile::BAND;
    const unsigned height = min(tile::BAND, gridDim.y - top);
    const unsigned in_band = (blockIdx.y - top) * gridDim.x + blockIdx.x;
    return dim3(in_band / height, top + in_band % height);
}

template <typename tile>
__global__ static void LAUNCH_BOUNDS(tile::THREADS, tile::BLOCKS) multiply(const sgemm_product job)
{
    /* 32 threads cover 4 x 8 squares, in an order that lets shared memory serve pairs at once. */
    const int lane = (int)threadIdx.x % 32, group = (int)threadIdx.x / 32;
    entries<tile> own = {};
    const dim3 place = tile_of_block<tile>();
    own.first_row = (int)place.y * tile::ROWS;
    own.first_column = (int)place.x * tile::COLUMNS;
    own.down = group / (tile::ACROSS / 8) * 4 + lane / 16 * 2 + lane % 2;
    own.across = group % (tile::ACROSS / 8) * 8 + lane / 2 % 8;

    const int slices = (int)job.depth / tile::DEPTH;
    if (slices > 0)
        add_slices(own, job, slices);
#pragma unroll 1
    for (int k = slices * tile::DEPTH; k < job.depth; k++)
        add_directly(own, job, k);

    UNROLLED_FOR(row, tile::OWN_ROWS)
    UNROLLED_FOR(square, tile::OWN_COLUMNS / QUAD)
    {
        const int y = row_of(own, row), x = column_of(own, square);
        if (y < job.rows && x < job.columns) {
            quad &stored = *(quad *)&job.c[y * job.c_pitch + x], c = stored;
            UNROLLED_FOR(at, QUAD)
            c.at[at] = sgemm_entry(job.alpha, own.sum[row][square].at[at], job.beta, c.at[at]);
            stored = c;
        }
    }
}

template <typename tile>
static dim3 tiles_of(const sgemm_product *product)
{
    return dim3((unsigned)divide_up(product->columns, tile::COLUMNS),
                (unsigned)divide_up(product->rows, tile::ROWS));
}

template <typename tile>
static void launch(const sgemm_product *product)
{
    LAUNCH(multiply<tile>, tiles_of<tile>(product), tile::THREADS, STREAM_MAIN, *product);
}

/* Large tiles are faster, if there are enough to fill most of the GPU. With fewer, most blocks run
 * at once, and bands only cost time. */
void sgemm_own(const sgemm_product *product)
{
    /* AMD's compiler cannot keep 16 x 8 entries in 256 registers. */
    using large = tiling<128, 128, 8, ON_AMD ? 8 : 16, 8, 2, 16>;
    using small = tiling<64, 64, 16, 8, 4, 4, 1>;
    const dim3 tiles = tiles_of<large>(product);
    if ((int64_t)tiles.x * tiles.y >= gpu.processors * large::BLOCKS * 3 / 4)
        launch<large>(product);
    else
        launch<small>(product);
}
