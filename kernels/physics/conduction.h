/* Finite volumes for heat: what flows between two cells. Flows are per volume of a cell. */
#pragma once

#include "portable.h"

#include <math.h>

/* What fills a cell, or lies beyond a face of the grid. Only a solid's temperature is unknown. */
enum material_kind {
    MATERIAL_SOLID,
    MATERIAL_CONVECTIVE, /* air at `temperature`, behind a film with `transfer` */
    MATERIAL_HELD,       /* the surface has `temperature` */
    MATERIAL_FLUX,       /* `flux` enters by the surface */
    MATERIAL_RIM         /* more of the same solid, at the temperature that the field has there */
};

/* At one moment. What its kind does not use is 0. */
struct material {
    enum material_kind kind;
    double conductivity, capacity, power;
    double inertia, gain; /* capacity / dt and its inverse; 0 in a steady problem */
    double initial;       /* NaN leaves the initial field as it is */
    double temperature, transfer, flux;
};

/* A solid cell at u gets conductance * (v - u) + supply from a neighbour at v. Cells of air, and
 * those beyond a face that is not a rim, stay at v = 0, so a kernel needs no cases. */
struct __attribute__((aligned(16))) coupling {
    double conductance, supply;
};

/* Not fused, so that a solid at the temperature of its air gets exactly nothing. */
SHARED_INLINE double link_flow(struct coupling link, double u, double v)
{
    return link.conductance * (v - u) + link.supply;
}

SHARED_INLINE struct coupling link_between(const struct material *own, const struct material *other,
                                           double spacing, bool arithmetic)
{
    const double k = own->conductivity, beyond = other->conductivity, area = spacing * spacing;
    struct coupling link = {0, 0};
    if (own->kind != MATERIAL_SOLID)
        return link;
    switch (other->kind) {
    case MATERIAL_SOLID:
        link.conductance = (arithmetic ? (k + beyond) / 2 : 2 * (k * beyond) / (k + beyond)) / area;
        break;
    case MATERIAL_CONVECTIVE: /* the film, and half a cell */
        link.conductance = other->transfer / (1 + other->transfer * spacing / (2 * k)) / spacing;
        break;
    case MATERIAL_HELD:
        link.conductance = 2 * k / area;
        break;
    case MATERIAL_RIM:
        link.conductance = k / area;
        break;
    case MATERIAL_FLUX:
        break;
    }
    link.supply = link.conductance * other->temperature + other->flux / spacing;
    return link;
}
