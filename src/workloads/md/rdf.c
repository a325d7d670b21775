/* The radial distribution function, averaged over samples. Counts are integers, so it is the same
 * on any number of ranks. */
#include "workloads/md/state.h"

#include "base/text.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"

#include <stdlib.h>

/* With more types there is only the function of all atoms. */
enum { MOST_TYPES_APART = 8 };

static int counters(const struct md_rdf *rdf)
{
    return rdf->histogram.types * rdf->histogram.types * rdf->histogram.bins;
}

void md_rdf_create(struct md *md)
{
    const int types = md->config.source.types;
    struct md_rdf *rdf = &md->rdf;
    rdf->every = input_integer(md->input, "md.rdf_every");
    rdf->start = input_integer(md->input, "md.rdf_start");
    rdf->histogram = (struct md_histogram){.bins = (int)input_integer(md->input, "md.rdf_bins"),
                                           .types = types <= MOST_TYPES_APART ? types : 1,
                                           .range = md->config.cutoff};
    rdf->counts =
        buffer_create(MEMORY_DEVICE, (int64_t)sizeof(uint64_t) * MD_COUNTER_COPIES * counters(rdf));
    rdf->histogram.counts = rdf->counts.data;
}

/* Over all copies and ranks. The caller frees them. */
static int64_t *total_counts(const struct md_rdf *rdf)
{
    int64_t *counts = memory_alloc(rdf->counts.bytes, 1);
    buffer_download(counts, &rdf->counts);
    for (int at = counters(rdf); at < MD_COUNTER_COPIES * counters(rdf); at++)
        counts[at % counters(rdf)] += counts[at];
    reduce_sum_each(counts, counters(rdf));
    return counts;
}

void md_rdf_save(const struct md *md, struct store *checkpoint)
{
    const struct md_rdf *rdf = &md->rdf;
    const double layout[] = {rdf->histogram.bins, rdf->histogram.range, (double)rdf->start};
    int64_t *counts = total_counts(rdf);
    store_put_reals(checkpoint, "rdf_layout", layout, LENGTH(layout));
    store_put_integers(checkpoint, "rdf_samples", &rdf->samples, 1);
    store_put_integers(checkpoint, "rdf_counts", counts, counters(rdf));
    free(counts);
}

bool md_rdf_begins_anew(const struct md *md)
{
    return input_problem_changed(md->input) || input_changed(md->input, "md.rdf_bins") ||
           input_changed(md->input, "md.rdf_start");
}

void md_rdf_load(struct md *md, struct store *checkpoint)
{
    struct md_rdf *rdf = &md->rdf;
    int64_t *counts = memory_alloc(counters(rdf), sizeof *counts);
    store_get_integers(checkpoint, "rdf_samples", &rdf->samples, 1);
    store_get_integers(checkpoint, "rdf_counts", counts, counters(rdf));
    if (ranks_is_root())
        device_copy(rdf->counts.data, counts, counters(rdf) * (int64_t)sizeof *counts, STREAM_MAIN);
    device_wait(STREAM_MAIN);
    free(counts);
}

/* Counted pairs over those that an ideal gas would have. */
static double ratio(const struct md *md, int bin, int64_t counted, double ordered_pairs)
{
    const struct md_histogram *histogram = &md->rdf.histogram;
    const double *length = md->space.length, width = histogram->range / histogram->bins;
    const double shell = 4 * M_PI / 3 * pow(width, 3) * (pow(bin + 1, 3) - pow(bin, 3));
    const double expected =
        (double)md->rdf.samples * ordered_pairs * shell / (length[0] * length[1] * length[2]);
    return expected > 0 ? (double)counted / expected : 0;
}

static char *table(const struct md *md, const int64_t *counts)
{
    const struct md_histogram *histogram = &md->rdf.histogram;
    const int types = histogram->types, bins = histogram->bins;
    const int64_t *of_type = md->config.source.type_count, copies = md_copy_count(md);
    char *text = text_copy("r,g");
    for (int a = 0; a < types && types > 1; a++)
        for (int b = a; b < types; b++)
            text_append(&text, ",g_%d_%d", a + 1, b + 1);

    for (int bin = 0; bin < bins; bin++) {
        int64_t all = 0;
        for (int pair = 0; pair < types * types; pair++)
            all += counts[pair * bins + bin];
        text_append(&text, "\n%.10g,%.10g", (bin + 0.5) * histogram->range / bins,
                    ratio(md, bin, all, (double)md->atoms * (double)(md->atoms - 1)));
        for (int a = 0; a < types && types > 1; a++)
            for (int b = a; b < types; b++)
                text_append(&text, ",%.10g",
                            ratio(md, bin, counts[(a * types + b) * bins + bin],
                                  (double)(copies * of_type[a]) *
                                      (double)(copies * of_type[b] - (a == b))));
    }
    text_append(&text, "\n");
    return text;
}

/* Until there are samples, the present state stands in for them, and is not kept. */
void md_rdf_write(struct md *md, const struct folder *folder)
{
    struct md_rdf *rdf = &md->rdf;
    if (rdf->every == 0)
        return;
    const bool standing_in = rdf->samples == 0;
    if (standing_in)
        md_count_pairs(md, (struct gate){0});
    int64_t *counts = total_counts(rdf);
    char *text = table(md, counts);
    if (ranks_is_root())
        folder_write(folder, FILE_RDF, text);
    if (standing_in) {
        device_fill(rdf->counts.data, 0, rdf->counts.bytes, STREAM_MAIN);
        rdf->samples = 0;
    }
    free(text);
    free(counts);
}
