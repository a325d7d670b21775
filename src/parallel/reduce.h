/* Collectives over all ranks, on host memory. Every rank gets the result. */
#pragma once

#include "physics/summary.h"

bool reduce_any(bool mine);
double reduce_max(double mine);
void reduce_max_each(double values[], int count);

/* Modulo 2^64. */
uint64_t reduce_digest(uint64_t mine);

/* The same bits on any number of ranks. */
void reduce_summaries(struct summary summaries[], const struct summary_scales *scales);
void reduce_sum_each(int64_t values[], int count);

/* How many of those summaries have had a term that their sum could not take. The run's next check
 * fails unless this is 0. Not collective. */
int64_t reduce_broken_sums(void);
void reduce_count_broken_sums(int64_t count); /* that were added on the device */

int64_t reduce_min(int64_t mine);

/* For reports only: the mean depends on the order of its terms. */
struct spread {
    double min, mean, max;
};

struct spread reduce_spread(double mine);

/* Give all ranks the root's bytes. */
void reduce_broadcast(void *data, int bytes);

/* The same for the root's array and its count. The others pass NULL or an array that may grow, and
 * all free what they get back. */
void *reduce_share(void *items, int *count, int item_bytes);

/* Give each rank its own copy of the root's text, which may be NULL. The others pass NULL. */
char *reduce_share_text(char *text);

/* Give each rank its own copy of the lowest rank's text, or NULL if none has one. */
char *reduce_first_text(const char *mine);

/* One record from each rank, in rank order. The caller frees the array. */
void *reduce_gather(const void *mine, int bytes);

/* Tell each rank one number, and learn what each has for this one. */
void reduce_all_to_all(const int32_t to_each[], int32_t from_each[]);

/* Deal out items that are sorted by the rank that they are for. Returns those for this rank, which
 * the caller frees. */
void *reduce_deal(const void *items, const int32_t to_each[], int item_bytes, int *count);

/* The same, where all items are for the root. */
void *reduce_to_root(const void *items, int given, int item_bytes, int *count);

/* Wait for the root to finish what it does alone, such as writing a file. */
void reduce_barrier(void);

/* Hashes of copies, less those of their originals. */
struct ghost_tally {
    int64_t ghosts;
    uint64_t imbalance;
};
