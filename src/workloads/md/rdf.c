/* The radial distribution function, averaged over samples. Counts are integers, so it is the same
 * on any number of ranks. */
#include "workloads/md/state.h"

#include "base/text.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"

#include <stdlib.h>
#include <string.h>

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

void md_rdf_destroy(struct md_rdf *rdf)
{
    buffer_destroy(&rdf->counts);
    for (int index = 0; index < rdf->earlier_count; index++)
        free(rdf->earlier[index].g);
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

static struct label attribute_of_earlier(const char *what, int index)
{
    struct label name;
    snprintf(name.text, sizeof name.text, "rdf_%s_%d", what, index + 1);
    return name;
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
    for (int index = 0; index < rdf->earlier_count; index++) {
        store_put_text(checkpoint, attribute_of_earlier("stage", index).text,
                       rdf->earlier[index].name);
        store_put_reals(checkpoint, attribute_of_earlier("g", index).text, rdf->earlier[index].g,
                        rdf->histogram.bins);
    }
}

/* Where there is no room, the oldest goes. */
static double *add_earlier(struct md_rdf *rdf, const char *name)
{
    if (rdf->earlier_count == MD_MAX_STAGES) {
        free(rdf->earlier[0].g);
        memmove(rdf->earlier, rdf->earlier + 1,
                (size_t)--rdf->earlier_count * sizeof *rdf->earlier);
    }
    struct earlier_rdf *earlier = &rdf->earlier[rdf->earlier_count++];
    snprintf(earlier->name, sizeof earlier->name, "%s", name);
    return earlier->g = memory_alloc(rdf->histogram.bins, sizeof *earlier->g);
}

/* Those of the stages that are over outlast a change of the problem, but not one of the bins.
 * Returns whether those are as before. */
static bool load_earlier(struct md_rdf *rdf, struct store *checkpoint)
{
    double layout[3];
    store_get_reals(checkpoint, "rdf_layout", layout, LENGTH(layout));
    if (layout[0] != rdf->histogram.bins || layout[1] != rdf->histogram.range)
        return false;
    for (int index = 0; store_has_attribute(checkpoint, attribute_of_earlier("stage", index).text);
         index++) {
        char *name = store_get_text(checkpoint, attribute_of_earlier("stage", index).text);
        store_get_reals(checkpoint, attribute_of_earlier("g", index).text, add_earlier(rdf, name),
                        rdf->histogram.bins);
        free(name);
    }
    return true;
}

bool md_rdf_begins_anew(const struct md *md)
{
    return input_problem_changed(md->input) || input_changed(md->input, "md.rdf_bins") ||
           input_changed(md->input, "md.rdf_start");
}

void md_rdf_load(struct md *md, struct store *checkpoint)
{
    struct md_rdf *rdf = &md->rdf;
    const bool same_bins = load_earlier(rdf, checkpoint);
    const bool is_over = md->step - md->stage_start >= md->stage->steps;
    if (md_rdf_begins_anew(md) && !(is_over && same_bins)) {
        md->box.per_volume = 0;
        return;
    }
    int64_t *counts = memory_alloc(counters(rdf), sizeof *counts);
    store_get_integers(checkpoint, "rdf_samples", &rdf->samples, 1);
    store_get_integers(checkpoint, "rdf_counts", counts, counters(rdf));
    if (ranks_is_root())
        device_copy(rdf->counts.data, counts, counters(rdf) * (int64_t)sizeof *counts, STREAM_MAIN);
    device_wait(STREAM_MAIN);
    free(counts);
}

/* The counts of all samples, and the sum of the inverse volumes that they were taken in. */
struct tally {
    int64_t *counts;
    double per_volume;
};

static void clear(struct md_rdf *rdf)
{
    device_fill(rdf->counts.data, 0, rdf->counts.bytes, STREAM_MAIN);
    rdf->samples = 0;
}

/* Until there are samples, the present state stands in for them, and is not kept. The caller frees
 * the counts. */
static struct tally take_tally(struct md *md)
{
    struct md_rdf *rdf = &md->rdf;
    const bool standing_in = rdf->samples == 0;
    if (standing_in)
        md_count_pairs(md, (struct gate){0});
    const struct tally tally = {total_counts(rdf), md_stage_changes_box(md->stage) && !standing_in
                                                       ? md->box.per_volume
                                                       : (double)rdf->samples / md_volume(md)};
    if (standing_in)
        clear(rdf);
    return tally;
}

/* Counted pairs over those that an ideal gas would have. */
static double ratio(const struct md *md, struct tally tally, int bin, int64_t counted,
                    double ordered_pairs)
{
    const struct md_histogram *histogram = &md->rdf.histogram;
    const double width = histogram->range / histogram->bins;
    const double shell = 4 * M_PI / 3 * pow(width, 3) * (pow(bin + 1, 3) - pow(bin, 3));
    const double expected = tally.per_volume * ordered_pairs * shell;
    return expected > 0 ? (double)counted / expected : 0;
}

static double g_of_all(const struct md *md, struct tally tally, int bin)
{
    const struct md_histogram *histogram = &md->rdf.histogram;
    int64_t all = 0;
    for (int pair = 0; pair < histogram->types * histogram->types; pair++)
        all += tally.counts[pair * histogram->bins + bin];
    return ratio(md, tally, bin, all, (double)md->atoms * (double)(md->atoms - 1));
}

void md_rdf_end_stage(struct md *md)
{
    if (md->rdf.every > 0) {
        const struct tally tally = take_tally(md);
        double *g = add_earlier(&md->rdf, md->stage->name);
        for (int bin = 0; bin < md->rdf.histogram.bins; bin++)
            g[bin] = g_of_all(md, tally, bin);
        free(tally.counts);
    }
    clear(&md->rdf);
}

static char *table(const struct md *md, struct tally tally)
{
    const struct md_rdf *rdf = &md->rdf;
    const int types = rdf->histogram.types, bins = rdf->histogram.bins;
    const int64_t *of_type = md->config.source.type_count, copies = md_copy_count(md);
    char *text = text_copy("r,g");
    for (int a = 0; a < types && types > 1; a++)
        for (int b = a; b < types; b++)
            text_append(&text, ",g_%d_%d", a + 1, b + 1);
    for (int index = 0; index <= rdf->earlier_count && *md->stage->name; index++)
        text_append(&text, ",stage_%s",
                    index < rdf->earlier_count ? rdf->earlier[index].name : md->stage->name);

    for (int bin = 0; bin < bins; bin++) {
        const double g = g_of_all(md, tally, bin);
        char *row = text_format("\n%.10g,%.10g", (bin + 0.5) * rdf->histogram.range / bins, g);
        for (int a = 0; a < types && types > 1; a++)
            for (int b = a; b < types; b++)
                text_append(&row, ",%.10g",
                            ratio(md, tally, bin, tally.counts[(a * types + b) * bins + bin],
                                  (double)(copies * of_type[a]) *
                                      (double)(copies * of_type[b] - (a == b))));
        for (int index = 0; index <= rdf->earlier_count && *md->stage->name; index++)
            text_append(&row, ",%.10g",
                        index < rdf->earlier_count ? rdf->earlier[index].g[bin] : g);
        text_append(&text, "%s", row);
        free(row);
    }
    text_append(&text, "\n");
    return text;
}

void md_rdf_write(struct md *md, const struct folder *folder)
{
    if (md->rdf.every == 0)
        return;
    const struct tally tally = take_tally(md);
    char *text = table(md, tally);
    if (ranks_is_root())
        folder_write(folder, FILE_RDF, text);
    free(text);
    free(tally.counts);
}
