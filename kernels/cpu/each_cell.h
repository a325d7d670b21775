/* Kernels in kernels/common with one thread per cell of a grid, here for OpenMP.
 *
 * Each macro defines a function name(job, cells), which takes a struct cell_launch and does not
 * wait. It calls body(job, cell) in any order, unless the gate is closed. */
#pragma once

#include "cell_launch.h"
#include "each.h"

enum { EACH_THREADED_CELLS = 8192, EACH_RUN_CELLS = 512 };

/* No turn of the next loop reads what another writes. */
#ifdef __clang__
#define INDEPENDENT
#else
#define INDEPENDENT PRAGMA(GCC ivdep)
#endif

/* One thread's. */
struct row_sum {
    struct tally tally;
    double terms[EACH_RUN_CELLS];
};

/* Apart from the loop that computes them, which may not fit the vector lanes. */
static inline void tally_add_terms(struct row_sum *sum, int32_t count)
{
    struct tally *tally = &sum->tally;
    const double *terms = sum->terms;
    int64_t largest = (int64_t)tally->largest;
    uint64_t limbs[TALLY_LIMBS] = {0};
    for (int32_t index = 0; index < count; index++) {
        largest = max64(largest, (int64_t)hash_double_bits(fabs(terms[index])));
        double rest = terms[index] * tally->scale;
        PRAGMA(GCC unroll 5)
        for (int limb = TALLY_LIMBS - 1; limb >= 0; limb--)
            limbs[limb] += tally_take_limb(&rest, limb);
    }
    tally->largest = (uint64_t)largest;
    for (int limb = 0; limb < TALLY_LIMBS; limb++)
        tally->limb[limb] += limbs[limb];
}

static inline void tally_hand_in(struct tally *all, const struct tally *mine)
{
    atomic_raise_word(&all->largest, mine->largest);
    for (int limb = 0; limb < TALLY_LIMBS; limb++)
        atomic_add(&all->limb[limb], mine->limb[limb]);
}

/* Threads share out the rows. Each thread's copy of the job is one that no store can change. */
#define CELL_ROWS(name, job_type, dims)                                                            \
    static void name##_##dims(const struct name##_task *task)                                      \
    {                                                                                              \
        const struct cell_launch cells = task->cells;                                              \
        PRAGMA(omp parallel if (box_cells(cells.box) >= EACH_THREADED_CELLS))                      \
        {                                                                                          \
            const job_type job = task->job;                                                        \
            struct row_sum mine = {.tally.scale = cells.tally ? cells.tally->scale : 0};           \
            PRAGMA(omp for collapse(2) schedule(static) nowait)                                    \
            for (int32_t z = (int32_t)cells.box.lo[2]; z < (int32_t)cells.box.hi[2]; z++)          \
                for (int32_t y = (int32_t)cells.box.lo[1]; y < (int32_t)cells.box.hi[1]; y++)      \
                    name##_row(&job, cell_at(dims, (int32_t)cells.box.lo[0], y, z),                \
                               (int32_t)cells.box.hi[0], cells.colour, &mine);                     \
            if (cells.tally)                                                                       \
                tally_hand_in(cells.tally, &mine.tally);                                           \
        }                                                                                          \
    }

/* What follows `job_type` is the code for a row of cells, from `cell` up to `end`. */
#define CELL_KERNEL(name, job_type, ...)                                                           \
    struct name##_task {                                                                           \
        job_type job;                                                                              \
        struct cell_launch cells;                                                                  \
    };                                                                                             \
    KERNEL_INLINE void name##_row(const job_type *job, struct cell cell, int32_t end, int colour,  \
                                  struct row_sum *sum)                                             \
    {                                                                                              \
        (void)colour, (void)sum;                                                                   \
        __VA_ARGS__                                                                                \
    }                                                                                              \
    CELL_ROWS(name, job_type, 2)                                                                   \
    CELL_ROWS(name, job_type, 3)                                                                   \
    static void name##_now(const void *argument)                                                   \
    {                                                                                              \
        const struct name##_task *task = argument;                                                 \
        if (!gate_is_closed(task->cells.gate))                                                     \
            (task->cells.dims == 2 ? name##_2 : name##_3)(task);                                   \
    }                                                                                              \
    static void name(const job_type *job, struct cell_launch cells)                                \
    {                                                                                              \
        const struct name##_task task = {*job, cells};                                             \
        queue_call(name##_now, &task, sizeof task, cells.stream);                                  \
    }

#define FOR_LANES(cell, end, step) INDEPENDENT for (; (cell).x < (end); (cell).x += (step))

/* For all cells of the box, or for those of one colour. */
#define DEFINE_EACH_CELL(name, body, job_type)                                                     \
    CELL_KERNEL(name, job_type, FOR_LANES(cell, end, 1) body(job, cell);)
#define DEFINE_EACH_OF_COLOUR(name, body, job_type)                                                \
    CELL_KERNEL(name, job_type, cell.x += (cell.x + cell.y + cell.z + colour) & 1;                 \
                FOR_LANES(cell, end, 2) body(job, cell);)

/* The body returns a term for the tally. */
#define DEFINE_CELL_SUM(name, body, job_type)                                                      \
    CELL_KERNEL(                                                                                   \
        name, job_type, while (cell.x < end) {                                                     \
            const int32_t first = cell.x, last = (int32_t)min64(first + EACH_RUN_CELLS, end);      \
            FOR_LANES(cell, last, 1) sum->terms[cell.x - first] = body(job, cell);                 \
            tally_add_terms(sum, last - first);                                                    \
        })

/* The same for a body that fits the lanes only where cells are alike. find_run(job, cell, most,
 * &run) says how many are, from this one on. Those come with `in_run` set, and with that `run`. */
#define DEFINE_CELL_SUM_IN_RUNS(name, body, job_type, find_run)                                    \
    CELL_KERNEL(                                                                                   \
        name, job_type, while (cell.x < end) {                                                     \
            const int32_t first = cell.x, last = (int32_t)min64(first + EACH_RUN_CELLS, end);      \
            while (cell.x < last) {                                                                \
                const int32_t after = cell.x + find_run(job, cell, last - cell.x, &cell.run);      \
                cell.in_run = true;                                                                \
                FOR_LANES(cell, after, 1) sum->terms[cell.x - first] = body(job, cell);            \
                cell.in_run = false;                                                               \
                if (cell.x < last) {                                                               \
                    sum->terms[cell.x - first] = body(job, cell);                                  \
                    cell.x++;                                                                      \
                }                                                                                  \
            }                                                                                      \
            tally_add_terms(sum, last - first);                                                    \
        })

/* For work so small that launches would take longer than it does. This has all threads of
 * one block call body(job). They share out items with FOR_BLOCK_ITEMS, and meet at block_barrier().
 */
#define DEFINE_IN_ONE_BLOCK(name, body, job_type)                                                  \
    static void name##_now(const void *job)                                                        \
    {                                                                                              \
        body(job);                                                                                 \
    }                                                                                              \
    static void name(const job_type *job)                                                          \
    {                                                                                              \
        queue_call(name##_now, job, sizeof *job, STREAM_MAIN);                                     \
    }

#define FOR_BLOCK_ITEMS(item, count) for (int32_t item = 0; item < (count); item++)

KERNEL_INLINE void block_barrier(void)
{
}
