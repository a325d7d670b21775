#include "run/outliers.h"

#include "base/memory.h"

#include <stdlib.h>

static int compare_rates(const void *a, const void *b)
{
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static double quantile(const double rates[], int count, int parts)
{
    double *sorted = memory_alloc(count, sizeof *sorted);
    int measured = 0;
    for (int index = 0; index < count; index++)
        if (rates[index] > 0)
            sorted[measured++] = rates[index];
    qsort(sorted, (size_t)measured, sizeof *sorted, compare_rates);
    const double typical = sorted[measured * (parts - 1) / parts];
    free(sorted);
    return typical;
}

double outliers_typical(const double rates[], int count)
{
    return quantile(rates, count, 2);
}

double outliers_sound(const double rates[], int count)
{
    return quantile(rates, count, 3);
}

bool outliers_is_slow(double rate, double typical, double tolerance)
{
    return rate > 0 && rate < (1 - tolerance) * typical;
}
