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

/* Apart from the loop that computes them, which may not fit the vector lanes. */
static inline void tally_add_terms(struct tally *tally, const double terms[], int32_t count)
{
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

/* Threads share out the rows, and a row goes through the vector lanes in runs. Each thread's copy
 * of the job is one that no store can change. */
#define CELL_LOOPS(name, job_type, dims, step, sums, call)                                         \
    static void name##_##dims(const struct name##_task *task)                                      \
    {                                                                                              \
        const struct box box = task->cells.box;                                                    \
        const int32_t lo = (int32_t)box.lo[0], hi = (int32_t)box.hi[0];                            \
        PRAGMA(omp parallel if (box_cells(box) >= EACH_THREADED_CELLS))                            \
        {                                                                                          \
            const job_type job = task->job;                                                        \
            struct tally mine = {.scale = (sums) ? task->cells.tally->scale : 0};                  \
            double terms[EACH_RUN_CELLS];                                                          \
            PRAGMA(omp for collapse(2) schedule(static) nowait)                                    \
            for (int32_t z = (int32_t)box.lo[2]; z < (int32_t)box.hi[2]; z++)                      \
                for (int32_t y = (int32_t)box.lo[1]; y < (int32_t)box.hi[1]; y++)                  \
                    for (int32_t first = lo + (lo + y + z + (int)task->cells.colour) % (step),     \
                                 end;                                                              \
                         first < hi; first = end) {                                                \
                        end = (sums) && hi - first > EACH_RUN_CELLS ? first + EACH_RUN_CELLS : hi; \
                        INDEPENDENT                                                                \
                        for (int32_t x = first; x < end; x += (step))                              \
                            call(&job, (struct cell){dims, x, y, z});                              \
                        if (sums)                                                                  \
                            tally_add_terms(&mine, terms, end - first);                            \
                    }                                                                              \
            if (sums)                                                                              \
                tally_hand_in(task->cells.tally, &mine);                                           \
        }                                                                                          \
    }

#define CELL_KERNEL(name, job_type, step, sums, call)                                              \
    struct name##_task {                                                                           \
        job_type job;                                                                              \
        struct cell_launch cells;                                                                  \
    };                                                                                             \
    CELL_LOOPS(name, job_type, 2, step, sums, call)                                                \
    CELL_LOOPS(name, job_type, 3, step, sums, call)                                                \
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

/* For all cells of the box, or for those of one colour. */
#define DEFINE_EACH_CELL(name, body, job_type) CELL_KERNEL(name, job_type, 1, false, body)
#define DEFINE_EACH_OF_COLOUR(name, body, job_type) CELL_KERNEL(name, job_type, 2, false, body)

/* The body returns a term for the tally. */
#define DEFINE_CELL_SUM(name, body, job_type)                                                      \
    CELL_KERNEL(name, job_type, 1, true, terms[x - first] = body)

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
