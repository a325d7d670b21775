/* An interatomic potential as the kernels get it. All pointers are to device memory. */
#pragma once

#include "device.h"

enum md_formula { MD_LENNARD_JONES, MD_EAM, MD_STILLINGER_WEBER, MD_TERSOFF };

/* The numbers of a triplet of elements: the centre's, its partner's and a third atom's. Those of a
 * bond are in the triplet whose third element is the partner's. */
enum {
    TRIPLET_CUTOFF_SQUARED, /* beyond it, the partner plays no part for the centre */

    SW_SIGMA = 1,
    SW_RANGE,       /* a sigma */
    SW_GAMMA_SIGMA, /* gamma sigma */
    SW_REPULSION,   /* A B epsilon */
    SW_ATTRACTION,  /* A epsilon */
    SW_P,
    SW_Q,
    SW_STRENGTH, /* lambda epsilon */
    SW_COSINE,

    TERSOFF_MIDDLE = 1, /* R */
    TERSOFF_HALF_WIDTH, /* D */
    TERSOFF_PER_WIDTH,  /* pi / 2 D */
    TERSOFF_M,
    TERSOFF_LAMBDA_3,
    TERSOFF_GAMMA,
    TERSOFF_GAMMA_C2, /* gamma c^2 */
    TERSOFF_D2,
    TERSOFF_PER_D2,
    TERSOFF_COSINE,
    TERSOFF_BETA,
    TERSOFF_N,
    TERSOFF_PER_2N,
    TERSOFF_A,
    TERSOFF_LAMBDA_1,
    TERSOFF_B,
    TERSOFF_LAMBDA_2,

    TRIPLET_NUMBERS = 20
};

/* A cubic is loaded in pieces: one in single precision, and two in double. On a GPU the first
 * pieces of 8 cubics lie together, and then the second, so that a load can use all banks of L1. */
#ifdef MINIAPP_ON_CPU
enum { CUBIC_PIECE_BYTES = 16, CUBIC_GROUP = 1 };
#else
enum { CUBIC_PIECE_BYTES = 16, CUBIC_GROUP = 8 };
#endif

SHARED_INLINE int64_t cubic_piece_at(int cubic, int piece, int pieces)
{
    return (int64_t)(cubic + (cubic & -CUBIC_GROUP) * (pieces - 1)) + (int64_t)piece * CUBIC_GROUP;
}

/* The tables have the precision of the forces. */
struct md_potential {
    enum md_formula formula;
    bool mixed;
    int types;

    /* Per pair of types: 48 epsilon sigma^12, 24 epsilon sigma^6, the cutoff squared, and the
     * energy there. */
    const void *lennard_jones;
    bool shifted;

    /* Per interval between knots: a cubic, from its highest power down. See cubic_piece_at(). */
    const void *embedding;    /* [element][interval] */
    const void *density;      /* [element that gives it][element that gets it][interval] */
    const void *r_times_pair; /* [element][element][interval] */
    int elements, density_intervals, distance_intervals;
    double per_density, per_distance; /* intervals */
    double highest_density;           /* the embedding goes on straight from here */
    double cutoff_squared;

    const void *triplets; /* [element][element][element][TRIPLET_NUMBERS] */

    /* With one type, the numbers of its pair or triplet come with the kernel's arguments, where
     * they cost no load. */
    union {
        double of_only_type_double[TRIPLET_NUMBERS];
        float of_only_type_mixed[TRIPLET_NUMBERS];
    };
};
