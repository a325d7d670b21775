/* Reading a key that the input may leave out, or may repeat from a file. */
#include "workloads/md/config.h"

double md_real_or(struct input *input, const char *key, double fallback, const char *needed_for)
{
    if (!input_given(input, key))
        input_resolve_number(input, key, fallback);
    if (!value_is_set(input_get(input, key)))
        input_refuse(input, key, "has no default here, and %s needs it. Set it.", needed_for);
    return input_real(input, key);
}

bool md_agree(double a, double b)
{
    return fabs(a - b) <= 1e-5 * b;
}

bool md_key_is(const struct input *input, const char *key, double value)
{
    return input_given(input, key) && md_agree(input_real(input, key), value);
}

const char *md_stage_key(const struct input *input, const char *section, const char *name)
{
    const char *own = input_key_in(input, section, name);
    return input_given(input, own) ? own : input_key_in(input, "md", name);
}
