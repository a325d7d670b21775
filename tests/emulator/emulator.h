/* What the parts of the emulator share. */
#pragma once

#include <hip/hip_runtime.h>

#include <string>

/* The GPU that it poses as. */
struct model {
    const char *name;
    int warp;
    int code_version;
    size_t shared_bytes, most_shared_bytes; /* of a block: unasked, and if asked */
};

const model &posed_model();

/* Memory starts out as this, which is far from any sound number or index. */
constexpr int GARBAGE = 0x7f;

/* Keep the cause for hipGetLastError(). */
hipError_t refuse(const std::string &cause);

/* Work returns why it failed, or "". The next wait reports that, and no work is done until then. */
void enqueue(hipStream_t queue, const std::function<std::string()> &work);
hipError_t finish_all_streams();

void note_launch(const void *kernel);

/* Run `body` in every thread of the block at blockIdx. Returns why it failed, or "". */
std::string run_block(const std::function<void()> &body);

/* The numbers below `count`, up or down from one of them. */
struct order {
    uint64_t count, first;
    bool down;
};

order draw_order(uint64_t count);

static inline uint64_t whose_turn(order turns, uint64_t turn)
{
    return (turns.first + (turns.down ? turns.count - turn : turn)) % turns.count;
}

static inline uint64_t volume(dim3 size)
{
    return (uint64_t)size.x * size.y * size.z;
}

static inline dim3 index_in(dim3 size, uint64_t number)
{
    return {(unsigned)(number % size.x), (unsigned)(number / size.x % size.y),
            (unsigned)(number / size.x / size.y)};
}
