/* The keys of the embedded atom method. */
#include "workloads/md/config.h"

#include "base/text.h"

#include <string.h>
#include <strings.h>

static enum eam_format choose_format(struct input *input, const char *path)
{
    static const char *const names[] = {
        [EAM_SINGLE] = "eam", [EAM_ALLOY] = "alloy", [EAM_FS] = "fs"};
    const char *dot = strrchr(path, '.'), *given = input_get(input, "md.eam_format")->text;
    for (enum eam_format format = EAM_SINGLE; format <= EAM_FS; format++)
        if (strcasecmp(given ? given : dot ? dot + 1 : "", names[format]) == 0) {
            input_resolve_text(input, "md.eam_format", names[format]);
            return format;
        }
    input_refuse(input, "md.eam_file", "does not end in .eam, .alloy or .fs. Set eam_format.");
}

static int element_named(const struct eam_file *file, const char *name)
{
    for (int element = 0; element < file->elements; element++)
        if (*name && strcasecmp(file->element[element].name, name) == 0)
            return element;
    return -1;
}

static int element_of_type(const struct md_config *config, const struct input *input, int type)
{
    const struct eam_file *file = &config->eam;
    const char *key = source_type_key(input, type, "element");
    const int named =
        element_named(file, key ? input_get(input, key)->text : config->source.name[type]);
    if (named >= 0)
        return named;
    if (file->format == EAM_SINGLE || (!key && file->elements == 1))
        return 0;
    if (!key && type < file->elements)
        return type;

    char *names = NULL;
    for (int element = 0; element < file->elements; element++)
        text_append(&names, "%s%s", names ? ", " : "", file->element[element].name);
    if (key)
        input_refuse(input, key, "is not in the EAM table, which has: %s.", names);
    input_refuse(input, "md.eam_file",
                 "has no element for type %d. Set element in [type.%d] to one of: %s.", type + 1,
                 type + 1, names);
}

void md_eam_read(struct md_config *config, struct input *input)
{
    if (!input_given(input, "md.eam_file"))
        input_refuse(input, "md.potential", "needs a table. Set eam_file.");
    if (input_section(input, "pair", 0))
        input_refuse_section(input, input_section(input, "pair", 0),
                             "is for Lennard-Jones, but the potential is eam. Remove it.");
    const char *path = input_get(input, "md.eam_file")->text;
    config->eam = eam_file_read(path, choose_format(input, path));
    config->cutoff = config->eam.cutoff;
    for (int type = 0; type < config->source.types; type++)
        config->element[type] = element_of_type(config, input, type);
}
