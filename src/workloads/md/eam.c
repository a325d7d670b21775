/* The keys of the embedded atom method. */
#include "workloads/md/config.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static enum eam_format choose_format(struct input *input, const char *path)
{
    static const char *const names[] = {
        [EAM_SINGLE] = "eam", [EAM_ALLOY] = "alloy", [EAM_FS] = "fs"};
    const bool known =
        input_given(input, "md.eam_format") || input_keeps_default(input, "md.eam_format");
    const char *dot = strrchr(path, '.'),
               *given = known ? input_get(input, "md.eam_format")->text : NULL;
    for (enum eam_format format = EAM_SINGLE; format <= EAM_FS; format++)
        if (strcasecmp(given ? given : dot ? dot + 1 : "", names[format]) == 0) {
            input_resolve_text(input, "md.eam_format", names[format]);
            return format;
        }
    input_refuse(input, "md.eam_file", "does not end in .eam, .alloy or .fs. Set eam_format.");
}

void md_eam_read(struct md_config *config, struct input *input, const struct checkpoint *restart)
{
    if (!input_given(input, "md.eam_file"))
        input_refuse(input, "md.potential", "needs a table. Set eam_file.");
    const char *path = input_get(input, "md.eam_file")->text;
    config->eam = eam_file_read(path, choose_format(input, path));
    config->cutoff = config->eam.cutoff;
    config->elements.count = config->eam.elements;
    memcpy(config->elements.of, config->eam.element, sizeof config->elements.of);
    if (restart->format == 1)
        md_eam_forget_unused(config);
    /* Nor did [md] mass count in those, so it stays out until it is set anew. */
    if (restart->store && !input_is_new(input, "md.mass") &&
        (restart->format == 1 || !value_is_set(input_before(input, "md.mass"))))
        input_exclude(input, "md.mass", "md.eam_file", "the table gives the masses");
    for (int type = 0; type < config->source.types; type++)
        config->element[type] = md_element_of(config, input, type);
}

void md_eam_exclude(const struct md_config *config, struct input *input)
{
    char *reason = text_format("the potential is %s", config->potential->name);
    input_exclude(input, "md.eam_file", "md.potential", reason);
    input_exclude(input, "md.eam_format", "md.potential", reason);
    for (int type = 0; type < config->source.types && !config->potential->file_key; type++) {
        const char *key = source_type_key(input, type, "element");
        if (key && strcasecmp(input_get(input, key)->text, config->source.name[type]) != 0)
            input_exclude(input, key, "md.potential", reason);
    }
    free(reason);
}
