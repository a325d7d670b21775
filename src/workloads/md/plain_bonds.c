/* The audit's three-body forces. Only the energies are written down, as in the papers. Their
 * derivatives come from an imaginary step: f'(x) is Im f(x + ih) / h, to rounding. */
#include "workloads/md/plain_forces.h"

#include <complex.h>
#include <stdlib.h>

typedef double complex number;

static const double STEP = 1e-30;

/* No term's logarithm has a steeper slope where the term matters; per Angstrom. */
static const double STEEPEST = 10;

/* An atom and its neighbours within the cutoff. */
struct star {
    const struct triplet_file *file;
    int element, count;
    struct leg {
        const struct sampled *atom;
        int element;
        number to[3], r;
    } * legs;
    double size; /* the sum of the magnitudes of the latest energy's terms */
};

typedef number star_energy(struct star *star);

static const double *entry_of(const struct star *star, const struct leg *j, const struct leg *k)
{
    return triplet_file_entry(star->file, star->element, j->element, k->element)->number;
}

static number dot(const number a[3], const number b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* For an imaginary part that is next to nothing. cpow() would lose it. */
static number power(number base, double exponent)
{
    const double x = creal(base);
    return x > 0 ? pow(x, exponent) * (1 + I * exponent * cimag(base) / x) : 0;
}

static number sw_fade(const double *in, double factor, number r)
{
    const double sigma = in[SW_FILE_SIGMA], tolerance = fmin(in[SW_FILE_TOLERANCE], 0.01);
    const double end = in[SW_FILE_CUTOFF] * sigma;
    const double cut = tolerance > 0 ? fmin(in[SW_FILE_GAMMA], 1) * sigma / log(tolerance) : 0;
    return creal(r) < end + cut ? cexp(factor * sigma / (r - end)) : 0;
}

static number stillinger_weber(struct star *star)
{
    number energy = 0;
    for (const struct leg *j = star->legs; j < star->legs + star->count; j++) {
        const double *in = entry_of(star, j, j);
        const number scale = in[SW_FILE_A] * in[SW_FILE_EPSILON] * sw_fade(in, 1, j->r) / 2;
        const number push = scale * in[SW_FILE_B] * power(in[SW_FILE_SIGMA] / j->r, in[SW_FILE_P]);
        const number hold = scale * power(in[SW_FILE_SIGMA] / j->r, in[SW_FILE_Q]);
        energy += push - hold;
        star->size += creal(push + hold);
        for (const struct leg *k = star->legs; k < j; k++) {
            const double *one = entry_of(star, j, k), *other = entry_of(star, k, j);
            const double *of_k = entry_of(star, k, k);
            const number off = dot(j->to, k->to) / (j->r * k->r) -
                               (one[SW_FILE_COSINE] + other[SW_FILE_COSINE]) / 2;
            const number strength = (one[SW_FILE_LAMBDA] * one[SW_FILE_EPSILON] +
                                     other[SW_FILE_LAMBDA] * other[SW_FILE_EPSILON]) /
                                    2 * sw_fade(in, in[SW_FILE_GAMMA], j->r) *
                                    sw_fade(of_k, of_k[SW_FILE_GAMMA], k->r);
            energy += strength * off * off;
            star->size += creal(strength);
        }
    }
    return energy;
}

static number taper(const double *in, number r)
{
    const double middle = in[TERSOFF_FILE_MIDDLE], half = in[TERSOFF_FILE_HALF_WIDTH];
    return creal(r) >= middle + half   ? 0
           : creal(r) <= middle - half ? 1
                                       : (1 - csin(M_PI / 2 * (r - middle) / half)) / 2;
}

static number crowding(const double *in, const struct leg *j, const struct leg *k)
{
    const double c2 = pow(in[TERSOFF_FILE_C], 2), d2 = pow(in[TERSOFF_FILE_D], 2);
    const number off = dot(j->to, k->to) / (j->r * k->r) - in[TERSOFF_FILE_COSINE];
    const number x = in[TERSOFF_FILE_LAMBDA_3] * (j->r - k->r);
    const number exponent = in[TERSOFF_FILE_M] == 3 ? x * x * x : x;
    return taper(in, k->r) * in[TERSOFF_FILE_GAMMA] *
           (1 + (c2 > 0 ? c2 / d2 * off * off / (d2 + off * off) : 0)) *
           cexp(creal(exponent) < 69.0776 ? exponent : 69.0776);
}

static number tersoff(struct star *star)
{
    number energy = 0;
    for (const struct leg *j = star->legs; j < star->legs + star->count; j++) {
        const double *in = entry_of(star, j, j), n = in[TERSOFF_FILE_N];
        number zeta = 0;
        for (const struct leg *k = star->legs; k < star->legs + star->count; k++)
            zeta += k == j ? 0 : in[TERSOFF_FILE_BETA] * crowding(entry_of(star, j, k), j, k);
        const number order = creal(zeta) <= 0  ? 1
                             : creal(zeta) < 1 ? power(1 + power(zeta, n), -0.5 / n)
                                               : power(1 + power(zeta, -n), -0.5 / n) / csqrt(zeta);
        const number push = in[TERSOFF_FILE_A] * cexp(-in[TERSOFF_FILE_LAMBDA_1] * j->r);
        const number hold = in[TERSOFF_FILE_B] * cexp(-in[TERSOFF_FILE_LAMBDA_2] * j->r);
        energy += taper(in, j->r) * (push - order * hold) / 2;
        star->size += creal(push + hold);
    }
    return energy;
}

/* The caller frees its legs. */
static struct star star_of(const struct plain_loop *loop, const struct sampled *centre)
{
    const struct md_config *config = loop->config;
    const struct sample *sample = loop->sample;
    struct star star = {&config->triplets, .element = config->element[centre->type]};
    for (const struct sampled *atom = sample->particles; atom < sample->particles + sample->count;
         atom++) {
        double apart[3];
        if (atom == centre ||
            sqrt(sample_apart(atom, centre, apart)) >= config->cutoff + loop->blur)
            continue;
        star.legs = memory_grow(star.legs, star.count, sizeof *star.legs);
        star.legs[star.count++] = (struct leg){atom, .element = config->element[atom->type]};
    }
    return star;
}

/* What takes the imaginary step: one atom along an axis, or with NULL the strain of a component. */
struct nudge {
    const struct sampled *atom;
    int way;
};

static number nudged_energy(struct star *star, star_energy *energy, const struct sampled *centre,
                            struct nudge nudge, double longer)
{
    for (struct leg *leg = star->legs; leg < star->legs + star->count; leg++) {
        double apart[3];
        const double r = sqrt(sample_apart(leg->atom, centre, apart));
        for (int axis = 0; axis < 3; axis++)
            leg->to[axis] = apart[axis] *= 1 + longer / r;
        if (nudge.atom)
            leg->to[nudge.way] += I * STEP * ((leg->atom == nudge.atom) - (centre == nudge.atom));
        else
            leg->to[tensor_column(nudge.way)] += I * STEP * apart[tensor_row(nudge.way)];
        leg->r = csqrt(dot(leg->to, leg->to));
    }
    star->size = 0;
    return energy(star);
}

/* Add one centre's energy to `value`, unless that is NULL, and minus its derivative to `slope`. The
 * bonds are also tried a little longer and shorter, since one at the very cutoff may count or not.
 */
static void add_centre(const struct plain_loop *loop, star_energy *energy,
                       const struct sampled *centre, struct nudge nudge, struct estimate *slope,
                       struct estimate *value)
{
    struct star star = star_of(loop, centre);
    number at[3];
    for (int side = 0; side < 3; side++)
        at[side] = nudged_energy(&star, energy, centre, nudge, (side - 1) * loop->blur);
    double doubt = star.size * (plain_rounding(loop->config) + STEEPEST * loop->blur) +
                   star.count * MD_FORCE_QUANTUM;
    for (const struct leg *leg = star.legs; leg < star.legs + star.count; leg++)
        doubt = plain_may_be_unlisted(loop, centre, leg->atom) ? INFINITY : doubt;
    slope->value -= cimag(at[1]) / STEP;
    slope->doubt += doubt + (fabs(cimag(at[0] - at[1])) + fabs(cimag(at[2] - at[1]))) / STEP;
    if (value)
        *value = (struct estimate){creal(at[1]),
                                   doubt + fabs(creal(at[0] - at[1])) + fabs(creal(at[2] - at[1]))};
    free(star.legs);
}

static struct plain_forces sum_bonds(const struct plain_loop *loop, const struct sampled *atom,
                                     star_energy *energy)
{
    struct plain_forces sum = {0};
    for (int component = 0; component < TENSOR; component++)
        add_centre(loop, energy, atom, (struct nudge){NULL, component}, &sum.virial[component],
                   &sum.energy);
    struct star own = star_of(loop, atom);
    for (int axis = 0; axis < 3; axis++)
        for (int leg = 0; leg <= own.count; leg++)
            add_centre(loop, energy, leg < own.count ? own.legs[leg].atom : atom,
                       (struct nudge){atom, axis}, &sum.force[axis], NULL);
    free(own.legs);
    return sum;
}

struct plain_forces plain_stillinger_weber(struct plain_loop *loop, const struct sampled *atom)
{
    return sum_bonds(loop, atom, stillinger_weber);
}

struct plain_forces plain_tersoff(struct plain_loop *loop, const struct sampled *atom)
{
    return sum_bonds(loop, atom, tersoff);
}
