/* Pinned host memory that the ranks of a node share, with a piece for each. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct node_memory {
    char *data;
    int64_t piece_bytes;
    int pieces;
    int *owners; /* the rank of each piece */
    bool pinned;
};

/* Collective. If it fails on any rank, all get no data, and *cause says why. */
struct node_memory node_memory_create(int64_t piece_bytes, const char **cause);
void node_memory_destroy(struct node_memory *memory);

/* A rank's piece, or NULL if that rank is on another node. */
char *node_memory_of(const struct node_memory *memory, int rank);
