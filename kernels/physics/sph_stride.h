/* One stage of the time integration, for the fluid and for floating bodies. */
#pragma once

#include "sph_kernels.h"

struct stride {
    enum sph_stage stage;
    double dt, earlier_dt; /* the latter is 0 if there are no earlier rates */
};

SHARED_INLINE struct stride stride_of(const struct sph_control *control, enum sph_stage stage)
{
    const struct stride stride = {stage, control->dt, control->clock.earlier_dt};
    return stride;
}

/* How long positions move. */
SHARED_INLINE double stride_time(const struct stride *stride)
{
    return stride->stage == SPH_VERLET ? stride->dt : 0.5 * stride->dt;
}

/* Advance u, which is the density or a velocity component. Returns its mean over the stage, as far
 * as positions are concerned.
 *
 * Velocity Verlet needs the next rates to finish a step, and those depend on u. So u holds a
 * prediction, which the next step puts right before all else. */
SHARED_INLINE double integrate(const struct stride *stride, double *u, double rate, double earlier)
{
    const double half_dt = 0.5 * stride->dt, before = *u;
    if (stride->stage == SPH_PREDICT) {
        *u = fma(half_dt, rate, before);
        return before;
    }
    if (stride->stage == SPH_CORRECT)
        return *u = fma(stride->dt, rate, fma(-half_dt, earlier, before));
    const double corrected = fma(0.5 * stride->earlier_dt, rate - earlier, before);
    *u = fma(stride->dt, rate, corrected);
    return fma(half_dt, rate, corrected);
}
