/* The HIP in tests/emulator does what a GPU does, and refuses what a GPU refuses. */
#include <hip/hip_runtime.h>

#include <setjmp.h>
#include <stdarg.h>
extern "C" {
#include <cmocka.h>
}

static hipStream_t queue;
static int found[1024];

/* The error of a launch, or of waiting for it. */
static const char *outcome(void (*kernel)(), dim3 blocks, dim3 threads, size_t shared_bytes = 0)
{
    hipLaunchKernelGGL(kernel, blocks, threads, shared_bytes, queue);
    (void)hipStreamSynchronize(queue);
    return hipGetErrorString(hipGetLastError());
}

#define assert_says(text, part) assert_non_null(strstr(text, part))

__global__ static void count_threads()
{
    atomicAdd(&found[(blockIdx.y * gridDim.x + blockIdx.x) * blockDim.y + threadIdx.y], 1);
}

static void every_thread_runs_once(void **)
{
    memset(found, 0, sizeof found);
    assert_says(outcome(count_threads, dim3(3, 5), dim3(37, 7)), "no error");
    for (int at = 0; at < 1024; at++)
        assert_int_equal(found[at], at < 3 * 5 * 7 ? 37 : 0);
}

__global__ static void shuffle_threads()
{
    const int thread = (int)threadIdx.x;
    found[thread] = __shfl_down(thread, 3);
    found[128 + thread] = __shfl_up(thread, 1, 32);
}

static void shuffles_stay_within_their_width(void **)
{
    assert_says(outcome(shuffle_threads, 1, 128), "no error");
    for (int thread = 0; thread < 128; thread++) {
        assert_int_equal(found[thread], thread % warpSize < warpSize - 3 ? thread + 3 : thread);
        assert_int_equal(found[128 + thread], thread % 32 > 0 ? thread - 1 : thread);
    }
}

template <bool BARRIER>
__global__ static void reverse_threads()
{
    HIP_DYNAMIC_SHARED(int, shared)
    shared[threadIdx.x] = (int)threadIdx.x;
    if (BARRIER)
        __syncthreads();
    found[0] += shared[255 - threadIdx.x] != 255 - (int)threadIdx.x;
}

static void a_missing_barrier_shows(void **)
{
    found[0] = 0;
    assert_says(outcome(reverse_threads<true>, 2, 256, 1024), "no error");
    assert_int_equal(found[0], 0);
    assert_says(outcome(reverse_threads<false>, 2, 256, 1024), "no error");
    assert_int_equal(found[0], 256);
}

__global__ static void leave_before_barrier()
{
    if (threadIdx.x < 99)
        __syncthreads();
}

__global__ static void part_before_barrier()
{
    if (threadIdx.x < 64)
        __syncthreads();
    if (threadIdx.x >= 64)
        __syncthreads();
}

template <int WIDTH>
__global__ static void shuffle_in_32_lanes()
{
    if (threadIdx.x < 32)
        found[0] = __shfl_down(1, 1, WIDTH);
    __syncthreads();
}

__global__ static void shuffle_in_16_lanes()
{
    if (threadIdx.x < 16)
        found[0] = __shfl_down(1, 1, 16);
    __syncthreads();
}

static void threads_that_fail_to_meet_are_refused(void **)
{
    const bool wide = warpSize == 64;
    assert_says(outcome(leave_before_barrier, 1, 100), "a barrier that not all");
    assert_says(outcome(part_before_barrier, 1, 128), "a barrier that not all");
    assert_says(outcome(shuffle_in_32_lanes<32>, 1, 64), "no error");
    assert_says(outcome(shuffle_in_32_lanes<64>, 1, 64), wide ? "takes no part" : "width");
    assert_says(outcome(shuffle_in_16_lanes, 1, 64), wide ? "no error" : "not all lanes");
}

static void launches_past_the_limits_are_refused(void **)
{
    const auto kernel = reverse_threads<true>;
    const size_t unasked = warpSize == 64 ? 65536 : 49152;
    assert_says(outcome(count_threads, 1, 1024), "no error");
    assert_says(outcome(count_threads, 1, dim3(205, 5)), "too many threads");
    assert_says(outcome(count_threads, 0, 1), "no threads");
    assert_says(outcome(count_threads, dim3(1, 65536), 1), "too many blocks");
    assert_says(outcome(kernel, 1, 256, unasked), "no error");
    assert_says(outcome(kernel, 1, 256, unasked + 1), "too much shared memory");
    (void)hipFuncSetAttribute((void *)kernel, hipFuncAttributeMaxDynamicSharedMemorySize, 70000);
    assert_says(outcome(kernel, 1, 256, 70000), warpSize == 64 ? "too much shared" : "no error");
}

int main()
{
    (void)hipStreamCreateWithPriority(&queue, hipStreamNonBlocking, 0);
    const CMUnitTest tests[] = {
        cmocka_unit_test(every_thread_runs_once),
        cmocka_unit_test(shuffles_stay_within_their_width),
        cmocka_unit_test(a_missing_barrier_shows),
        cmocka_unit_test(threads_that_fail_to_meet_are_refused),
        cmocka_unit_test(launches_past_the_limits_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
