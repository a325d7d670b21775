/* Which ranks are slower than their like. A rate that is 0 or NaN was not measured. */
#pragma once

#include <stdbool.h>

/* The median of the measured rates, and of two middle ones the faster; 0 if there is none. */
double outliers_typical(const double rates[], int count);

/* What two thirds of them do not exceed. One bad end spoils up to that share of a few links. */
double outliers_sound(const double rates[], int count);

/* Devices of one kind differ by a few percent. */
#define OUTLIERS_TOLERANCE 0.1

/* Whether a measured rate falls short of the typical one by more than this fraction of it. */
bool outliers_is_slow(double rate, double typical, double tolerance);
