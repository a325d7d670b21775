#include "parallel/reduce.h"

#include "base/memory.h"
#include "parallel/communicator.h"
#include "parallel/ranks.h"
#include "parallel/waits.h"

#include <stdlib.h>
#include <string.h>

static int64_t broken_sums;

static void combine(void *values, int count, MPI_Datatype type, MPI_Op operation)
{
    MPI_WAIT(MPI_Allreduce(MPI_IN_PLACE, values, count, type, operation, ranks_communicator()));
}

void reduce_max_each(double values[], int count)
{
    combine(values, count, MPI_DOUBLE, MPI_MAX);
}

double reduce_max(double mine)
{
    reduce_max_each(&mine, 1);
    return mine;
}

bool reduce_any(bool mine)
{
    return reduce_max(mine) > 0;
}

uint64_t reduce_digest(uint64_t mine)
{
    combine(&mine, 1, MPI_UINT64_T, MPI_SUM);
    return mine;
}

void reduce_sum_each(int64_t values[], int count)
{
    combine(values, count, MPI_INT64_T, MPI_SUM);
}

int64_t reduce_min(int64_t mine)
{
    combine(&mine, 1, MPI_INT64_T, MPI_MIN);
    return mine;
}

static void merge_summaries(void *from, void *into, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int index = 0; index < *count; index++)
        summary_merge((struct summary *)into + index, (const struct summary *)from + index);
}

/* The caller frees it. */
static MPI_Datatype type_of_size(int bytes)
{
    MPI_Datatype type;
    MPI_CHECK(MPI_Type_contiguous(bytes, MPI_BYTE, &type));
    MPI_CHECK(MPI_Type_commit(&type));
    return type;
}

void reduce_summaries(struct summary summaries[], const struct summary_scales *scales)
{
    const int count = scales->count;
    /* Adding zero turns -0 into +0, between which a comparison could go either way. */
    for (int index = 0; index < count; index++) {
        summaries[index].lowest += 0.0;
        summaries[index].highest += 0.0;
    }
    MPI_Datatype type = type_of_size(sizeof *summaries);
    MPI_Op merge;
    MPI_CHECK(MPI_Op_create(merge_summaries, true, &merge));
    combine(summaries, count, type, merge);
    MPI_CHECK(MPI_Op_free(&merge));
    MPI_CHECK(MPI_Type_free(&type));
    for (int index = 0; index < count; index++)
        broken_sums +=
            scales->scale[index] > 0 && !summary_is_whole(&summaries[index], scales->scale[index]);
}

int64_t reduce_broken_sums(void)
{
    return broken_sums;
}

void reduce_count_broken_sums(int64_t count)
{
    broken_sums += count;
}

struct spread reduce_spread(double mine)
{
    double extremes[2] = {-mine, mine}, sum = mine;
    reduce_max_each(extremes, 2);
    combine(&sum, 1, MPI_DOUBLE, MPI_SUM);
    const double min = -extremes[0], max = extremes[1];
    return (struct spread){min, fmin(fmax(sum / ranks_count(), min), max), max};
}

void reduce_broadcast(void *data, int bytes)
{
    MPI_WAIT(MPI_Bcast(data, bytes, MPI_BYTE, 0, ranks_communicator()));
}

void *reduce_share(void *items, int *count, int item_bytes)
{
    reduce_broadcast(count, sizeof *count);
    items = memory_resize(items, *count, item_bytes);
    reduce_broadcast(items, *count * item_bytes);
    return items;
}

char *reduce_share_text(char *text)
{
    int bytes = text ? (int)strlen(text) + 1 : 0;
    reduce_broadcast(&bytes, sizeof bytes);
    if (bytes > 0 && !text)
        text = memory_alloc(bytes, 1);
    reduce_broadcast(text, bytes);
    return text;
}

char *reduce_first_text(const char *mine)
{
    const int64_t first = reduce_min(mine ? ranks_self() : ranks_count());
    if (first == ranks_count())
        return NULL;
    const bool speaks = mine && first == ranks_self();
    const int bytes = (int)reduce_max(speaks ? (double)strlen(mine) + 1 : 0);
    char *text = memory_alloc(bytes, 1);
    if (speaks)
        memcpy(text, mine, (size_t)bytes);
    MPI_WAIT(MPI_Bcast(text, bytes, MPI_BYTE, (int)first, ranks_communicator()));
    return text;
}

void *reduce_gather(const void *mine, int bytes)
{
    void *all = memory_alloc(ranks_count(), bytes);
    MPI_WAIT(MPI_Allgather(mine, bytes, MPI_BYTE, all, bytes, MPI_BYTE, ranks_communicator()));
    return all;
}

void reduce_all_to_all(const int32_t to_each[], int32_t from_each[])
{
    MPI_WAIT(
        MPI_Alltoall(to_each, 1, MPI_INT32_T, from_each, 1, MPI_INT32_T, ranks_communicator()));
}

void *reduce_deal(const void *items, const int32_t to_each[], int item_bytes, int *count)
{
    const int ranks = ranks_count();
    int32_t *from_each = memory_alloc(ranks, sizeof *from_each);
    int *sent = memory_alloc(ranks + 1, sizeof *sent), *got = memory_alloc(ranks + 1, sizeof *got);
    reduce_all_to_all(to_each, from_each);
    for (int rank = 0; rank < ranks; rank++) {
        sent[rank + 1] = sent[rank] + to_each[rank];
        got[rank + 1] = got[rank] + from_each[rank];
    }
    *count = got[ranks];
    void *mine = memory_alloc(*count, item_bytes);
    MPI_Datatype type = type_of_size(item_bytes);
    MPI_WAIT(MPI_Alltoallv(items, to_each, sent, type, mine, from_each, got, type,
                           ranks_communicator()));
    MPI_CHECK(MPI_Type_free(&type));
    free(got);
    free(sent);
    free(from_each);
    return mine;
}

void *reduce_to_root(const void *items, int given, int item_bytes, int *count)
{
    int32_t *to_each = memory_alloc(ranks_count(), sizeof *to_each);
    to_each[0] = given;
    void *all = reduce_deal(items, to_each, item_bytes, count);
    free(to_each);
    return all;
}

void reduce_barrier(void)
{
    MPI_WAIT(MPI_Barrier(ranks_communicator()));
}
