/* Copies on the host of all particles around a few places, for an audit. They come from their
 * owners, and owe nothing to ghosts, cells or neighbour lists. */
#pragma once

#include "particles/particles.h"

enum { SAMPLES_PER_RANK = 3, SAMPLE_MAX_VALUES = 13 };

/* Each periodic image within reach is a particle of its own. */
struct sampled {
    double x[3]; /* from the sample's centre */
    double value[SAMPLE_MAX_VALUES];
    double drift[3]; /* from its anchor */
    int64_t id;
    int32_t type, sample;
};

struct sample {
    double centre[3]; /* NaN for a sample that is not taken */
    struct sampled *particles;
    int count;
};

struct samples {
    struct sample of[SAMPLES_PER_RANK];
};

/* Empty samples, centred on active particles of this rank: the first, which is in a corner, and one
 * each of the interior and the edge, which `seed` picks. */
struct samples samples_choose(struct particles *particles, uint64_t seed);

/* The particles within `radius` of the centres of `places`. Their values are those of the columns
 * `values`, of floats or doubles, in their order. Collective. */
struct samples samples_take(struct particles *particles, const struct samples *places,
                            double radius, column_set values);
void samples_destroy(struct samples *samples);

/* Of the images of the particle with this id, the nearest to x; NULL if the sample has none. */
const struct sampled *sample_find(const struct sample *sample, int64_t id, const double x[3]);

/* `apart` points from b to a. Returns its squared length. */
static inline double sample_apart(const struct sampled *a, const struct sampled *b, double apart[3])
{
    for (int axis = 0; axis < 3; axis++)
        apart[axis] = a->x[axis] - b->x[axis];
    return apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2];
}

/* How far rounding may move a distance in this sample, if it is taken from points or positions. */
double sample_blur(const struct space *space, const struct sample *sample, bool points);
