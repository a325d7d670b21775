#include "parallel/reduce.h"

#include "base/memory.h"
#include "parallel/ranks.h"

#include <mpi.h>

static void combine(void *values, int count, MPI_Datatype type, MPI_Op operation)
{
    MPI_CHECK(MPI_Allreduce(MPI_IN_PLACE, values, count, type, operation, MPI_COMM_WORLD));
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

struct summary reduce_summary(struct summary mine)
{
    /* Adding zero turns -0 into +0, between which MPI_MAX could go either way. */
    double extremes[2] = {-mine.lowest, mine.highest};
    reduce_max_each(extremes, 2);
    mine.lowest = -extremes[0] + 0.0;
    mine.highest = extremes[1] + 0.0;
    combine(mine.sum.limb, EXACT_SUM_LIMBS, MPI_INT64_T, MPI_SUM);
    combine(&mine.not_finite, 1, MPI_INT64_T, MPI_SUM);
    return mine;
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
    MPI_CHECK(MPI_Bcast(data, bytes, MPI_BYTE, 0, MPI_COMM_WORLD));
}

void *reduce_gather(const void *mine, int bytes)
{
    void *all = memory_alloc(ranks_count(), bytes);
    MPI_CHECK(MPI_Allgather(mine, bytes, MPI_BYTE, all, bytes, MPI_BYTE, MPI_COMM_WORLD));
    return all;
}

void reduce_barrier(void)
{
    MPI_CHECK(MPI_Barrier(MPI_COMM_WORLD));
}
