/* Launches: what a GPU refuses, and one block after another. */
#include "emulator.h"

#include <map>
#include <vector>

dim3 blockIdx, blockDim, gridDim;
void *emulator_dynamic_shared;

static std::map<const void *, size_t> asked_shared_bytes;

hipError_t hipFuncGetAttributes(hipFuncAttributes *attributes, const void *)
{
    *attributes = {posed_model().code_version};
    return hipSuccess;
}

hipError_t hipFuncSetAttribute(const void *kernel, hipFuncAttribute, int value)
{
    if ((size_t)value > posed_model().most_shared_bytes)
        return refuse("more shared memory than a block can have");
    asked_shared_bytes[kernel] = value;
    return hipSuccess;
}

static const char *obstacle(const void *kernel, dim3 blocks, dim3 threads, size_t shared_bytes)
{
    const bool amd = warpSize == 64;
    if (volume(blocks) == 0 || volume(threads) == 0)
        return "no threads";
    if (volume(threads) > 1024 || (!amd && threads.z > 64))
        return "too many threads in a block";
    if (blocks.x > (amd ? UINT32_MAX / threads.x : INT32_MAX) || max(blocks.y, blocks.z) > 65535)
        return "too many blocks";
    const auto asked = asked_shared_bytes.find(kernel);
    if (shared_bytes >
        (asked == asked_shared_bytes.end() ? posed_model().shared_bytes : asked->second))
        return "too much shared memory";
    return nullptr;
}

void emulator_launch(const void *kernel, dim3 blocks, dim3 threads, size_t shared_bytes,
                     hipStream_t queue, const std::function<void()> &body)
{
    if (const char *cause = obstacle(kernel, blocks, threads, shared_bytes)) {
        refuse(cause);
        return;
    }
    note_launch(kernel);
    enqueue(queue, [=] {
        gridDim = blocks;
        blockDim = threads;
        const order turns = draw_order(volume(blocks));
        std::string fault;
        for (uint64_t turn = 0; turn < turns.count && fault.empty(); turn++) {
            std::vector<char> shared(shared_bytes, GARBAGE);
            emulator_dynamic_shared = shared.data();
            blockIdx = index_in(blocks, whose_turn(turns, turn));
            fault = run_block(body);
        }
        return fault;
    });
}
