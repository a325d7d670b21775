#include "workloads/variant.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

const struct variant *variant_choose(const struct input *input, const char *workload)
{
    const char *name = input_get(input, "run.kernels")->text;
    if (strcmp(name, "tuned") == 0)
        return NULL;
    for (const struct variant *variant = variants_listed(); variant->name; variant++)
        if (strcmp(variant->workload, workload) == 0 && strcasecmp(variant->name, name) == 0)
            return variant;

    char *names = text_copy("tuned");
    for (const struct variant *variant = variants_listed(); variant->name; variant++)
        if (strcmp(variant->workload, workload) == 0)
            text_append(&names, ", %s", variant->name);
    input_refuse(input, "run.kernels", "is not a choice for %s in this %s build. It takes: %s.",
                 workload, device_backend(), names);
}
