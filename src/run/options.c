#include "run/options.h"

#include "base/error.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/path.h"
#include "parallel/ranks.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PLANNED_RANKS = 1000000 };

bool options_ask_dry_run(int argc, char **argv)
{
    bool asked = false;
    for (int index = 1; index < argc; index++)
        asked = asked || strcmp(argv[index], "--dry-run") == 0;
    return asked;
}

bool options_restart_is_auto(const struct options *options)
{
    return options->restart && strcmp(options->restart, "auto") == 0;
}

/* The value of `--name VALUE` or `--name=VALUE` at *argument, or NULL for another argument. */
static const char *take_value(char ***argument, const char *name)
{
    const char *text = **argument;
    const size_t length = strlen(name);
    if (strncmp(text, name, length) != 0 || (text[length] != '\0' && text[length] != '='))
        return NULL;
    const char *value = text[length] == '=' ? text + length + 1 : *++*argument;
    if (!value || !*value || strncmp(value, "--", 2) == 0)
        fail(STATUS_BAD_INPUT, "%s needs a value. See --help.", name);
    return value;
}

static int planned_ranks(const struct options *options, const char *text)
{
    int64_t ranks;
    if (!options->dry_run)
        fail(STATUS_BAD_INPUT,
             "--ranks goes with --dry-run. For a real run, use mpirun -n %s or "
             "srun -n%s.",
             text, text);
    if (number_parse_integer(text, &ranks) || ranks < 1 || ranks > MAX_PLANNED_RANKS)
        fail(STATUS_BAD_INPUT, "--ranks %s is not a count from 1 to %d.", text, MAX_PLANNED_RANKS);
    return (int)ranks;
}

static char *resolved(const char *text)
{
    char *problem, *path = path_resolve(text, ".", &problem);
    if (problem)
        fail(STATUS_BAD_INPUT, "command line: %s %s.", text, problem);
    return path;
}

struct options options_parse(int argc, char **argv)
{
    struct options options = {.overrides = memory_alloc(argc, sizeof *options.overrides),
                              .dry_run = options_ask_dry_run(argc, argv),
                              .ranks = ranks_count(),
                              .command = argv,
                              .started = time(NULL)};
    const char *restart_path = NULL;
    for (char **argument = argv + 1; *argument; argument++) {
        const char *restart = take_value(&argument, "--restart");
        const char *ranks = restart ? NULL : take_value(&argument, "--ranks");
        const char *text = *argument;
        if (restart)
            restart_path = restart;
        else if (ranks)
            options.ranks = planned_ranks(&options, ranks);
        else if (strcmp(text, "--overwrite") == 0)
            options.overwrite = true;
        else if (strcmp(text, "--each") == 0)
            options.each = true;
        else if (strcmp(text, "--probe") == 0)
            options.probe = true;
        else if (text[0] == '-' && strcmp(text, "--dry-run") != 0)
            fail(STATUS_BAD_INPUT, "%s is not an option. See --help.", text);
        else if (text[0] != '-' && !options.input_path && (!strchr(text, '=') || file_exists(text)))
            options.input_path = resolved(text);
        else if (text[0] != '-')
            options.overrides[options.override_count++] = text;
    }
    if (restart_path)
        options.restart = resolved(restart_path);
    if (options.probe && (options.input_path || options.restart || options.overwrite ||
                          options.dry_run || options.each))
        fail(STATUS_BAD_INPUT, "--probe takes no input file and no other option. See --help.");
    if (!options.input_path && options_restart_is_auto(&options))
        fail(STATUS_BAD_INPUT,
             "--restart auto needs the input file. Give it, or name a checkpoint.");
    if (!options.probe && !options.input_path && !options.restart)
        fail(STATUS_BAD_INPUT, "no input file. Usage: miniapp INPUT.ini [section.key=value ...] "
                               "[options]. See --help.");
    if (options.each && options.dry_run)
        fail(STATUS_BAD_INPUT,
             "--each does not go with --dry-run. Leave it out, and use one rank.");
    options.ranks = options.each ? 1 : options.ranks;
    return options;
}

void options_destroy(struct options *options)
{
    free((char *)options->input_path);
    free((char *)options->restart);
    free(options->overrides);
}
