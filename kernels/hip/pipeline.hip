/* The wavefront in one launch.
 *
 * A block takes a strip of columns and streams down it, one diagonal per step: in step s, column c
 * computes row s - c. The cells of a step do not depend on each other, so 32 lanes hold a whole
 * diagonal in registers. The other threads keep memory out of the lanes' way, a turn of a few steps
 * apart from them: storers put the diagonals back into rows, and senders and receivers pass the
 * last column of one strip to the block of the next. */
#include "cells.h"
#include "physics/pipeline.h"
#include "pipeline_kernels.h"

constexpr int LANES = 32, LANE_COLUMNS = 4, STRIP = LANES * LANE_COLUMNS;
constexpr int TURN_STEPS = 8; /* between barriers */

/* The first thread with each role. Roles that shared a warp would take turns, so each starts a new
 * one. There is a storer for every column. */
constexpr int SENDERS = 2 * WIDEST_WARP, STORERS = 3 * WIDEST_WARP; /* after lanes and receivers */
constexpr int THREADS = STORERS + STRIP;

/* Where the roles start in the block. Warps are dealt to four schedulers, so the fourth of five or
 * seven has one to itself. */
constexpr int FIRST_LANE = 3 * WIDEST_WARP;

/* Storers wait until a row is complete across a cache line. */
constexpr int LINE = GRID_ROW_ALIGNMENT / sizeof(double);

/* Receivers fetch the rows of this many turns at once, and that far ahead. */
constexpr int FETCH_TURNS = 2, FETCH_ROWS = FETCH_TURNS * TURN_STEPS;
static_assert(FETCH_ROWS <= LANES, "each row needs a receiver");

/* Rings of the latest steps, and of the column before the strip. Lanes write pairs of cells, and
 * the padding spreads a line over the banks. */
constexpr unsigned KEPT_STEPS = 2 * TURN_STEPS + LINE, KEPT_ROWS = 2 * FETCH_ROWS;
struct alignas(16) rings {
    double computed[KEPT_STEPS][LANE_COLUMNS / 2][LANES + 16 / LANE_COLUMNS][2];
    double received[KEPT_ROWS];
};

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

/* A lane's latest cells, and the cells that were to their left. */
struct front {
    double above[LANE_COLUMNS], diagonal[LANE_COLUMNS];
};

/* While STARTING, some columns have not reached row 0, and keep the cell above it. */
template <bool STARTING>
__device__ static inline void compute_turn(front &own, rings &kept, int first_step, int lane)
{
    auto *computed = &kept.computed[first_step % KEPT_STEPS];
    double received[TURN_STEPS];
#pragma unroll
    for (int step = 0; step < TURN_STEPS; step++)
        received[step] = kept.received[first_step % KEPT_ROWS + step];

    const int first_row = first_step - lane * LANE_COLUMNS;
#pragma unroll
    for (int step = 0; step < TURN_STEPS; step++) {
        const double passed = __shfl_up(own.above[LANE_COLUMNS - 1], 1, LANES);
#pragma unroll
        for (int c = LANE_COLUMNS - 1; c >= 0; c--) {
            const double left = c > 0 ? own.above[c - 1] : lane > 0 ? passed : received[step];
            if (!STARTING || first_row >= c - step)
                own.above[c] = pipeline_cell(left, own.above[c], own.diagonal[c]);
            own.diagonal[c] = left;
            computed[step][c / 2][lane][c % 2] = own.above[c];
        }
    }
}

__device__ static inline double computed_cell(const rings &kept, unsigned column, int row)
{
    const double *cells =
        &kept.computed[0][column % LANE_COLUMNS / 2][column / LANE_COLUMNS][column % 2];
    return cells[(row + column) % KEPT_STEPS * (sizeof *kept.computed / sizeof(double))];
}

/* `ahead` was read one fetch ago, and may have been too early. */
__device__ static inline void receive(rings &kept, mail *inbox, int row, int rows, long long *ahead)
{
    while (*ahead == EMPTY)
        *ahead = inbox[row];
    kept.received[row % KEPT_ROWS] = __longlong_as_double(*ahead);
    inbox[row] = EMPTY;
    if (row + FETCH_ROWS < rows)
        *ahead = inbox[row + FETCH_ROWS];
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

__device__ static inline void store_turn(const rings &kept, double *to, const sweep &job,
                                         int column, int first_row)
{
    if (first_row + TURN_STEPS <= job.rows) {
        double cells[TURN_STEPS];
#pragma unroll
        for (int row = 0; row < TURN_STEPS; row++)
            cells[row] = computed_cell(kept, column, first_row + row);
#pragma unroll
        for (int row = 0; row < TURN_STEPS; row++)
            store_once(to + row * job.stride, cells[row]);
    } else {
#pragma unroll 1
        for (int row = 0; first_row + row < job.rows; row++)
            to[row * job.stride] = computed_cell(kept, column, first_row + row);
    }
}

__global__ static void LAUNCH_BOUNDS(THREADS, 1) sweep_strips(sweep job)
{
    __shared__ rings kept;
    __shared__ int strip;
    const int thread = (int)(threadIdx.x + THREADS - FIRST_LANE) % THREADS;
    if (thread == 0)
        strip = atomicAdd(&next_strip, 1);
    __syncthreads();

    double *first = job.first + (int64_t)strip * STRIP;
    const int columns = job.columns - strip * STRIP; /* from here to the end of the box */
    mail *inbox = job.mailboxes + strip * mailbox_words(job.rows);
    mail *outbox = inbox + mailbox_words(job.rows);
    long long ahead = EMPTY;
    front own = {};
#pragma unroll
    for (int c = 0, column = thread * LANE_COLUMNS; c < LANE_COLUMNS; c++, column++)
        if (thread < LANES && column < columns) {
            own.above[c] = first[column - job.stride];
            own.diagonal[c] = first[column - 1 - job.stride];
        }

    const int index = thread < STORERS ? thread % WIDEST_WARP : thread - STORERS;
    const int lag = (index / LINE + 1) * LINE; /* steps until a storer's line has a row */
    double *stored = first + (-2 * TURN_STEPS - lag) * job.stride + index;

    /* Receivers work for the next turn, and senders and storers on the last. */
    for (int step = -TURN_STEPS; step < job.rows + STRIP + TURN_STEPS; step += TURN_STEPS) {
        const int next = step + TURN_STEPS, last = step - TURN_STEPS;
        if (thread < LANES) {
            if (step >= STRIP)
                compute_turn<false>(own, kept, step, thread);
            else if (step >= 0)
                compute_turn<true>(own, kept, step, thread);
        } else if (thread < SENDERS) {
            if (next % FETCH_ROWS == 0 && index < FETCH_ROWS && next + index < job.rows)
                receive(kept, inbox, next + index, job.rows, &ahead);
        } else if (thread < STORERS) {
            const int row = last + index - (STRIP - 1);
            if (columns > STRIP && index < TURN_STEPS && row >= 0 && row < job.rows)
                post(&outbox[row], computed_cell(kept, STRIP - 1, row));
        } else if (index < columns && last >= lag) {
            store_turn(kept, stored, job, index, last - lag);
        }
        stored += TURN_STEPS * job.stride;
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
