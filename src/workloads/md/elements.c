/* Which element of a potential's file each type is, and whether a data file's masses bear that out.
 */
#include "workloads/md/config.h"

#include "base/text.h"
#include "workloads/md/periodic_table.h"

#include <strings.h>

/* NaN if the file has none, or gives every type the placeholder 1. */
static double mass_in_file(const struct md_source *source, int type)
{
    for (int other = 0; other < source->types; other++)
        if (source->mass[other] != 1)
            return source->mass[type];
    return NAN;
}

static const char *name_of(const struct md_element *element)
{
    return *element->name ? element->name : "unnamed element";
}

/* For a refusal, which never frees it. */
static char *names_of(const struct md_elements *file)
{
    char *names = NULL;
    for (int element = 0; element < file->count; element++)
        text_append(&names, "%s%s", names ? ", " : "", name_of(&file->of[element]));
    return names;
}

static int element_named(const struct md_elements *file, const char *name)
{
    for (int element = 0; element < file->count; element++)
        if (*name && strcasecmp(file->of[element].name, name) == 0)
            return element;
    return -1;
}

static int element_by_key(const struct md_config *config, const struct input *input,
                          const char *key)
{
    const struct md_elements *file = &config->elements;
    const int named = *file->of[0].name ? element_named(file, input_get(input, key)->text) : 0;
    if (named < 0)
        input_refuse(input, key, "is not in the %s, which has: %s.", config->potential->file_noun,
                     names_of(file));
    return named;
}

/* Whether a type with this atomic number (or 0) and this mass (or NaN) can be the element. */
static bool can_be(int number, double mass, const struct md_element *element)
{
    const int own_number = element_with_name(element->name);
    if (number && own_number)
        return number == own_number;
    return isnan(mass) || isnan(element->mass) || mass_agrees(mass, element->mass);
}

/* The table's order counts only where the data file does not speak against it. The order
 * of a file of triplets means nothing. */
static int element_by_source(const struct md_config *config, const struct input *input, int type)
{
    const struct md_elements *file = &config->elements;
    const int named = element_named(file, config->source.name[type]);
    if (named >= 0)
        return named;

    const int by_order = file->count == 1                       ? 0
                         : config->potential->formula == MD_EAM ? type
                                                                : file->count;
    const int by_name = element_with_name(config->source.name[type]);
    const double mass = mass_in_file(&config->source, type);
    int found = -1, count = 0;
    for (int element = 0; element < file->count; element++)
        if (can_be(by_name, mass, &file->of[element])) {
            if (element == by_order)
                return element;
            found = element;
            count++;
        }
    if (count == 1)
        return found;

    const int number = by_name ? by_name : element_with_mass(mass);
    if (count == 0 && number)
        input_refuse(input, config->potential->file_key,
                     "has no %s, which type %d of the data file is by its %s. Use a table that has "
                     "it, or set element in [type.%d] to one of: %s.",
                     element_symbol(number), type + 1, by_name ? "name" : "mass", type + 1,
                     names_of(file));
    if (count > 0 || by_order >= file->count)
        input_refuse(input, config->potential->file_key,
                     "has no element for type %d. Set element in [type.%d] to one of: %s.",
                     type + 1, type + 1, names_of(file));
    return by_order;
}

int md_element_of(const struct md_config *config, const struct input *input, int type)
{
    const char *key = source_type_key(input, type, "element");
    if (!key)
        return element_by_source(config, input, type);
    const int element = element_by_key(config, input, key);
    const int named = element_named(&config->elements, config->source.name[type]);
    if (named >= 0 && named != element && input_is_new(input, key))
        warn("type %d is %s in the data file, and [type.%d] makes it %s. Remove element there to "
             "keep the file's.",
             type + 1, config->source.name[type], type + 1, config->elements.of[element].name);
    return element;
}

/* Whether the input makes the type another element than the data file does. */
static bool is_recast(const struct md_config *config, const struct input *input, int type)
{
    const int in_file = element_with_name(config->source.name[type]);
    if (!source_type_key(input, type, "element"))
        return false;
    return in_file ? in_file != element_with_name(config->elements.of[config->element[type]].name)
                   : mass_is_of_an_element(config->source.mass[type]);
}

double md_eam_mass(const struct md_config *config, const struct input *input, int type)
{
    const struct md_element *element = &config->elements.of[config->element[type]];
    const double in_file = mass_in_file(&config->source, type);
    if (!isnan(in_file) && !mass_agrees(in_file, element->mass) && !is_recast(config, input, type))
        input_refuse(input, "md.data_file",
                     "gives type %d the mass %g, but the EAM table's %s has %g. Set mass in "
                     "[type.%d] to the one that you mean, or set its element.",
                     type + 1, in_file, name_of(element), element->mass, type + 1);
    return element->mass;
}

double md_mass_of_source(const struct md_config *config, int type)
{
    const struct md_source *source = &config->source;
    const struct md_element *element = &config->elements.of[config->element[type]];
    if (!(element->mass > 0))
        return source->mass[type];
    const int named = element_with_name(source->name[type]);
    const bool is_of_another = named && named != element_with_name(element->name) &&
                               mass_agrees(source->mass[type], element_weight(named));
    return is_of_another ? NAN : mass_in_file(source, type);
}

const char *md_type_name(const struct md_config *config, int type)
{
    const char *name = config->elements.of[config->element[type]].name;
    return *name ? name : config->source.name[type];
}

void md_eam_forget_unused(struct md_config *config)
{
    for (int type = 0; type < config->source.types; type++) {
        config->source.mass[type] = NAN;
        if (element_named(&config->elements, config->source.name[type]) < 0)
            *config->source.name[type] = '\0';
    }
}
