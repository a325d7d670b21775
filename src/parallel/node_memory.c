/* POSIX shared memory, and not an MPI window: if Open MPI cannot make a window's file,
 * MPI_Win_allocate_shared() fails on one rank and leaves the others waiting. */
#include "parallel/node_memory.h"

#include "base/error.h"
#include "base/memory.h"
#include "device.h"
#include "parallel/communicator.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"
#include "parallel/waits.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

/* The file loses its name while it is still empty, so a killed job leaves no memory behind. */
static int open_together(MPI_Comm node, int place, int *file)
{
    char name[64];
    snprintf(name, sizeof name, "/miniapp-%ld-%lld", (long)getpid(), (long long)time(NULL));
    if (place == 0)
        *file = shm_open(name, O_RDWR | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
    int error = place == 0 && *file < 0 ? errno : 0;
    MPI_WAIT(MPI_Bcast(&error, 1, MPI_INT, 0, node));
    MPI_WAIT(MPI_Bcast(name, sizeof name, MPI_CHAR, 0, node));
    if (error)
        return error;
    if (place > 0)
        *file = shm_open(name, O_RDWR, 0);
    error = *file < 0 ? errno : 0;
    MPI_WAIT(MPI_Barrier(node));
    return place == 0 && shm_unlink(name) != 0 ? errno : error;
}

/* Each rank allocates its own piece, which so lands in the memory nearest to it. Returns an errno.
 */
static int map_together(struct node_memory *memory, MPI_Comm node)
{
    int place, file = -1;
    MPI_CHECK(MPI_Comm_rank(node, &place));
    int error = open_together(node, place, &file);
    if (!error)
        error = posix_fallocate(file, place * memory->piece_bytes, memory->piece_bytes);
    if (!error) {
        void *data = mmap(NULL, (size_t)(memory->pieces * memory->piece_bytes),
                          PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        error = data == MAP_FAILED ? errno : 0;
        memory->data = error ? NULL : data;
    }
    if (file >= 0)
        close(file);
    return error;
}

struct node_memory node_memory_create(int64_t piece_bytes, const char **cause)
{
    struct node_memory memory = {.piece_bytes = piece_bytes};
    MPI_Comm node;
    MPI_WAIT(
        MPI_Comm_split_type(ranks_communicator(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
    MPI_CHECK(MPI_Comm_size(node, &memory.pieces));
    memory.owners = memory_alloc(memory.pieces, sizeof *memory.owners);
    MPI_WAIT(MPI_Allgather(&(int){ranks_self()}, 1, MPI_INT, memory.owners, 1, MPI_INT, node));
    const int error = (int)reduce_max(map_together(&memory, node));
    MPI_CHECK(MPI_Comm_free(&node));

    memory.pinned = !error && device_pin(memory.data, memory.pieces * piece_bytes);
    if (reduce_any(!memory.pinned)) {
        *cause = error ? strerror(error) : "the GPU's driver will not pin it";
        node_memory_destroy(&memory);
    }
    return memory;
}

void node_memory_destroy(struct node_memory *memory)
{
    if (memory->pinned)
        device_unpin(memory->data);
    if (memory->data && munmap(memory->data, (size_t)(memory->pieces * memory->piece_bytes)) != 0)
        fail(STATUS_FAILED, "munmap failed: %s", strerror(errno));
    free(memory->owners);
    *memory = (struct node_memory){0};
}

char *node_memory_of(const struct node_memory *memory, int rank)
{
    for (int piece = 0; piece < memory->pieces; piece++)
        if (memory->owners[piece] == rank)
            return memory->data + piece * memory->piece_bytes;
    return NULL;
}
