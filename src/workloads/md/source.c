#include "workloads/md/source.h"

#include "base/input_changes.h"
#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void source_clear(struct md_source *source)
{
    memset(source, 0, sizeof *source);
    for (int a = 0; a < MD_MAX_TYPES; a++) {
        source->mass[a] = NAN;
        for (int b = 0; b < MD_MAX_TYPES; b++)
            source->pair[a][b] = (struct lj_pair){NAN, NAN, NAN};
    }
}

static struct label attribute_of_type(const char *what, int type)
{
    struct label name;
    snprintf(name.text, sizeof name.text, "source_%s_%d", what, type + 1);
    return name;
}

void source_save(const struct md_source *source, struct store *checkpoint)
{
    const int64_t counts[] = {source->atoms, source->highest_label, source->types};
    store_put_integers(checkpoint, "source_counts", counts, LENGTH(counts));
    store_put_reals(checkpoint, "source_lo", source->lo, 3);
    store_put_reals(checkpoint, "source_length", source->length, 3);
    store_put_integers(checkpoint, "source_type_counts", source->type_count, source->types);
    store_put_text(checkpoint, "source_units", source->units);
    store_put_reals(checkpoint, "source_masses", source->mass, source->types);
    for (int type = 0; type < source->types; type++) {
        store_put_text(checkpoint, attribute_of_type("name", type).text, source->name[type]);
        store_put_reals(checkpoint, attribute_of_type("pairs", type).text,
                        (const double *)source->pair[type], 3 * source->types);
    }
}

static void load_name(char name[MD_NAME_BYTES], struct store *checkpoint, const char *attribute)
{
    char *text = store_get_text(checkpoint, attribute);
    snprintf(name, MD_NAME_BYTES, "%s", text);
    free(text);
}

void source_load(struct md_source *source, struct store *checkpoint)
{
    int64_t counts[3];
    store_get_integers(checkpoint, "source_counts", counts, LENGTH(counts));
    source_clear(source);
    source->atoms = counts[0];
    source->highest_label = counts[1];
    source->types = (int)min64(counts[2], MD_MAX_TYPES);
    store_get_reals(checkpoint, "source_lo", source->lo, 3);
    store_get_reals(checkpoint, "source_length", source->length, 3);
    store_get_integers(checkpoint, "source_type_counts", source->type_count, source->types);
    store_get_reals(checkpoint, "source_masses", source->mass, source->types);
    if (store_has_attribute(checkpoint, "source_units"))
        load_name(source->units, checkpoint, "source_units");
    for (int type = 0; type < source->types; type++) {
        load_name(source->name[type], checkpoint, attribute_of_type("name", type).text);
        store_get_reals(checkpoint, attribute_of_type("pairs", type).text,
                        (double *)source->pair[type], 3 * source->types);
    }
}

static char *describe(const struct md_source *source)
{
    char *text = NULL;
    for (int type = 0; type < source->types; type++)
        text_append(&text, "%s%" PRId64, type > 0 ? " + " : "", source->type_count[type]);
    text_append(&text, " atoms in a box of %.12g x %.12g x %.12g at (%.12g, %.12g, %.12g)",
                source->length[0], source->length[1], source->length[2], source->lo[0],
                source->lo[1], source->lo[2]);
    return text;
}

static bool is_same(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

static bool have_same_types(const struct md_source *one, const struct md_source *other)
{
    bool same = true;
    for (int a = 0; a < one->types; a++) {
        same = same && is_same(one->mass[a], other->mass[a]) &&
               strcmp(one->name[a], other->name[a]) == 0;
        for (int b = 0; b < one->types; b++) {
            const struct lj_pair *first = &one->pair[a][b], *second = &other->pair[a][b];
            same = same && is_same(first->epsilon, second->epsilon) &&
                   is_same(first->sigma, second->sigma) && is_same(first->cutoff, second->cutoff);
        }
    }
    return same;
}

void source_compare(const struct md_source *source, struct store *checkpoint,
                    const struct input *input)
{
    struct md_source *saved = memory_alloc(1, sizeof *saved);
    source_load(saved, checkpoint);
    char *was = describe(saved), *is = describe(source);
    if (strcmp(was, is) != 0)
        input_refuse(input,
                     input_given(input, "md.data_file") ? "md.data_file" : "md.lattice_cells",
                     "gives %s, but %s has %s. A restart cannot change that: set it back, or start "
                     "a new run.",
                     is, store_path(checkpoint), was);
    if (have_same_types(saved, source))
        input_refuse_change(input, "md.data_file"); /* it could only differ in the atoms */
    free(is);
    free(was);
    free(saved);
}

void source_types_of_section(const struct input *input, const char *section, int types, int count,
                             int named[])
{
    char *rest = strchr(section, '.');
    for (int index = 0; index < count; index++) {
        const long type =
            isdigit((unsigned char)rest[1]) && rest[1] != '0' ? strtol(rest + 1, &rest, 10) : 0;
        if (type < 1 || type > types || *rest != (index + 1 < count ? '-' : '\0'))
            input_refuse_section(
                input, section, "does not name %s. Write it as in [%s], with types from 1 to %d.",
                count == 1 ? "a type" : "two types", count == 1 ? "type.1" : "pair.1-2", types);
        named[index] = (int)type - 1;
    }
}

const char *source_type_key(const struct input *input, int type, const char *key)
{
    const char *section;
    for (int index = 0; (section = input_section(input, "type", index)); index++) {
        int named;
        source_types_of_section(input, section, MD_MAX_TYPES, 1, &named);
        if (named == type && input_given(input, input_key_in(input, section, key)))
            return input_key_in(input, section, key);
    }
    return NULL;
}
