/* The prescribed motion of an obstacle or of the tank, from its section. */
#pragma once

#include "base/input.h"
#include "base/memory.h"
#include "base/time_table.h"
#include "physics/sph_motion.h"

/* The law borrows the table. */
struct motion {
    struct sph_motion law;
    struct time_table table;
};

/* From motion_file, and for an obstacle from amplitude too. A section that gives neither stands
 * still. */
struct motion motion_read(struct input *input, const char *section, bool of_tank);
void motion_destroy(struct motion *motion);

bool motion_turns(const struct sph_motion *law);

/* The largest size of one part, and the highest speed of what lies within `reach` of the pivot. */
double motion_extent(const struct sph_motion *law, int part);
double motion_peak_speed(const struct sph_motion *law, double reach);

/* In radians per second, of the sine that has the same stroke and peak speed; 0 if it stands still.
 */
double motion_frequency(const struct sph_motion *law, double reach);

/* The least time between two rows of its table; 0 if it has no two. */
double motion_row_interval(const struct motion *motion);

/* The law, with its table in a new device buffer. */
struct sph_motion motion_upload(const struct sph_motion *law, struct buffer *buffer);
