/* Tersoff's forces. A bond's order falls with its zeta, which all other bonds add to. So a thread
 * first weighs its bonds, and then gathers each partner's gradient from all that it crowds. It
 * computes an angle again rather than store it, since a GPU's local memory is slow to write. */
#include "md_bonds.h"

/* So many places are weighed at a time. Nearly every atom has fewer. */
enum { WINDOW = 12 };

struct weighed {
    struct bond bond;        /* `atom` is -1 if the place has none */
    real by_zeta, by_length; /* the derivatives of half its energy */
};

struct window {
    int first, count;
    struct weighed *of;
};

KERNEL_INLINE bool is_inside(const struct window *window, int place)
{
    return place >= window->first && place - window->first < window->count;
}

KERNEL_INLINE bool fetch_bond(const struct md_pairs *job, const struct centre *centre,
                              const struct window *window, int place, struct bond *bond)
{
    if (!is_inside(window, place))
        return bond_at(job, centre, place, bond);
    *bond = window->of[place - window->first].bond;
    return bond->atom >= 0;
}

/* What a third atom k adds to the zeta of the bond to j, and the derivatives of that. */
struct crowding {
    real value, by_cosine, by_first, by_second;
};

KERNEL_INLINE struct crowding crowding_of(const real *with, real cosine, real longer, real to_third)
{
    const struct sloped taper = tersoff_taper(with, to_third), angle = tersoff_angle(with, cosine);
    const struct sloped screening = tersoff_screening(with, longer);
    const real by_first = taper.value * angle.value * screening.slope;
    const struct crowding crowding = {taper.value * angle.value * screening.value,
                                      taper.value * angle.slope * screening.value, by_first,
                                      taper.slope * angle.value * screening.value - by_first};
    return crowding;
}

KERNEL_INLINE void weigh(const struct md_pairs *job, struct centre *centre,
                         const struct window *window, int place)
{
    struct weighed *weighed = &window->of[place - window->first];
    const struct bond j = weighed->bond;
    real zeta = 0;
    for (int other = 0; other < centre->places; other++) {
        struct bond k;
        if (other != place && fetch_bond(job, centre, window, other, &k))
            zeta += crowding_of(triplet_of(job, centre, j.element, k.element),
                                real_dot(j.along, k.along), j.r - k.r, k.r)
                        .value;
    }
    const real *with = pair_of(job, centre, &j);
    const struct sloped taper = tersoff_taper(with, j.r), order = tersoff_order(with, zeta);
    const struct sloped push = tersoff_branch(with[TERSOFF_A], with[TERSOFF_LAMBDA_1], j.r, taper);
    const struct sloped hold = tersoff_branch(with[TERSOFF_B], with[TERSOFF_LAMBDA_2], j.r, taper);
    centre->energy += (real)0.5 * real_fma(-order.value, hold.value, push.value);
    weighed->by_zeta = (real)-0.5 * order.slope * hold.value;
    weighed->by_length = (real)0.5 * real_fma(-order.value, hold.slope, push.slope);
}

KERNEL_INLINE real by_zeta_at(const struct window *window, int place)
{
    return is_inside(window, place) ? window->of[place - window->first].by_zeta : 0;
}

/* The gradient of the window's energy, by the position of the atom at the end of j. */
KERNEL_INLINE void gather(const struct md_pairs *job, struct centre *centre,
                          const struct window *window, int place, const struct bond *j)
{
    const bool inside = is_inside(window, place);
    const real own = by_zeta_at(window, place);
    real outward = inside ? window->of[place - window->first].by_length : 0, pull[3] = {0, 0, 0};
    const int end = inside ? centre->places : window->first + window->count;
    for (int other = inside ? 0 : window->first; other < end; other++) {
        struct bond k;
        if (other == place || !fetch_bond(job, centre, window, other, &k))
            continue;
        const real cosine = real_dot(j->along, k.along), longer = j->r - k.r;
        const real its = by_zeta_at(window, other);
        const struct crowding suffered =
            crowding_of(triplet_of(job, centre, j->element, k.element), cosine, longer, k.r);
        const struct crowding caused =
            crowding_of(triplet_of(job, centre, k.element, j->element), cosine, -longer, j->r);
        const real across = real_fma(own, suffered.by_cosine, its * caused.by_cosine) * j->per_r;
        outward +=
            real_fma(own, suffered.by_first, real_fma(its, caused.by_second, -across * cosine));
        for (int axis = 0; axis < 3; axis++)
            pull[axis] = real_fma(across, k.along[axis], pull[axis]);
    }
    real gradient[3];
    for (int axis = 0; axis < 3; axis++)
        gradient[axis] = real_fma(outward, j->along[axis], pull[axis]);
    hand_out(job, centre, j, gradient);
}

KERNEL_INLINE void sum_bonds(const struct md_pairs *job, struct centre *centre)
{
    struct weighed weighed[WINDOW];
    for (struct window window = {0, 0, weighed}; window.first < centre->places;
         window.first += WINDOW) {
        const int left = centre->places - window.first;
        window.count = left < WINDOW ? left : WINDOW;
        for (int at = 0; at < window.count; at++) {
            struct bond bond;
            if (!bond_at(job, centre, window.first + at, &bond))
                bond.atom = -1;
            weighed[at].bond = bond;
        }
        for (int at = 0; at < window.count; at++)
            if (weighed[at].bond.atom >= 0)
                weigh(job, centre, &window, window.first + at);
        for (int place = 0; place < centre->places; place++) {
            struct bond bond;
            if (fetch_bond(job, centre, &window, place, &bond))
                gather(job, centre, &window, place, &bond);
        }
    }
}

DEFINE_BONDS(tersoff, sum_bonds)
