/* The terms of the three-body potentials, as LAMMPS's files define them. `with` is a triplet of
 * struct md_potential. */
#pragma once

#include "md_kernels.h"
#include "precision.h"

/* A function at one place. */
struct sloped {
    real value, slope;
};

/* ---- Stillinger and Weber (1985) ---- */

/* exp(length / (r - a sigma)), which fades to 0 at the cutoff. */
KERNEL_INLINE struct sloped sw_fading(const real *with, real length, real r)
{
    const real per_gap = -real_reciprocal(real_max(with[SW_RANGE] - r, (real)1e-9));
    const real value = REAL(exp)(length * per_gap);
    const struct sloped fading = {value, -value * length * per_gap * per_gap};
    return fading;
}

/* Nearly all parameter sets have the powers 4 and 0. */
KERNEL_INLINE real sw_power(real base, real power)
{
    return power == 4 ? base * base * (base * base) : power == 0 ? 1 : REAL(pow)(base, power);
}

KERNEL_INLINE struct sloped sw_pair(const real *with, real r, real per_r)
{
    const real repulsion = with[SW_REPULSION] * sw_power(with[SW_SIGMA] * per_r, with[SW_P]);
    const real attraction = with[SW_ATTRACTION] * sw_power(with[SW_SIGMA] * per_r, with[SW_Q]);
    const real slope = (with[SW_Q] * attraction - with[SW_P] * repulsion) * per_r;
    const struct sloped fading = sw_fading(with, with[SW_SIGMA], r);
    const struct sloped pair = {
        (repulsion - attraction) * fading.value,
        real_fma(repulsion - attraction, fading.slope, slope * fading.value)};
    return pair;
}

/* ---- Tersoff (1988) ---- */

/* By its series, up to pi / 4. A library's brings code for any angle, which costs registers. */
KERNEL_INLINE real small_sine(real x)
{
    real sum = 1;
    UNROLL_ALL
    for (int k = 7; k > 0; k--)
        sum = real_fma(-x * x * (real)(1.0 / (2 * k * (2 * k + 1))), sum, 1);
    return x * sum;
}

/* From 1 down to 0, between R - D and R + D. */
KERNEL_INLINE struct sloped tersoff_taper(const real *with, real r)
{
    struct sloped taper = {1, 0};
    if (r >= with[TERSOFF_MIDDLE] + with[TERSOFF_HALF_WIDTH]) {
        taper.value = 0;
    } else if (r > with[TERSOFF_MIDDLE] - with[TERSOFF_HALF_WIDTH]) {
        /* By half the angle, whose cosine is a mere root. */
        const real half = (real)0.5 * with[TERSOFF_PER_WIDTH] * (r - with[TERSOFF_MIDDLE]);
        const real sine = small_sine(half), cosine = real_sqrt(real_fma(-sine, sine, 1));
        taper.value = real_fma(-sine, cosine, (real)0.5);
        taper.slope = with[TERSOFF_PER_WIDTH] * real_fma(sine, sine, (real)-0.5);
    }
    return taper;
}

/* g(cos theta), in a form without the cancellation of the usual one. */
KERNEL_INLINE struct sloped tersoff_angle(const real *with, real cosine)
{
    const real off = cosine - with[TERSOFF_COSINE];
    const real inverse = real_reciprocal(real_fma(off, off, with[TERSOFF_D2]));
    const real common = with[TERSOFF_GAMMA_C2] * off * inverse;
    const struct sloped angle = {real_fma(common * off, with[TERSOFF_PER_D2], with[TERSOFF_GAMMA]),
                                 2 * common * inverse};
    return angle;
}

/* exp((lambda3 longer)^m), for a bond that is so much longer than the third atom's. m is odd, so
 * the two legs of an angle can share the exponential. */
KERNEL_INLINE struct sloped tersoff_screening(const real *with, real longer)
{
    const real x = REAL(fabs)(with[TERSOFF_LAMBDA_3]) * REAL(fabs)(longer);
    const real rest = with[TERSOFF_M] == 3 ? x * x : 1;
    const real large = REAL(exp)(REAL(fmin)(x * rest, (real)69.0776));
    const real small = real_reciprocal(large);
    const real value = with[TERSOFF_LAMBDA_3] * longer < 0 ? small : large;
    const struct sloped screening = {value,
                                     value * with[TERSOFF_M] * with[TERSOFF_LAMBDA_3] * rest};
    return screening;
}

/* (1 + (beta zeta)^n)^(-1 / 2n), by logarithms, since the power overflows easily. */
KERNEL_INLINE struct sloped tersoff_order(const real *with, real zeta)
{
    struct sloped order = {1, 0};
    if (with[TERSOFF_BETA] * zeta > (real)1e-30) {
        const real logarithm = with[TERSOFF_N] * REAL(log)(with[TERSOFF_BETA] * zeta);
        const real small = REAL(exp)(-REAL(fabs)(logarithm));
        order.value =
            REAL(exp)(-(real_max(logarithm, 0) + REAL(log1p)(small)) * with[TERSOFF_PER_2N]);
        order.slope = (real)-0.5 * order.value * (logarithm > 0 ? 1 : small) *
                      real_reciprocal((1 + small) * zeta);
    }
    return order;
}

/* strength * exp(-rate * r), tapered. */
KERNEL_INLINE struct sloped tersoff_branch(real strength, real rate, real r, struct sloped taper)
{
    const real bare = strength * REAL(exp)(-rate * r);
    const struct sloped branch = {bare * taper.value,
                                  bare * real_fma(-rate, taper.value, taper.slope)};
    return branch;
}
