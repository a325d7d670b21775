/* What one pair of atoms contributes, for Lennard-Jones and the embedded atom method. */
#pragma once

#include "md_kernels.h"
#include "precision.h"

struct pair_terms {
    real force_over_r; /* positive for repulsion */
    real energy;       /* or the density */
    real cut_energy;
};

struct lennard_jones {
    alignas(16) real repulsion;
    real attraction, cutoff_squared, energy_at_cutoff;
};

KERNEL_INLINE struct pair_terms lennard_jones_terms(const struct lennard_jones *pair, real r2)
{
    const real inverse2 = real_reciprocal(r2), inverse6 = inverse2 * inverse2 * inverse2;
    const struct pair_terms terms = {
        inverse2 * inverse6 * real_fma(pair->repulsion, inverse6, -pair->attraction),
        inverse6 * real_fma(pair->repulsion * (real)(1.0 / 12), inverse6,
                            -pair->attraction * (real)(1.0 / 6)),
        pair->energy_at_cutoff};
    return terms;
}

enum { PIECE_REALS = CUBIC_PIECE_BYTES / sizeof(real), CUBIC_PIECES = 4 / PIECE_REALS };

struct cubic_piece {
    alignas(CUBIC_PIECE_BYTES) real of[PIECE_REALS];
};

struct cubic {
    real power3, power2, power1, power0;
};

KERNEL_INLINE struct cubic cubic_at(const void *tables, int number)
{
    const struct cubic_piece *pieces = (const struct cubic_piece *)tables;
    const struct cubic_piece high = pieces[cubic_piece_at(number, 0, CUBIC_PIECES)];
    const struct cubic_piece low = pieces[cubic_piece_at(number, CUBIC_PIECES - 1, CUBIC_PIECES)];
    const struct cubic cubic = {high.of[0], high.of[1], low.of[PIECE_REALS - 2],
                                low.of[PIECE_REALS - 1]};
    return cubic;
}

struct table_place {
    int interval;
    real within; /* from 0 to 1 */
};

struct table_value {
    real value, slope; /* the slope is per interval */
};

/* Of a number that is not negative. Beyond the last knot, the value and the slope stay those of the
 * last knot. */
KERNEL_INLINE struct table_place table_find(real in_intervals, int intervals)
{
    const real last = (real)(intervals - 1);
    const int interval = (int)(in_intervals < last ? in_intervals : last);
    const real within = in_intervals - (real)interval;
    const struct table_place place = {interval, within > 1 ? 1 : within};
    return place;
}

KERNEL_INLINE struct table_value table_read(const void *tables, int table, int intervals,
                                            struct table_place place)
{
    const struct cubic cubic = cubic_at(tables, table * intervals + place.interval);
    const real t = place.within;
    const real second = real_fma(cubic.power3, t, cubic.power2);
    const real first = real_fma(second, t, cubic.power1);
    const struct table_value result = {real_fma(first, t, cubic.power0),
                                       real_fma(real_fma(cubic.power3, t, second), t, first)};
    return result;
}

KERNEL_INLINE struct table_value eam_density(const struct md_potential *eam, int giver, int getter,
                                             struct table_place place)
{
    return table_read(eam->density, giver * eam->elements + getter, eam->distance_intervals, place);
}

/* Of two atoms: its inverse, and its place in the tables. */
struct eam_distance {
    real inverse;
    struct table_place place;
};

KERNEL_INLINE struct eam_distance eam_distance_of(const struct md_potential *eam, real r2)
{
    const real r = real_sqrt(r2);
    const struct eam_distance distance = {
        real_reciprocal(r), table_find(r * (real)eam->per_distance, eam->distance_intervals)};
    return distance;
}

KERNEL_INLINE struct table_value eam_embedding(const struct md_potential *eam, int element,
                                               real density)
{
    const real in_intervals = density * (real)eam->per_density;
    const struct table_place before_the_first = {0, in_intervals};
    struct table_value embedding = table_read(
        eam->embedding, element, eam->density_intervals,
        in_intervals < 0 ? before_the_first : table_find(in_intervals, eam->density_intervals));
    embedding.slope *= (real)eam->per_density;
    if (density > (real)eam->highest_density)
        embedding.value =
            real_fma(embedding.slope, density - (real)eam->highest_density, embedding.value);
    return embedding;
}

/* The pair changes both atoms' densities. `slope` holds their embedding functions' slopes. */
KERNEL_INLINE struct pair_terms eam_terms(const struct md_potential *eam, const int element[2],
                                          const real slope[2], struct eam_distance distance)
{
    const real inverse = distance.inverse;
    const struct table_place place = distance.place;
    const struct table_value r_times_pair = table_read(
        eam->r_times_pair, element[0] * eam->elements + element[1], eam->distance_intervals, place);
    const real embedding = slope[0] * eam_density(eam, element[1], element[0], place).slope +
                           slope[1] * eam_density(eam, element[0], element[1], place).slope;
    const real pair = r_times_pair.value * inverse;
    const real derivative = real_fma(real_fma(r_times_pair.slope, inverse, embedding),
                                     (real)eam->per_distance, -pair * inverse);
    const struct pair_terms terms = {-derivative * inverse, pair, 0};
    return terms;
}
