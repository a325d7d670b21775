#include "workloads/sph/motion.h"

#include "device.h"
#include "workloads/sph/scene.h"

static const char *const PARTS[MOTION_PARTS] = {"x", "y", "z", "angle"};

/* In degrees. */
static const double LEVEL = 0.1;

/* A motion counts from where the table is at time 0. */
static void read_table(struct motion *motion, const struct input *input, const char *key,
                       bool of_tank)
{
    const char *path = input_get(input, key)->text;
    motion->table = time_table_read(path, scene_dims(input) == 2 ? "x y angle" : "x y z angle");
    bool tilted = false;
    for (int part = 0; part < MOTION_PARTS; part++) {
        const int column = time_table_find(&motion->table, PARTS[part]);
        if (column < 0)
            continue;
        motion->law.table[part] = time_table_column(&motion->table, column);
        const double start = time_column_at(motion->law.table[part], 0);
        double *values = motion->table.values[column];
        for (int64_t row = 0; row < motion->table.rows; row++)
            values[row] = (values[row] - start) * (part == MOTION_ANGLE ? DEGREE : 1);
        tilted = of_tank && part == MOTION_ANGLE && fabs(start) > LEVEL;
    }
    if (tilted)
        warn("%s: angles count from that at time 0, so the tank starts level. To start it tilted, "
             "begin the table at 0 and turn [sph] gravity.",
             path);
    else if (motion_frequency(&motion->law, 1) == 0)
        warn("%s moves nothing, as its values count from those at time 0. Add rows that differ.",
             path);
}

static void read_sine(struct sph_motion *law, struct input *input, const char *section)
{
    const char *key = input_key_in(input, section, "amplitude");
    const char *period = input_key_in(input, section, "period");
    const char *ramp = input_key_in(input, section, "ramp");
    const struct value *amplitude = input_get(input, key);
    if (!input_given(input, key)) {
        input_exclude(input, period, key, "there is no amplitude");
        input_exclude(input, ramp, key, "there is no amplitude");
        return;
    }
    if (!input_given(input, period))
        input_refuse(input, key, "is half of a motion. Set both amplitude and period.");
    if (amplitude->count == 1 && !scene_given(input, section, "pivot"))
        input_refuse(input, key,
                     "is one number, and so an angle. Set the pivot, or give %d numbers for a "
                     "displacement.",
                     scene_dims(input));
    if (amplitude->count == 1)
        law->amplitude[MOTION_ANGLE] = amplitude->real[0] * DEGREE;
    else
        scene_vector(input, key, law->amplitude);
    law->frequency = 2 * M_PI / input_real(input, period);
    law->ramp = input_given(input, ramp) ? input_real(input, ramp) : 0;
}

static void read_axis(struct sph_motion *law, struct input *input, const char *section, bool turns)
{
    const char *key = input_key_in(input, section, "axis");
    const struct value *axis = input_get(input, key);
    if (scene_dims(input) == 2 || !turns) {
        input_exclude(input, key, "tank.max", "it is only for a prescribed angle in 3-D");
        law->axis[2] = 1;
        return;
    }
    if (!input_given(input, key))
        input_refuse_section(input, section, "turns by an angle in 3-D. Set its axis, such as y.");
    if (axis->text)
        law->axis[*axis->text - 'x'] = 1;
    else
        scene_vector(input, key, law->axis);
    const double length = sqrt(length_squared(law->axis));
    if (length == 0)
        input_refuse(input, key, "has no direction. Give one, such as y.");
    for (int index = 0; index < 3; index++)
        law->axis[index] /= length;
}

struct motion motion_read(struct input *input, const char *section, bool of_tank)
{
    const char *file = input_key_in(input, section, "motion_file");
    struct motion motion = {0};
    if (input_given(input, file))
        read_table(&motion, input, file, of_tank);
    if (input_given(input, file) && !of_tank)
        input_exclude(input, input_key_in(input, section, "amplitude"), file,
                      "the table gives the motion");
    if (!of_tank)
        read_sine(&motion.law, input, section);
    const bool has_angle =
        motion.law.table[MOTION_ANGLE].rows > 0 ||
        (!of_tank && input_get(input, input_key_in(input, section, "amplitude"))->count == 1);
    read_axis(&motion.law, input, section, has_angle);
    return motion;
}

void motion_destroy(struct motion *motion)
{
    time_table_destroy(&motion->table);
}

double motion_extent(const struct sph_motion *law, int part)
{
    double extent = fabs(law->amplitude[part]);
    for (int64_t row = 0; row < law->table[part].rows; row++)
        extent = fmax(extent, fabs(law->table[part].values[row]));
    return extent;
}

bool motion_turns(const struct sph_motion *law)
{
    return motion_extent(law, MOTION_ANGLE) > 0;
}

double motion_peak_speed(const struct sph_motion *law, double reach)
{
    double peak[MOTION_PARTS];
    for (int part = 0; part < MOTION_PARTS; part++) {
        const struct time_column *column = &law->table[part];
        peak[part] = fabs(law->amplitude[part]) * law->frequency;
        for (int64_t row = 1; row < column->rows; row++)
            peak[part] = fmax(peak[part], fabs(column->values[row] - column->values[row - 1]) /
                                              (column->times[row] - column->times[row - 1]));
    }
    return sqrt(length_squared(peak)) + peak[MOTION_ANGLE] * reach;
}

double motion_frequency(const struct sph_motion *law, double reach)
{
    double swing[MOTION_PARTS];
    for (int part = 0; part < MOTION_PARTS; part++) {
        double lowest = -fabs(law->amplitude[part]), highest = -lowest;
        for (int64_t row = 0; row < law->table[part].rows; row++) {
            lowest = fmin(lowest, law->table[part].values[row]);
            highest = fmax(highest, law->table[part].values[row]);
        }
        swing[part] = (highest - lowest) / 2;
    }
    const double amplitude = sqrt(length_squared(swing)) + swing[MOTION_ANGLE] * reach;
    return amplitude > 0 ? motion_peak_speed(law, reach) / amplitude : 0;
}

double motion_row_interval(const struct motion *motion)
{
    const double *times = motion->table.values[0];
    double least = motion->table.rows > 1 ? INFINITY : 0;
    for (int64_t row = 1; row < motion->table.rows; row++)
        least = fmin(least, times[row] - times[row - 1]);
    return least;
}

struct sph_motion motion_upload(const struct sph_motion *law, struct buffer *buffer)
{
    struct sph_motion uploaded = *law;
    int64_t count = 0;
    for (int part = 0; part < MOTION_PARTS; part++)
        count += 2 * law->table[part].rows;
    if (count == 0)
        return uploaded;
    *buffer = buffer_create(MEMORY_DEVICE, count * (int64_t)sizeof(double));
    double *next = buffer->data;
    for (struct time_column *column = uploaded.table; column < uploaded.table + MOTION_PARTS;
         column++) {
        if (column->rows == 0)
            continue;
        const int64_t bytes = column->rows * (int64_t)sizeof *next;
        device_copy(next, column->times, bytes, STREAM_MAIN);
        device_copy(next + column->rows, column->values, bytes, STREAM_MAIN);
        *column = (struct time_column){next, next + column->rows, column->rows};
        next += 2 * column->rows;
    }
    device_wait(STREAM_MAIN);
    return uploaded;
}
