/* Messages on the GPU: a block for each packet, and one for a reduction. */
#include "early_launch.h"
#include "physics/packet.h"

constexpr int THREADS = 256, PER_THREAD = PACKET_VALUES / THREADS;
constexpr int GROUP = 32; /* lanes that add by shuffle: a warp, or half a wavefront */
static_assert(REDUCTION_MAX_LINKS * REDUCTION_MAX_WORDS <= THREADS, "a thread for each word");

/* ---- The order of memory between two GPUs ---- */

/* This thread's writes reach every device before any that follow. */
__device__ static inline void release_writes()
{
#ifdef __CUDA_ARCH__
    asm volatile("fence.acq_rel.sys;" ::: "memory");
#else
    __threadfence_system();
#endif
}

/* Later reads see what its writer had released. */
__device__ static inline uint64_t acquire(const uint64_t *word)
{
#ifdef __CUDA_ARCH__
    uint64_t value;
    asm volatile("ld.acquire.sys.u64 %0, [%1];" : "=l"(value) : "l"(word) : "memory");
    return value;
#else
    return __atomic_load_n(word, __ATOMIC_ACQUIRE);
#endif
}

/* ---- Waiting ---- */

/* Returns whether `arrived` came true. Time that the kernel spends suspended does not count. */
template <typename test, typename link_end>
__device__ static inline bool wait_until(test arrived, const message_guard &guard,
                                         const link_end &link, double hertz)
{
    constexpr unsigned POLLS_PER_LOOK = 256; /* at the fault, which is in host memory */
    double waited = 0;
    long long before = clock64();
    for (unsigned polls = 1; !arrived(); polls++) {
        if (link.polled && polls % POLLS_PER_LOOK != 0)
            continue;
        const long long now = clock64();
        waited += fmin(fmax((double)(now - before) / hertz, 0.0), 1.0);
        before = now;
        if (!link.polled || (guard.patience > 0 && waited > guard.patience))
            message_fail(&guard, link.polled ? MESSAGE_MISSING : MESSAGE_STALE, link.neighbour);
        const uint64_t fault = *(volatile uint64_t *)guard.fault;
        if (fault == MESSAGE_CALLED_OFF)
            message_fail(&guard, MESSAGE_MISSING, link.neighbour);
        if (fault != 0)
            return false;
    }
    return true;
}

__device__ static inline bool wait_for_stamp(const messages &all, const packet &one, double hertz)
{
    const auto stamped = [&] { return acquire(&one.header->stamp) == packet_stamp(one.sequence); };
    return wait_until(stamped, all.guard, one, hertz);
}

__device__ static inline void hold_back(const message_guard &guard, double hertz)
{
    const long long cycles = (long long)(guard.delay * hertz);
    for (const long long began = clock64(); cycles > 0 && clock64() - began < cycles;) {
    }
}

/* ---- Packets ---- */

/* For all threads. Two calls need a barrier between them. */
__device__ static inline uint64_t block_sum(uint64_t mine)
{
    __shared__ uint64_t of_group[THREADS / GROUP];
    for (int distance = GROUP / 2; distance > 0; distance /= 2)
        mine += __shfl_down((unsigned long long)mine, distance, GROUP);
    if (threadIdx.x % GROUP == 0)
        of_group[threadIdx.x / GROUP] = mine;
    __syncthreads();
    uint64_t sum = 0;
    for (int group = 0; group < THREADS / GROUP; group++)
        sum += of_group[group];
    return sum;
}

/* Each of a thread's values. Loads take the last value again in place of any beyond it, so that no
 * branch keeps them from starting together. */
#define FOR_MY_LOADS(k, at, one)                                                                   \
    _Pragma("unroll") for (int k = 0, at;                                                          \
                           at = min((int)threadIdx.x + k * THREADS, (one).count - 1),              \
                           k < PER_THREAD;                                                         \
                           k++)
#define FOR_MY_VALUES(k, at, one)                                                                  \
    _Pragma("unroll") for (int k = 0, at = (int)threadIdx.x; k < PER_THREAD;                       \
                           k++, at += THREADS) if (at < (one).count)

__device__ static inline uint64_t read_halt(const gate &gate)
{
    return gate.halt ? *gate.halt : GATE_NO_HALT;
}

template <int BYTES>
__device__ static inline void copy_within(const messages &all, const packet &one)
{
    const copying *copy = &all.copy;
    const uint64_t halt = read_halt(all.gate);
    listed source[PER_THREAD], target[PER_THREAD];
    packet_value value[PER_THREAD];
    FOR_MY_LOADS(k, at, one)
    source[k] = source_of(copy, &one, at), target[k] = target_of(copy, &one, at);
    FOR_MY_LOADS(k, at, one)
    value[k] = entry_load(copy, &one, at, source[k], BYTES);
    if (gate_closes_at(all.gate, halt))
        return;
    FOR_MY_VALUES(k, at, one)
    entry_store(copy, &one, at, target[k], value[k], BYTES);
}

template <int BYTES>
__device__ static inline void put(const messages &all, packet one)
{
    if (!one.header)
        return copy_within<BYTES>(all, one);
    const copying *copy = &all.copy;
    const uint64_t halt = read_halt(all.gate);
    packet_value value[PER_THREAD];
    if (one.count > 0) {
        listed source[PER_THREAD];
        FOR_MY_LOADS(k, at, one)
        source[k] = source_of(copy, &one, at);
        FOR_MY_LOADS(k, at, one)
        value[k] = entry_load(copy, &one, at, source[k], BYTES);
    }
    if (gate_closes_at(all.gate, halt))
        packet_cancel(&one);
    if (one.count < 0)
        return;

    uint64_t terms = 0;
    FOR_MY_VALUES(k, at, one)
    {
        value_store(packet_place(&one, at, BYTES), value[k], BYTES);
        terms += checksum_term(value[k], at, BYTES);
    }
    terms = block_sum(terms);
    if (threadIdx.x == 0) {
        one.header->length = one.length;
        one.header->checksum = checksum_of(terms, one.sequence);
    }
    if (one.polled && (int)threadIdx.x < max(one.count, 1))
        release_writes();
    __syncthreads();
    if (threadIdx.x == 0)
        *(volatile uint64_t *)&one.header->stamp = packet_stamp(one.sequence);
}

template <int BYTES>
__device__ static inline void get(const messages &all, packet one, double hertz)
{
    const copying *copy = &all.copy;
    const uint64_t halt = read_halt(all.gate);
    listed target[PER_THREAD];
    if (one.count > 0)
        FOR_MY_LOADS(k, at, one) target[k] = target_of(copy, &one, at);
    if (gate_closes_at(all.gate, halt))
        packet_cancel(&one);
    if (one.count < 0 || __syncthreads_or(threadIdx.x == 0 && !wait_for_stamp(all, one, hertz)))
        return;

    const uint64_t length = one.header->length, checksum = one.header->checksum;
    packet_value value[PER_THREAD];
    uint64_t terms = 0;
    if (one.count > 0)
        FOR_MY_LOADS(k, at, one) value[k] = value_load(packet_place(&one, at, BYTES), BYTES);
    FOR_MY_VALUES(k, at, one)
    terms += checksum_term(value[k], at, BYTES);
    if (checksum_of(block_sum(terms), one.sequence) != checksum || length != one.length) {
        message_fail(&all.guard, MESSAGE_TORN, one.neighbour);
        return;
    }
    FOR_MY_VALUES(k, at, one)
    entry_store(copy, &one, at, target[k], value[k], BYTES);
}

/* A block finds its first packet while the kernel before still runs. */
template <direction WAY>
__device__ static inline void move_packets(const messages &all, int blocks, double hertz)
{
    for (int number = (int)blockIdx.x; number < all.first_packet[WAY][all.links];
         number += blocks) {
        const packet one = packet_of(&all, WAY, number);
        await_earlier_kernels();
        if (one.column.bytes == 4)
            WAY == SENT ? put<4>(all, one) : get<4>(all, one, hertz);
        else if (one.column.bytes == 8)
            WAY == SENT ? put<8>(all, one) : get<8>(all, one, hertz);
        else
            WAY == SENT ? put<16>(all, one) : get<16>(all, one, hertz);
    }
    await_earlier_kernels();
}

/* ---- Reductions ---- */

__device__ static inline void reduce(const reduction_round &round, int halves, double hertz)
{
    __shared__ uint64_t theirs[REDUCTION_MAX_WORDS][REDUCTION_MAX_LINKS];
    const reduction *what = &round.reduction;
    const int link = (int)threadIdx.x / REDUCTION_MAX_WORDS;
    const int word = (int)threadIdx.x % REDUCTION_MAX_WORDS, place = 2 * word;
    const bool takes_part = link < round.links && word < reduction_words(what);
    const boxes ends = round.boxes[min(link, (int)REDUCTION_MAX_LINKS - 1)];
    await_earlier_kernels();
    if (takes_part && halves & MESSAGES_PUT) {
        volatile uint64_t *out = (uint64_t *)ends.out + place;
        const uint64_t mine = what->words[word];
        out[0] = tagged_half((uint32_t)mine, place, ends.sequence);
        out[1] = tagged_half((uint32_t)(mine >> 32), place + 1, ends.sequence);
    }
    if (!(halves & MESSAGES_GET))
        return;

    if (takes_part) {
        const volatile uint64_t *in = (uint64_t *)ends.in + place;
        uint64_t low, high;
        const auto sound = [&] {
            low = in[0], high = in[1];
            return half_is_sound(low, place, ends.sequence) &&
                   half_is_sound(high, place + 1, ends.sequence);
        };
        hold_back(round.guard, hertz);
        wait_until(sound, round.guard, ends, hertz);
        theirs[word][link] = high << 32 | (uint32_t)low;
    }
    __syncthreads();
    if (takes_part && link == 0)
        what->words[word] = reduction_merge(&round, word, theirs[word]);
    for (int reported = (int)threadIdx.x; reported < what->reported; reported += THREADS)
        reduction_report(what, reported);
}

/* ---- Kernels ---- */

/* In a swap, a block waits only once it has put all its packets. So all blocks must run at once. */
__global__ static void LAUNCH_BOUNDS(THREADS, 4)
    move_messages(const messages all, const reduction_round riding, int blocks, int halves,
                  double hertz)
{
    if ((int)blockIdx.x == blocks)
        return reduce(riding, halves, hertz);
    if (halves & MESSAGES_PUT)
        move_packets<SENT>(all, blocks, hertz);
    if (halves == MESSAGES_SWAP)
        hold_back(all.guard, hertz);
    if (halves & MESSAGES_GET)
        move_packets<RECEIVED>(all, blocks, hertz);
}

/* Waits for the last packet of each link in one block, which leaves the GPU to the interior. */
__global__ static void await_messages(const messages all, double hertz)
{
    await_earlier_kernels();
    const int link = (int)threadIdx.x;
    const int32_t *first = all.first_packet[RECEIVED];
    const bool cancelled = gate_is_closed(all.gate);
    if (!all.boxes[link].polled)
        return;
    hold_back(all.guard, hertz);
    wait_for_stamp(all, packet_of(&all, RECEIVED, cancelled ? first[link] : first[link + 1] - 1),
                   hertz);
}

__global__ static void __launch_bounds__(THREADS)
    reduce_words(const reduction_round round, int halves, double hertz)
{
    reduce(round, halves, hertz);
}

/* The same for copies alone. With fewer registers, more loads are under way. */
__global__ static void LAUNCH_BOUNDS(THREADS, 6) copy_packets(const messages all)
{
    const packet one = packet_of(&all, SENT, (int)blockIdx.x);
    await_earlier_kernels();
    if (one.column.bytes == 4)
        copy_within<4>(all, one);
    else if (one.column.bytes == 8)
        copy_within<8>(all, one);
    else
        copy_within<16>(all, one);
}

void messages_move(const messages *all, int halves, const reduction_round *riding, stream queue)
{
    static const int64_t resident = resident_blocks(move_messages, THREADS);
    if (riding && resident == 1) {
        messages_reduce(riding, halves, queue);
        riding = nullptr;
    }
    bool polls = false, only_copies = !riding;
    for (int link = 0; link < all->links; link++) {
        polls = polls || all->boxes[link].polled;
        only_copies = only_copies && !all->boxes[link].out;
    }
    if (polls && halves == MESSAGES_GET)
        launch_early<await_messages>(1, (unsigned)all->links, queue, *all, gpu.hertz);

    const int riders = riding ? 1 : 0;
    int64_t blocks = max64(halves & MESSAGES_PUT ? all->first_packet[SENT][all->links] : 0,
                           halves & MESSAGES_GET ? all->first_packet[RECEIVED][all->links] : 0);
    if (polls && halves == MESSAGES_SWAP)
        blocks = min64(blocks, resident - riders);
    if (only_copies && blocks > 0)
        launch_early<copy_packets>((unsigned)blocks, THREADS, queue, *all);
    else if (blocks + riders > 0)
        launch_early<move_messages>((unsigned)(blocks + riders), THREADS, queue, *all,
                                    riding ? *riding : reduction_round{}, (int)blocks, halves,
                                    gpu.hertz);
}

void messages_reduce(const reduction_round *round, int halves, stream queue)
{
    launch_early<reduce_words>(1, THREADS, queue, *round, halves, gpu.hertz);
}
