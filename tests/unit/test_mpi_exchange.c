/* Messages of any size between any ranks arrive whole, by MPI and by the relay. The linker puts the
 * __wrap_ functions in the way, to make up nodes and a driver that refuses. */
#include "on_device.h"

#include "parallel/mpi_exchange.h"
#include "parallel/relay.h"

#include <mpi.h>
#include <signal.h>
#include <sys/resource.h>

enum { MOST_RANKS = 8, LONG_BYTES = 1 << 20, MORE_THAN_AN_OUTBOX = 12 << 20 };

static enum mpi_path automatic;
static int ranks_per_node = MOST_RANKS;
static bool refuses_to_pin;

bool __real_device_pin(void *memory, int64_t bytes);

bool __wrap_device_pin(void *memory, int64_t bytes)
{
    return !refuses_to_pin && __real_device_pin(memory, bytes);
}

int __wrap_MPI_Comm_split_type(MPI_Comm all, int type, int key, MPI_Info info, MPI_Comm *node)
{
    (void)type;
    (void)info;
    return MPI_Comm_split(all, ranks_self() / ranks_per_node, key, node);
}

/* Counts the messages that MPI takes from the device, by whether they leave the made-up node. */
static struct buffer watched;
static int direct_sends[2], sends_between_nodes;

int MPI_Isend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm all,
              MPI_Request *request)
{
    const bool leaves = to / ranks_per_node != ranks_self() / ranks_per_node;
    direct_sends[leaves] += (uintptr_t)data - (uintptr_t)watched.data < (uintptr_t)watched.bytes;
    sends_between_nodes += leaves;
    return PMPI_Isend(data, count, type, to, tag, all, request);
}

/* Nothing, a short message, one of a few parts, or one that is longer than an outbox. */
static int64_t draw_words(void)
{
    static const int64_t most[] = {0,       0,       3,       1 << 12,
                                   1 << 16, 1 << 16, 1 << 19, MORE_THAN_AN_OUTBOX / 8};
    const int64_t limit = most[draw(0, LENGTH(most) - 1)];
    return draw(limit / 3, limit);
}

static uint64_t word_of(int trial, int from, int to, int64_t index)
{
    return (uint64_t)trial << 48 | (uint64_t)from << 40 | (uint64_t)to << 32 | (uint64_t)index;
}

/* Each rank lists its peers from the next one on. In trial 2, each fills its outbox for that one:
 * ranks that received in the order of their lists would wait in a circle. */
static void check_exchange(struct mpi_exchange *exchange, int trial)
{
    const int self = ranks_self(), ranks = ranks_count();
    int64_t words[MOST_RANKS][MOST_RANKS], sent = 0, received = 0;
    for (int from = 0; from < ranks; from++)
        for (int to = 0; to < ranks; to++)
            words[from][to] = trial != 2                 ? draw_words()
                              : to == (from + 1) % ranks ? MORE_THAN_AN_OUTBOX / 8
                                                         : LONG_BYTES / 8;
    struct mpi_peer peers[MOST_RANKS];
    for (int peer = 0; peer < ranks; peer++) {
        const int rank = (self + 1 + peer) % ranks;
        peers[peer] = (struct mpi_peer){rank, 8 * words[self][rank], 8 * words[rank][self]};
        sent += words[self][rank];
        received += words[rank][self];
    }

    uint64_t *host = memory_alloc(max64(sent, received + 1), sizeof *host), *word = host;
    for (int peer = 0; peer < ranks; peer++)
        for (int64_t index = 0; index < peers[peer].send_bytes / 8; index++)
            *word++ = word_of(trial, self, peers[peer].rank, index);
    struct buffer send = watched = buffer_upload(host, 8 * sent);
    struct buffer receive = buffer_create(MEMORY_DEVICE, 8 * (received + 1));
    mpi_exchange_set_peers(exchange, peers, ranks);
    mpi_exchange_begin(exchange, send.data, receive.data, STREAM_MAIN);
    mpi_exchange_end(exchange);
    buffer_download(word = host, &receive);

    int64_t wrong = 0;
    for (int peer = 0; peer < ranks; peer++)
        for (int64_t index = 0; index < peers[peer].receive_bytes / 8; index++)
            wrong += *word++ != word_of(trial, peers[peer].rank, self, index);
    assert_int_equal(wrong, 0);
    assert_int_equal(*word, 0);
    buffer_destroy(&send);
    buffer_destroy(&receive);
    free(host);
}

static void check_exchanges(enum mpi_path path, int trials)
{
    struct mpi_exchange *exchange = mpi_exchange_create(path);
    for (int trial = 1; trial <= trials; trial++)
        check_exchange(exchange, trial);
    mpi_exchange_destroy(exchange);
}

static void messages_arrive_without_the_relay(void **state)
{
    (void)state;
    assert_false(relay_takes(ranks_self(), LONG_BYTES));
    check_exchanges(MPI_PATH_STAGED, 4);
    check_exchanges(automatic, 1);
}

static void messages_arrive_with_the_relay_on_one_node_and_on_several(void **state)
{
    (void)state;
    const int node_sizes[] = {2, MOST_RANKS};
    for (int size = 0; size < LENGTH(node_sizes); size++) {
        ranks_per_node = node_sizes[size];
        relay_open();
        for (int rank = 0; rank < ranks_count(); rank++) {
            assert_int_equal(relay_takes(rank, LONG_BYTES),
                             rank / ranks_per_node == ranks_self() / ranks_per_node);
            assert_false(relay_takes(rank, 8));
        }
        check_exchanges(MPI_PATH_STAGED, 12);
        relay_close();
    }
}

static void only_messages_within_a_node_can_be_staged(void **state)
{
    (void)state;
    if (automatic != MPI_PATH_DIRECT)
        return; /* this MPI takes no device memory */
    ranks_per_node = 2;
    for (int rank = 0; rank < ranks_count(); rank++)
        placement.bindings[rank].node = rank / ranks_per_node * ranks_per_node;
    direct_sends[false] = direct_sends[true] = sends_between_nodes = 0;
    check_exchanges(MPI_PATH_STAGED_WITHIN_NODE, 4);
    relay_open();
    check_exchanges(MPI_PATH_STAGED_WITHIN_NODE, 4);
    relay_close();
    assert_int_equal(direct_sends[false], 0);
    assert_int_equal(direct_sends[true], sends_between_nodes);
    assert_int_equal(sends_between_nodes > 0, ranks_count() > ranks_per_node);
    ranks_per_node = MOST_RANKS;
}

static void one_rank_that_cannot_pin_closes_the_relay_for_all(void **state)
{
    (void)state;
    refuses_to_pin = ranks_self() == ranks_count() - 1;
    relay_open();
    refuses_to_pin = false;
    assert_false(relay_is_open());
    check_exchanges(MPI_PATH_STAGED, 1);
}

static void one_rank_without_room_closes_the_relay_for_all(void **state)
{
    (void)state;
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    if (ranks_self() == ranks_count() - 1)
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){LONG_BYTES, usual.rlim_max}), 0);
    relay_open();
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_false(relay_is_open());
    check_exchanges(MPI_PATH_STAGED, 1);
}

int main(void)
{
    device_tests_begin();
    struct settings settings;
    struct input *input = job_input(&settings, (const char *[]){NULL});
    automatic = mpi_path_choose(input, &placement);
    input_destroy(input);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_arrive_without_the_relay),
        cmocka_unit_test(messages_arrive_with_the_relay_on_one_node_and_on_several),
        cmocka_unit_test(only_messages_within_a_node_can_be_staged),
        cmocka_unit_test(one_rank_that_cannot_pin_closes_the_relay_for_all),
        cmocka_unit_test(one_rank_without_room_closes_the_relay_for_all)};
    return device_tests_end(cmocka_run_group_tests(tests, NULL, NULL));
}
