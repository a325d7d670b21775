/* A regular lattice of sites, each at the centre of its cell. A site belongs to a shape if its
 * centre does. */
#pragma once

#include <math.h>
#include <stdint.h>

/* In spacings: what is this near to a face or to a site's centre lies on it. */
#define RASTER_ROUNDING 1e-6

struct raster {
    int dims;
    double lo[3], spacing[3]; /* lo is the low corner of the cell of site (0, 0, 0) */
};

static inline double raster_centre(const struct raster *raster, int axis, int64_t site)
{
    return axis < raster->dims ? raster->lo[axis] + ((double)site + 0.5) * raster->spacing[axis]
                               : 0;
}

/* The first site whose centre is not below x. */
static inline int64_t raster_site_from(const struct raster *raster, int axis, double x)
{
    const double site =
        ceil((x - raster->lo[axis]) / raster->spacing[axis] - 0.5 - RASTER_ROUNDING);
    return (int64_t)fmin(fmax(site, -1e15), 1e15);
}
