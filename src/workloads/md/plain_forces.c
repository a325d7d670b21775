#include "workloads/md/plain_forces.h"

#include "physics/vector.h"

#include <float.h>
#include <stdlib.h>

/* Of the size of each term. */
static const double ROUNDING_DOUBLE = 1e-11, ROUNDING_MIXED = 1e-5;

/* A function at one place. */
struct curve {
    double value, slope;
};

struct blurred {
    struct estimate value, slope;
};

double plain_rounding(const struct md_config *config)
{
    return config->mixed ? ROUNDING_MIXED : ROUNDING_DOUBLE;
}

static struct estimate among(const struct md_config *config, double value, double low, double high)
{
    return (struct estimate){value, plain_rounding(config) * fabs(value) + fabs(low - value) +
                                        fabs(high - value)};
}

/* From a function at a place, and at either end of the range that the place is known to. So a pair
 * at the very cutoff may count or not. */
static struct blurred blur(const struct md_config *config, const struct curve at[3])
{
    return (struct blurred){among(config, at[1].value, at[0].value, at[2].value),
                            among(config, at[1].slope, at[0].slope, at[2].slope)};
}

static void add_product(struct estimate *sum, struct estimate a, struct estimate b)
{
    sum->value += a.value * b.value;
    sum->doubt += (fabs(a.value) + a.doubt) * b.doubt + fabs(b.value) * a.doubt;
}

static void add_times(struct estimate *sum, struct estimate term, double factor)
{
    add_product(sum, term, (struct estimate){factor, 0});
}

static double knot_slope(const double *y, int knots, int k)
{
    if (k >= 2 && k < knots - 2)
        return (y[k - 2] - 8 * y[k - 1] + 8 * y[k + 1] - y[k + 2]) / 12;
    const int before = k > 0 ? k - 1 : k, after = k < knots - 1 ? k + 1 : k;
    return (y[after] - y[before]) / (after - before);
}

/* Hermite's basis, with the slopes of LAMMPS. */
static struct curve interpolate(const struct eam_file *file, struct eam_knots axis, const double *y,
                                double x)
{
    const int knots = eam_file_knots_used(file, axis);
    const int k = (int)fmax(fmin(x / axis.spacing, knots - 2), 0);
    const double t = fmin(x / axis.spacing - k, 1), s = 1 - t;
    const double left = knot_slope(y, knots, k), right = knot_slope(y, knots, k + 1);
    const double rise = y[k + 1] - y[k];
    return (struct curve){y[k] + rise * t * t * (3 - 2 * t) + t * s * (left * s - right * t),
                          (6 * t * s * rise + left * s * (1 - 3 * t) + right * t * (1 - 3 * s)) /
                              axis.spacing};
}

/* Functions of the distance between atoms of the types a and b. */
typedef struct curve pair_function(const struct md_config *config, int a, int b, double r);

static struct curve lennard_jones(const struct md_config *config, int a, int b, double r)
{
    const struct lj_pair *pair = &config->pair[a][b];
    if (r >= pair->cutoff || pair->epsilon == 0)
        return (struct curve){0, 0};
    const double six = pow(pair->sigma / r, 6);
    const double last = config->shift ? pow(pair->sigma / pair->cutoff, 6) : 0;
    return (struct curve){4 * pair->epsilon * (six * six - six - (last * last - last)),
                          -24 * pair->epsilon * (2 * six * six - six) / r};
}

static struct curve eam_pair(const struct md_config *config, int a, int b, double r)
{
    if (r >= config->cutoff)
        return (struct curve){0, 0};
    const struct eam_file *file = &config->eam;
    const struct curve times_r =
        interpolate(file, file->distance,
                    eam_file_r_times_pair(file, config->element[a], config->element[b]), r);
    return (struct curve){times_r.value / r, times_r.slope / r - times_r.value / (r * r)};
}

/* That an atom of type b gives to one of type a. */
static struct curve eam_density(const struct md_config *config, int a, int b, double r)
{
    if (r >= config->cutoff)
        return (struct curve){0, 0};
    const struct eam_file *file = &config->eam;
    return interpolate(file, file->distance,
                       eam_file_density(file, config->element[b], config->element[a]), r);
}

bool plain_may_be_unlisted(const struct plain_loop *loop, const struct sampled *a,
                           const struct sampled *b)
{
    const struct md_config *config = loop->config;
    double then[3];
    for (int axis = 0; axis < 3; axis++)
        then[axis] = a->x[axis] - a->drift[axis] - (b->x[axis] - b->drift[axis]);
    return config->rebuild_every > 0 &&
           sqrt(length_squared(then)) >
               (config->cutoff + config->skin) * (1 - ROUNDING_MIXED) - loop->blur;
}

static struct blurred of_pair(const struct plain_loop *loop, pair_function *function,
                              const struct sampled *a, const struct sampled *b, double r)
{
    struct curve at[3];
    for (int side = 0; side < 3; side++)
        at[side] = function(loop->config, a->type, b->type, r + (side - 1) * loop->blur);
    struct blurred result = blur(loop->config, at);
    if (plain_may_be_unlisted(loop, a, b)) {
        result.value.doubt += fabs(result.value.value);
        result.slope.doubt += fabs(result.slope.value);
    }
    return result;
}

/* Their distance, or 0 if they are one atom or out of range. */
static double distance(const struct plain_loop *loop, const struct sampled *a,
                       const struct sampled *b, double apart[3])
{
    const double r2 = sample_apart(a, b, apart), range = loop->config->cutoff + loop->blur;
    return r2 < range * range ? sqrt(r2) : 0;
}

static struct blurred embed(const struct plain_loop *loop, const struct sampled *atom)
{
    const struct sample *sample = loop->sample;
    struct estimate density = {0, 0};
    for (const struct sampled *other = sample->particles; other < sample->particles + sample->count;
         other++) {
        double apart[3];
        const double r = distance(loop, atom, other, apart);
        if (r > 0)
            add_times(&density, of_pair(loop, eam_density, atom, other, r).value, 1);
    }

    const struct eam_file *file = &loop->config->eam;
    const double *table = eam_file_embedding(file, loop->config->element[atom->type]);
    const double highest = (file->density.count - 1) * file->density.spacing;
    struct curve at[3];
    for (int side = 0; side < 3; side++) {
        const double rho = density.value + (side - 1) * density.doubt;
        at[side] = interpolate(file, file->density, table, rho);
        at[side].value += at[side].slope * fmax(rho - highest, 0);
    }

    /* Below the table the first cubic goes on, and magnifies the rounding of its coefficients. */
    const double below = fmax(-density.value / file->density.spacing, 0);
    const double magnified = 64 * DBL_EPSILON * (fabs(table[0]) + fabs(table[1])) * below * below;
    struct blurred embedding = blur(loop->config, at);
    embedding.value.doubt += magnified * below;
    embedding.slope.doubt += 3 * magnified / file->density.spacing;
    return embedding;
}

static struct estimate embedding_slope(struct plain_loop *loop, const struct sampled *atom)
{
    struct estimate *slope = &loop->embedded[atom - loop->sample->particles];
    if (isnan(slope->value))
        *slope = embed(loop, atom).slope;
    return *slope;
}

static struct plain_forces sum_pairs(struct plain_loop *loop, const struct sampled *atom, bool eam)
{
    const struct sample *sample = loop->sample;
    struct plain_forces sum = {.energy = eam ? embed(loop, atom).value : (struct estimate){0, 0}};
    for (const struct sampled *other = sample->particles; other < sample->particles + sample->count;
         other++) {
        double apart[3];
        const double r = distance(loop, atom, other, apart);
        if (r == 0)
            continue;
        struct blurred pair = of_pair(loop, eam ? eam_pair : lennard_jones, atom, other, r);
        if (eam) {
            add_product(&pair.slope, embedding_slope(loop, atom),
                        of_pair(loop, eam_density, atom, other, r).slope);
            add_product(&pair.slope, embedding_slope(loop, other),
                        of_pair(loop, eam_density, other, atom, r).slope);
        }
        for (int axis = 0; axis < 3; axis++)
            add_product(&sum.force[axis], pair.slope,
                        (struct estimate){-apart[axis] / r, loop->blur / r});
        add_times(&sum.energy, pair.value, 0.5);
        for (int at = 0; at < TENSOR; at++)
            add_product(
                &sum.virial[at], pair.slope,
                (struct estimate){-0.5 * apart[tensor_row(at)] * apart[tensor_column(at)] / r,
                                  loop->blur + plain_rounding(loop->config) * r});
    }
    return sum;
}

struct plain_forces plain_lennard_jones(struct plain_loop *loop, const struct sampled *atom)
{
    return sum_pairs(loop, atom, false);
}

struct plain_forces plain_eam(struct plain_loop *loop, const struct sampled *atom)
{
    return sum_pairs(loop, atom, true);
}

double plain_loop_reach(const struct md_config *config)
{
    return (config->potential->pattern == PATTERN_PAIRS ? 1 : 2) * config->cutoff;
}

struct plain_loop plain_loop_create(const struct md_config *config, const struct space *space,
                                    const struct sample *sample)
{
    const struct plain_loop loop = {config, sample, sample_blur(space, sample, config->mixed),
                                    memory_alloc(sample->count, sizeof(struct estimate))};
    for (int index = 0; index < sample->count; index++)
        loop.embedded[index].value = NAN;
    return loop;
}

void plain_loop_destroy(struct plain_loop *loop)
{
    free(loop->embedded);
}
