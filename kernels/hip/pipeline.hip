/* The wavefront in one launch.
 *
 * A block takes a strip of columns and streams down it. Each of its lanes computes one small tile
 * per turn, a turn behind the lane to its left. The other threads keep memory out of the lanes'
 * way: storers write the finished rows, and senders and receivers pass the last column of one strip
 * to the block of the next. */
#include "cells.h"
#include "physics/pipeline.h"
#include "pipeline_kernels.h"

constexpr int TILE_ROWS = 4, TILE_COLUMNS = 8;
constexpr int LANES = 32, STRIP = LANES * TILE_COLUMNS;

/* The first thread with each role. There is a storer for every column. */
constexpr int RECEIVERS = LANES, SENDERS = 2 * LANES, STORERS = 3 * LANES;
constexpr int THREADS = STORERS + STRIP;

/* Storers wait until this many lanes have passed a row, which makes a whole cache line. */
constexpr int GROUP = GRID_ROW_ALIGNMENT / sizeof(double) / TILE_COLUMNS;

/* Receivers fetch the rows of this many turns at once, and that far ahead. */
constexpr int FETCH_TURNS = 2, FETCH_ROWS = FETCH_TURNS * TILE_ROWS;
static_assert(FETCH_ROWS <= LANES && FETCH_TURNS <= GROUP, "each row needs a receiver and a place");

/* The tiles of one turn. Lane l has place l + 1, and place 0 is for the column before the strip.
 * The padding spreads a row over the banks. */
typedef double turn_tiles[TILE_ROWS][TILE_COLUMNS][LANES + 16 / TILE_COLUMNS];
constexpr int KEPT_TURNS = GROUP + 1;

/* Each strip has a mailbox with one word for every row of the column before it. A word is its own
 * flag, so no fence is needed: it is EMPTY, which is a NaN, until the value arrives. */
typedef volatile long long mail;
constexpr long long EMPTY = -1;

struct sweep {
    double *first; /* cell */
    int64_t stride;
    int columns, rows;
    mail *mailboxes;
};

/* Blocks draw their strips as they start. So a block waits only for one that is already running,
 * in whatever order they are scheduled. */
__device__ static int next_strip;

SHARED_INLINE int64_t mailbox_words(int64_t rows)
{
    return round_up(rows, GRID_ROW_ALIGNMENT / sizeof(mail));
}

__device__ static inline void post(mail *word, double value)
{
    const long long bits = __double_as_longlong(value);
    *word = bits == EMPTY ? EMPTY - 1 : bits;
}

__global__ static void open_sweep(sweep job)
{
    const int row = (int)(blockIdx.x * CELL_THREADS + threadIdx.x);
    if (row == 0)
        next_strip = 0;
    if (row < job.rows)
        post(&job.mailboxes[row], job.first[row * job.stride - 1]);
}

/* What a thread works on in this turn. */
struct cursor {
    double *kept;         /* in the first row of a turn_tiles */
    const double *before; /* the same, one turn ago */
    int turns_to_wrap;    /* until `kept` goes back to the first turn_tiles */
    int row;              /* of the strip; may lie outside it */
};

constexpr int COLUMN_PITCH = sizeof(turn_tiles) / sizeof(double) / TILE_ROWS / TILE_COLUMNS;
constexpr int ROW_PITCH = TILE_COLUMNS * COLUMN_PITCH, TURN_PITCH = TILE_ROWS * ROW_PITCH;

/* For the turn before lane 0 starts, in which the receivers fetch its first rows. */
__device__ static inline cursor first_cursor(turn_tiles kept[KEPT_TURNS], int thread)
{
    const auto at = [&](int turn, int tile_row, int column, int place, int row) {
        const int slot = (turn + KEPT_TURNS) % KEPT_TURNS;
        double *cell = &kept[slot][tile_row][column][place];
        return cursor{cell, cell, KEPT_TURNS - slot, row};
    };
    const int index = thread % LANES, column = thread - STORERS, lane = column / TILE_COLUMNS;
    if (thread < RECEIVERS)
        return at(0, 0, 0, index + 1, (-1 - index) * TILE_ROWS);
    if (thread < SENDERS)
        return at(index / TILE_ROWS, index % TILE_ROWS, TILE_COLUMNS - 1, 0, index);
    if (thread < STORERS)
        return at(-1, index % TILE_ROWS, TILE_COLUMNS - 1, LANES, (-1 - LANES) * TILE_ROWS + index);
    const int last_lane = lane | (GROUP - 1);
    return at(lane - last_lane - 1, 0, column % TILE_COLUMNS, lane + 1,
              (-2 - last_lane) * TILE_ROWS);
}

/* `above` is the row over the tile, from the column before it on. It moves down with the lane. */
__device__ static inline void compute_tile(const cursor &at, double above[TILE_COLUMNS + 1])
{
    double lefts[TILE_ROWS];
#pragma unroll
    for (int row = 0; row < TILE_ROWS; row++)
        lefts[row] = at.before[(row + 1) * ROW_PITCH - COLUMN_PITCH - 1];
#pragma unroll
    for (int row = 0; row < TILE_ROWS; row++) {
        double diagonal = above[0];
        above[0] = lefts[row];
#pragma unroll
        for (int column = 0; column < TILE_COLUMNS; column++) {
            const double cell = pipeline_cell(above[column], above[column + 1], diagonal);
            diagonal = above[column + 1];
            at.kept[row * ROW_PITCH + column * COLUMN_PITCH] = above[column + 1] = cell;
        }
    }
}

/* `ahead` was read one fetch ago, and may have been too early. */
__device__ static inline void receive(const cursor &at, mail *inbox, int rows, long long *ahead)
{
    while (*ahead == EMPTY)
        *ahead = inbox[at.row];
    *at.kept = __longlong_as_double(*ahead);
    inbox[at.row] = EMPTY;
    if (at.row + FETCH_ROWS < rows)
        *ahead = inbox[at.row + FETCH_ROWS];
}

/* Nothing reads the cell soon, so it should not push the mailboxes out of the cache. */
__device__ static inline void store_once(double *cell, double value)
{
#ifdef __CUDA_ARCH__
    __stcs(cell, value);
#else
    *cell = value;
#endif
}

__device__ static inline void store_column(const cursor &at, double *to, const sweep &job)
{
    double cells[TILE_ROWS];
#pragma unroll
    for (int row = 0, slot = 0; row < TILE_ROWS; row++, slot += ROW_PITCH)
        cells[row] = at.kept[slot];
    if (at.row + TILE_ROWS <= job.rows) {
#pragma unroll
        for (int row = 0; row < TILE_ROWS; row++)
            store_once(to + row * job.stride, cells[row]);
    } else {
#pragma unroll 1
        for (int row = 0, slot = 0; at.row + row < job.rows; row++, slot += ROW_PITCH)
            to[row * job.stride] = at.kept[slot];
    }
}

__global__ static void __launch_bounds__(THREADS, 1) sweep_strips(sweep job)
{
    __shared__ turn_tiles kept[KEPT_TURNS];
    __shared__ int strip;
    const int thread = (int)threadIdx.x;
    if (thread == 0)
        strip = atomicAdd(&next_strip, 1);
    __syncthreads();

    double *first = job.first + (int64_t)strip * STRIP;
    const int columns = job.columns - strip * STRIP; /* from here to the end of the box */
    mail *inbox = job.mailboxes + strip * mailbox_words(job.rows);
    mail *outbox = inbox + mailbox_words(job.rows);
    long long ahead = EMPTY;
    double above[TILE_COLUMNS + 1];
#pragma unroll
    for (int at = 0; at <= TILE_COLUMNS; at++) {
        const int column = thread * TILE_COLUMNS + at - 1;
        above[at] = thread < LANES && column < columns ? first[column - job.stride] : 0;
    }
    const bool has_work = thread < SENDERS   ? thread < RECEIVERS + FETCH_ROWS
                          : thread < STORERS ? thread < SENDERS + TILE_ROWS && columns > STRIP
                                             : thread - STORERS < columns;
    const unsigned rows = has_work ? job.rows : 0;

    cursor at = first_cursor(kept, thread);
    int64_t offset = at.row * job.stride + thread - STORERS; /* of a storer's cell */
    const unsigned turns = (unsigned)divide_up(job.rows, TILE_ROWS) + LANES + 1;
    for (unsigned turn = 0; turn < turns; turn++) {
        if ((unsigned)at.row < rows) {
            if (thread < RECEIVERS)
                compute_tile(at, above);
            else if (thread >= STORERS)
                store_column(at, first + offset, job);
            else if (thread >= SENDERS)
                post(&outbox[at.row], *at.kept);
            else if (turn % FETCH_TURNS == 0)
                receive(at, inbox, job.rows, &ahead);
        }
        at.before = at.kept;
        at.kept += at.turns_to_wrap == 1 ? (1 - KEPT_TURNS) * TURN_PITCH : TURN_PITCH;
        at.turns_to_wrap = at.turns_to_wrap == 1 ? KEPT_TURNS : at.turns_to_wrap - 1;
        at.row += TILE_ROWS;
        offset += TILE_ROWS * job.stride;
        __syncthreads();
    }
}

int64_t pipeline_workspace_bytes(box cells)
{
    return divide_up(box_size(cells, 0), STRIP) * mailbox_words(box_size(cells, 1)) *
           (int64_t)sizeof(mail);
}

void pipeline_sweep(const grid_layout *grid, double *field, box cells, void *workspace)
{
    const sweep job = {field + grid_offset(grid, cells.lo[0], cells.lo[1], 0), grid->stride[1],
                       (int)box_size(cells, 0), (int)box_size(cells, 1), (mail *)workspace};
    LAUNCH(open_sweep, (unsigned)divide_up(job.rows, CELL_THREADS), CELL_THREADS, STREAM_MAIN, job);
    LAUNCH(sweep_strips, (unsigned)divide_up(job.columns, STRIP), THREADS, STREAM_MAIN, job);
}

SHARED_INLINE void add_counts(int64_t *count, const int64_t *other)
{
    *count += *other;
}

__global__ static void count_wrong(grid_layout grid, const double *field, void *partials)
{
    int64_t wrong = 0;
    FOR_EACH_CELL(grid.owned, x, y, z)
    wrong += pipeline_is_wrong(&grid, field, x, y);
    reduce_block<int64_t, add_counts>(wrong, partials);
}

int64_t pipeline_count_wrong(const grid_layout *grid, const double *field)
{
    const dim3 blocks = cell_blocks(grid->owned);
    LAUNCH(count_wrong, blocks, CELL_THREADS, STREAM_MAIN, *grid, field, gpu.partials);
    return reduce_partials<int64_t, add_counts>(blocks);
}
