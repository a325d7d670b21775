/* The threads of a block, as fibers. Each runs until it has to meet others, and each warp as far
 * ahead of the rest as the barriers let it. So a missing barrier gives a wrong result. */
#include "emulator.h"
#include "physics/hash.h"

#include <boost/context/fiber.hpp>
#include <sched.h>

#include <chrono>
#include <vector>

using boost::context::fiber;

dim3 threadIdx;

enum thread_state { READY, POLLING, AT_SHUFFLE, AT_BARRIER, ENDED };

struct thread {
    thread_state state;
    dim3 index;
    int lane;
    fiber *stack; /* from its first turn until it ends */
    source_place place;
    uint64_t given, taken;
    int source; /* the lane to take from */
};

static const std::function<void()> *kernel;
static thread *running;
static fiber scheduler;

/* Never destroyed: that would unwind their stacks, which ASan knows nothing of. */
static auto &spare_stacks = *new std::vector<fiber *>;

order draw_order(uint64_t count)
{
    static uint64_t draws;
    const uint64_t drawn = hash_entry(count, draws++);
    return {count, drawn / 2 % count, drawn % 2 == 1};
}

/* ---- In a thread ---- */

static uint64_t pause(thread_state state)
{
    running->state = state;
    scheduler = std::move(scheduler).resume();
    return running->taken;
}

[[noreturn]] static fiber run_threads(fiber &&caller)
{
    scheduler = std::move(caller);
    for (;;) {
        (*kernel)();
        pause(ENDED);
    }
}

bool emulator_barrier(source_place place, bool vote)
{
    running->place = place;
    running->given = vote;
    return pause(AT_BARRIER);
}

uint64_t emulator_shuffle(source_place place, uint64_t bits, int offset, int width)
{
    const int within = running->lane % width + offset;
    const bool possible = width <= warpSize && warpSize % width == 0;
    running->place = place;
    running->given = bits;
    running->source = !possible ? -1 : running->lane + (within >= 0 && within < width ? offset : 0);
    return pause(AT_SHUFFLE);
}

long long clock64()
{
    pause(POLLING);
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/* ---- In the scheduler ---- */

static void give_turn(thread &one)
{
    constexpr size_t STACK_BYTES = 250000;
    if (spare_stacks.empty())
        spare_stacks.push_back(new fiber(
            std::allocator_arg, boost::context::fixedsize_stack(STACK_BYTES), run_threads));
    if (!one.stack) {
        one.stack = spare_stacks.back();
        spare_stacks.pop_back();
    }
    running = &one;
    threadIdx = one.index;
    *one.stack = std::move(*one.stack).resume();
    if (one.state == ENDED)
        spare_stacks.push_back(one.stack);
}

static bool have_met(const thread &one, const thread &other)
{
    return one.state == other.state && one.place.line == other.place.line &&
           one.place.file == other.place.file;
}

static std::string fault_at(const thread &one, const char *cause)
{
    return one.place.file + (":" + std::to_string(one.place.line)) + ": " + cause;
}

/* AMD shuffles among the lanes that are there. On NVIDIA we name all lanes, so all must come. */
static std::string shuffle(thread lanes[], int count, const thread &first)
{
    for (thread *one = lanes; one < lanes + count; one++) {
        if (warpSize == 32 && one->state != ENDED && !have_met(*one, first))
            return fault_at(first, "a shuffle that not all lanes of the warp reach");
        if (one->state != AT_SHUFFLE)
            continue;
        if (one->source < 0)
            return fault_at(*one, "a shuffle whose width does not divide the warp");
        if (one->source >= count || !have_met(*one, lanes[one->source]))
            return fault_at(*one, "a shuffle from a lane that takes no part");
        one->taken = lanes[one->source].given;
    }
    for (thread *one = lanes; one < lanes + count; one++)
        if (one->state == AT_SHUFFLE)
            one->state = READY;
    return "";
}

static thread *first_in(thread_state state, thread threads[], int count)
{
    for (thread *one = threads; one < threads + count; one++)
        if (one->state == state)
            return one;
    return nullptr;
}

static std::string run_warp(thread lanes[], int count)
{
    for (const order turns = draw_order(count);;) {
        for (int turn = 0; turn < count; turn++)
            if (thread &one = lanes[whose_turn(turns, turn)];
                one.state == READY || one.state == POLLING)
                give_turn(one);
        const thread *first = first_in(AT_SHUFFLE, lanes, count);
        if (!first || first_in(POLLING, lanes, count))
            return "";
        if (std::string fault = shuffle(lanes, count, *first); !fault.empty())
            return fault;
    }
}

static std::string open_barrier(std::vector<thread> &threads, const thread &first)
{
    uint64_t votes = 0;
    for (const thread &one : threads) {
        if (!have_met(one, first))
            return fault_at(first, "a barrier that not all threads of the block reach");
        votes |= one.given;
    }
    for (thread &one : threads) {
        one.taken = votes;
        one.state = READY;
    }
    return "";
}

std::string run_block(const std::function<void()> &body)
{
    kernel = &body;
    const int count = (int)volume(blockDim), warps = (count - 1) / warpSize + 1;
    std::vector<thread> threads(count);
    for (int number = 0; number < count; number++) {
        threads[number].index = index_in(blockDim, number);
        threads[number].lane = number % warpSize;
    }
    for (;;) {
        const order turns = draw_order(warps);
        for (int turn = 0; turn < warps; turn++) {
            const int first = (int)whose_turn(turns, turn) * warpSize;
            if (std::string fault = run_warp(&threads[first], min(count - first, warpSize));
                !fault.empty())
                return fault;
        }
        const thread *waiting = first_in(AT_BARRIER, threads.data(), count);
        if (first_in(POLLING, threads.data(), count))
            sched_yield();
        else if (!waiting)
            return "";
        else if (std::string fault = open_barrier(threads, *waiting); !fault.empty())
            return fault;
    }
}
