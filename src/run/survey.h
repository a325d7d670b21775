/* Measures the links between pairs of ranks, by the exchanges that a run uses. */
#pragma once

#include "base/input.h"
#include "parallel/link.h"
#include "parallel/placement.h"

/* In a round each rank has at most one partner. Up to 32 ranks, every pair has its round. */
enum { MOST_ROUNDS = 31 };

/* -1 if the rank sits that round out. */
int survey_partner(int rank, int ranks, int round);

/* What one rank found. Messages go both ways at once, and bytes are counted one way. */
struct survey {
    double messages_per_s[MOST_ROUNDS], bytes_per_s[MOST_ROUNDS]; /* 0 where there is no link */
    double together_bytes_per_s; /* while all ranks talk to several partners */
    double sum_seconds;          /* of a global sum */
};

/* Returns false if that transport is of no use here. Collective. */
bool survey_take(const struct input *input, const struct placement *placement, enum link_kind kind,
                 struct survey *survey);
