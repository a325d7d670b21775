/* The command line. */
#pragma once

#include <stdbool.h>
#include <time.h>

/* The paths are expanded copies. The overrides are borrowed from argv. */
struct options {
    const char *input_path; /* NULL for a probe, or a restart from a checkpoint alone */
    const char **overrides; /* section.key=value */
    int override_count;
    const char *restart; /* a file, "auto", or NULL for a new run */
    bool overwrite;
    bool dry_run;
    bool probe;
    bool each;      /* rank solves the whole problem alone */
    int ranks;      /* to plan for */
    char **command; /* argv */
    time_t started;
};

/* Call it once MPI runs, so that a mistake is reported once. */
struct options options_parse(int argc, char **argv);
void options_destroy(struct options *options);

bool options_ask_dry_run(int argc, char **argv);
bool options_restart_is_auto(const struct options *options);
