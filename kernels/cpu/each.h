/* What the kernels in kernels/common need from a back end, here for OpenMP.
 *
 * Such a kernel is a function of one item, such as a particle, and of a `job` that holds its
 * arguments. It is written in the common subset of C and HIP, and both back ends compile it. */
#pragma once

#include "device.h"
#include "physics/summary.h"
#include "queue.h"

/* Constant arguments of such a function choose its code at compile time. With the sanitizers'
 * checks in every copy, that would take minutes. */
#ifdef __SANITIZE_ADDRESS__
#define KERNEL_INLINE static inline
#else
#define KERNEL_INLINE static inline __attribute__((always_inline))
#endif
#define UNROLL _Pragma("GCC unroll 4")
#define UNROLL_ALL _Pragma("GCC unroll 8")

/* An item has a core's vector lanes to itself, where on a GPU it is one lane. */
#define EACH_HAS_LANES

#define PRAGMA(text) _Pragma(#text)

/* Fewer are not worth waking the threads for. */
enum { EACH_THREADED_ITEMS = 1024 };

/* Call body(job, item) for the items from 0 up to `count`, in any order. */
#define FOR_EACH(body, job, count, queue)                                                          \
    do {                                                                                           \
        const int32_t each_count = (int32_t)(count);                                               \
        if (queue_defers()) {                                                                      \
            queue_each((item_function *)(body), job, sizeof *(job), each_count, queue);            \
            break;                                                                                 \
        }                                                                                          \
        PRAGMA(omp parallel for schedule(static) if (each_count >= EACH_THREADED_ITEMS))           \
        for (int32_t item = 0; item < each_count; item++)                                          \
            body(job, item);                                                                       \
    } while (0)

/* On a GPU this allows as many registers as leave room for so many blocks on a processor. With 0
 * the compiler chooses, and may save registers by making loads wait for each other. */
#define FOR_EACH_TUNED(blocks, ...) FOR_EACH(__VA_ARGS__)

#pragma omp declare reduction(merge                                                                \
                              : struct summary                                                     \
                              : summary_merge(&omp_out, &omp_in))                                  \
    initializer(omp_priv = summary_empty())

/* Summarize term(job, item, quantity) over the items, for each quantity. Waits for the result. */
#define SUMMARIZE(term, job, items, scales, summaries)                                             \
    device_wait(STREAM_MAIN);                                                                      \
    for (int quantity = 0; quantity < (scales)->count; quantity++) {                               \
        struct summary all = summary_empty();                                                      \
        PRAGMA(omp parallel for reduction(merge : all) if ((items) >= EACH_THREADED_ITEMS))        \
        for (int32_t item = 0; item < (items); item++)                                             \
            summary_add(&all, term(job, item, quantity), (scales)->scale[quantity]);               \
        (summaries)[quantity] = all;                                                               \
    }

/* Define a function name(job, count, stream), which does not wait. It calls
 * body(job, item, sums) for each item, and adds all that those add to the words job->sums. */
#define DEFINE_SUM(name, body, job_type, words)                                                      \
    struct name##_task {                                                                             \
        job_type job;                                                                                \
        int32_t count;                                                                               \
    };                                                                                               \
    static void name##_now(const void *argument)                                                     \
    {                                                                                                \
        const struct name##_task *task = argument;                                                   \
        uint64_t *sums = task->job.sums;                                                             \
        PRAGMA(omp parallel for reduction(+ : sums[:words]) if (task->count >= EACH_THREADED_ITEMS)) \
        for (int32_t item = 0; item < task->count; item++)                                           \
            body(&task->job, item, sums);                                                            \
    }                                                                                                \
    static void name(const job_type *job, int64_t count, enum stream queue)                          \
    {                                                                                                \
        const struct name##_task task = {*job, (int32_t)count};                                      \
        queue_call(name##_now, &task, sizeof task, queue);                                           \
    }

/* The same for a long body, which a GPU runs as in FOR_EACH_TUNED. */
#define DEFINE_SUM_TUNED(blocks, ...) DEFINE_SUM(__VA_ARGS__)

/* Returns the value before. */
KERNEL_INLINE int32_t atomic_increment(int32_t *counter)
{
    return __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
}

KERNEL_INLINE void atomic_add(uint64_t *sum, uint64_t term)
{
    __atomic_fetch_add(sum, term, __ATOMIC_RELAXED);
}

KERNEL_INLINE void atomic_raise_word(uint64_t *highest, uint64_t value)
{
    uint64_t seen = __atomic_load_n(highest, __ATOMIC_RELAXED);
    while (seen < value && !__atomic_compare_exchange_n(highest, &seen, value, true,
                                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
}

/* The same for a word that stays below 2^32. A GPU needs this where all threads raise one word. */
KERNEL_INLINE void atomic_raise_low_half(uint64_t *highest, uint32_t value)
{
    atomic_raise_word(highest, value);
}

/* Returns the value before. */
KERNEL_INLINE uint64_t atomic_lower(uint64_t *lowest, uint64_t value)
{
    uint64_t seen = __atomic_load_n(lowest, __ATOMIC_RELAXED);
    while (seen > value && !__atomic_compare_exchange_n(lowest, &seen, value, true,
                                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    return seen;
}

/* b if a is not a number, which b must be. On x86, fmax() would be a library call. */
KERNEL_INLINE float larger_float(float a, float b)
{
    return a > b ? a : b;
}

KERNEL_INLINE double larger_double(double a, double b)
{
    return a > b ? a : b;
}

/* x, which is at most 1, or else 0 if that is not positive. A GPU has this for nothing. */
#define fraction_float(x) larger_float(x, 0)

/* 1 / x to within a unit in the last place; not finite for 0. */
KERNEL_INLINE float reciprocal_float(float x)
{
    return 1 / x;
}

KERNEL_INLINE double reciprocal_double(double x)
{
    return 1 / x;
}

/* The square root, to within two units. */
KERNEL_INLINE float root_float(float x)
{
    return sqrtf(x);
}

/* Whether a condition holds for this item and for those that run in step with it. It may be false
 * even so: use it only to choose the faster of two ways to one result. */
KERNEL_INLINE bool holds_in_step(bool condition)
{
    return condition;
}

/* Load 16 bytes that should not push anything else out of the cache. */
#define READ_ONCE(at) (*(at))

/* Start such a value on its way from memory, where the hardware would not by itself. */
#define read_soon(at) (void)(at)

/* Whether device_texture_create() has given one. Choose by it between two copies of a loop: a test
 * at each load would stall the others. */
#define IS_TEXTURE(texture) ((void)(texture), false)

/* Item i of an array that has such a texture, and that the kernel does not write to. */
#define READ_BY_TEXTURE(texture, array, i) ((array)[i])
