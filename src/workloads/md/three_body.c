/* The potentials of Stillinger and Weber and of Tersoff: from a file's entries to the kernels'. */
#include "workloads/md/config.h"

#include "base/text.h"

#include <stdlib.h>

static const double *numbers_of(const struct triplet_file *file, int centre, int partner, int third)
{
    return triplet_file_entry(file, centre, partner, third)->number;
}

/* A tolerance cuts off the tail that is smaller, as in LAMMPS. */
static double sw_cutoff(const double in[])
{
    const double tolerance = fmin(in[SW_FILE_TOLERANCE], 0.01);
    const double tail = tolerance > 0 ? fmin(in[SW_FILE_GAMMA], 1) / log(tolerance) : 0;
    return fmax(in[SW_FILE_SIGMA] * in[SW_FILE_CUTOFF] + in[SW_FILE_SIGMA] * tail, 0);
}

/* An angle has no first leg, so it gets the mean of the entries of its two orders. */
static void derive_stillinger_weber(const struct triplet_file *file, const int element[3],
                                    double out[])
{
    const double *in = numbers_of(file, element[0], element[1], element[2]);
    const double *mirrored = numbers_of(file, element[0], element[2], element[1]);
    out[TRIPLET_CUTOFF_SQUARED] = element[1] == element[2] ? pow(sw_cutoff(in), 2) : 0;
    out[SW_SIGMA] = in[SW_FILE_SIGMA];
    out[SW_RANGE] = in[SW_FILE_SIGMA] * in[SW_FILE_CUTOFF];
    out[SW_GAMMA_SIGMA] = in[SW_FILE_SIGMA] * in[SW_FILE_GAMMA];
    out[SW_ATTRACTION] = in[SW_FILE_A] * in[SW_FILE_EPSILON];
    out[SW_REPULSION] = out[SW_ATTRACTION] * in[SW_FILE_B];
    out[SW_P] = in[SW_FILE_P];
    out[SW_Q] = in[SW_FILE_Q];
    out[SW_STRENGTH] = (in[SW_FILE_LAMBDA] * in[SW_FILE_EPSILON] +
                        mirrored[SW_FILE_LAMBDA] * mirrored[SW_FILE_EPSILON]) /
                       2;
    out[SW_COSINE] = (in[SW_FILE_COSINE] + mirrored[SW_FILE_COSINE]) / 2;
}

static double inverse_or_zero(double x)
{
    return x > 0 ? 1 / x : 0;
}

static void derive_tersoff(const struct triplet_file *file, const int element[3], double out[])
{
    const double *in = numbers_of(file, element[0], element[1], element[2]);
    out[TRIPLET_CUTOFF_SQUARED] = pow(in[TERSOFF_FILE_MIDDLE] + in[TERSOFF_FILE_HALF_WIDTH], 2);
    out[TERSOFF_MIDDLE] = in[TERSOFF_FILE_MIDDLE];
    out[TERSOFF_HALF_WIDTH] = in[TERSOFF_FILE_HALF_WIDTH];
    out[TERSOFF_PER_WIDTH] = M_PI / 2 * inverse_or_zero(in[TERSOFF_FILE_HALF_WIDTH]);
    out[TERSOFF_M] = in[TERSOFF_FILE_M];
    out[TERSOFF_LAMBDA_3] = in[TERSOFF_FILE_LAMBDA_3];
    out[TERSOFF_GAMMA] = in[TERSOFF_FILE_GAMMA];
    out[TERSOFF_GAMMA_C2] = in[TERSOFF_FILE_GAMMA] * pow(in[TERSOFF_FILE_C], 2);
    out[TERSOFF_D2] = in[TERSOFF_FILE_C] > 0 ? pow(in[TERSOFF_FILE_D], 2) : 1;
    out[TERSOFF_PER_D2] = 1 / out[TERSOFF_D2];
    out[TERSOFF_COSINE] = in[TERSOFF_FILE_COSINE];
    out[TERSOFF_BETA] = in[TERSOFF_FILE_BETA];
    out[TERSOFF_N] = in[TERSOFF_FILE_N];
    out[TERSOFF_PER_2N] = inverse_or_zero(2 * in[TERSOFF_FILE_N]);
    out[TERSOFF_A] = in[TERSOFF_FILE_A];
    out[TERSOFF_LAMBDA_1] = in[TERSOFF_FILE_LAMBDA_1];
    out[TERSOFF_B] = in[TERSOFF_FILE_B];
    out[TERSOFF_LAMBDA_2] = in[TERSOFF_FILE_LAMBDA_2];
}

/* Only the elements of the run need their entries, and only theirs count for the cutoff. */
static void read_triplets(struct md_config *config, const struct input *input)
{
    if (!input_given(input, "md.potential_file"))
        input_refuse(input, "md.potential", "needs its parameters. Set potential_file.");
    struct triplet_file *file = &config->triplets;
    *file =
        triplet_file_read(input_get(input, "md.potential_file")->text, config->potential->formula);
    config->elements = file->elements;
    const int types = config->source.types;
    for (int type = 0; type < types; type++)
        config->element[type] = md_element_of(config, input, type);

    for (int at = 0; at < types * types * types; at++) {
        const int element[3] = {config->element[at / types / types],
                                config->element[at / types % types], config->element[at % types]};
        const struct md_element *known = file->elements.of;
        if (triplet_file_entry(file, element[0], element[1], element[2])->line == 0)
            input_refuse(input, "md.potential_file",
                         "has no entry for %s %s %s. Add one, or set other elements in [type.N].",
                         known[element[0]].name, known[element[1]].name, known[element[2]].name);
        double numbers[TRIPLET_NUMBERS];
        config->derive_triplet(file, element, numbers);
        config->cutoff = fmax(config->cutoff, sqrt(numbers[TRIPLET_CUTOFF_SQUARED]));
    }
    if (!(config->cutoff > 0))
        input_refuse(input, "md.potential_file",
                     "has the cutoff 0 for these elements. Correct it.");
}

void md_stillinger_weber_read(struct md_config *config, struct input *input,
                              const struct checkpoint *restart)
{
    (void)restart;
    config->derive_triplet = derive_stillinger_weber;
    read_triplets(config, input);
}

void md_tersoff_read(struct md_config *config, struct input *input,
                     const struct checkpoint *restart)
{
    (void)restart;
    config->derive_triplet = derive_tersoff;
    read_triplets(config, input);
}

void md_triplets_exclude(const struct md_config *config, struct input *input)
{
    char *reason = text_format("the potential is %s", config->potential->name);
    input_exclude(input, "md.potential_file",
                  input_given(input, "md.potential") ? "md.potential" : "md.eam_file", reason);
    free(reason);
}
