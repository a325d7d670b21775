#include "run/help.h"

#include "build_info.h"
#include "device.h"
#include "parallel/ranks.h"
#include "run/keys.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "Usage: [mpirun -n N | srun -nN] miniapp INPUT.ini [section.key=value ...] [options]\n"
    "       [mpirun -n N | srun -nN] miniapp --restart FILE [section.key=value ...] [options]\n"
    "\n"
    "  --restart FILE | auto   go on from a checkpoint, with its settings and what has been\n"
    "                          changed since. auto takes the newest sound one in the output\n"
    "                          folder, and starts at step 0 if there are none\n"
    "  --overwrite             let a new run remove the folder's earlier output and checkpoints.\n"
    "                          Without it, output is set aside and checkpoints are refused\n"
    "  --dry-run [--ranks N]   check the input; print the decomposition and the memory per rank\n"
    "  --each                  every rank solves the whole problem alone, into rank-N within the\n"
    "                          output folder, to hold devices against each other\n"
    "  --probe                 with no input file: measure each rank's device and links into\n"
    "                          probe.json. It takes output.directory, and of [parallel]\n"
    "                          transport, gpu_aware, shared_staging and delay\n"
    "  --help [WORKLOAD]       this text, with the keys of all workloads or of one\n"
    "  --version\n"
    "\n"
    "Exit codes: 0 finished and valid; 1 failed while running; 2 bad input; 3 a check of the\n"
    "solution failed; 75 stopped early with a checkpoint.\n";

/* Under a heading for each section. *latest is the name of the key printed before. */
static void print_keys(const struct key *keys, const char **latest)
{
    for (const struct key *key = keys; key->name; *latest = key++->name) {
        const int section = (int)(strrchr(key->name, '.') - key->name);
        if (strncmp(key->name, *latest, (size_t)section + 1) != 0)
            printf("\n[%.*s]\n", section, key->name);
        char *takes = key_describe(key);
        printf("  %s%s%s  (%s%s%s)\n      %s\n", key->name + section + 1,
               key->fallback ? " = " : "", key->fallback ? key->fallback : "", takes,
               key->unit ? "; in " : "", key->unit ? key->unit : "", key->help);
        free(takes);
    }
}

static void print_help(const struct workload *only)
{
    printf("%s\nWorkloads:\n", USAGE);
    for (const struct workload *const *workload = workloads; *workload; workload++)
        printf("  %-10s%s; %" PRId64 " steps by default\n", (*workload)->name,
               (*workload)->description, (*workload)->default_steps);

    const char *latest = "";
    print_keys(problem_keys, &latest);
    print_keys(job_keys, &latest);
    for (const struct workload *const *workload = workloads; *workload; workload++)
        if (!only || only == *workload)
            print_keys((*workload)->keys, &latest);
}

bool help_answer(int argc, char **argv)
{
    for (int index = 1; index < argc; index++) {
        const bool help = strcmp(argv[index], "--help") == 0 || strcmp(argv[index], "-h") == 0;
        if (!help && strcmp(argv[index], "--version") != 0)
            continue;
        if (ranks_launched_as() != 0)
            return true;
        /* A workload's name has no dot or dash, unlike what else could follow. */
        const char *next = argv[index + 1];
        if (help)
            print_help(next && !strpbrk(next, ".-") ? workload_named(next, NULL) : NULL);
        else
            printf("miniapp %s (%s)\n", BUILD_VERSION, device_backend());
        return true;
    }
    return false;
}
