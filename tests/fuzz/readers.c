/* libFuzzer's entry points. FUZZ_READER chooses the reader. A file that it accepts also goes
 * through a dry run, so that what is worked out from its numbers is covered too.
 * A finding is a sanitizer's report, a leak, or any failure but a refusal of bad input. */
#include "held.h"

#include "base/memory.h"
#include "base/text.h"
#include "geometry/mesh.h"
#include "grid/field_file.h"
#include "parallel/ranks.h"
#include "run/run.h"
#include "workloads/md/data_file.h"
#include "workloads/md/eam_file.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#define SAMPLE "sample"
#define CASE "case.ini"

static const char *chosen;
static jmp_buf refusal;

static void write_file(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "w");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        abort();
}

static void dry_run(const char *path, int ranks)
{
    const char *no_watchdog[] = {"run.stall_timeout=0"}; /* whose thread lasts for the process */
    run_main(&(struct options){.input_path = path,
                               .overrides = no_watchdog,
                               .override_count = 1,
                               .dry_run = true,
                               .ranks = ranks});
}

static void dry_run_of(const char *input)
{
    write_file(CASE, input, strlen(input));
    dry_run(CASE, 1);
}

static void read_ini(int ranks)
{
    dry_run(SAMPLE, ranks);
}

static void read_field(int unused)
{
    (void)unused;
    struct field_file file = field_file_open(SAMPLE, NULL, "temperature");
    field_file_close(&file);
    dry_run_of("[heat]\nfile = " SAMPLE);
}

static void read_data(int lennard_jones)
{
    static struct md_source source;
    free(data_file_read(SAMPLE, lennard_jones, &source).items);
    dry_run_of("[run]\nworkload = md\n[md]\ndata_file = " SAMPLE);
}

static void read_eam(int format)
{
    static const char *const names[] = {"eam", "alloy", "fs"};
    struct eam_file file = eam_file_read(SAMPLE, (enum eam_format)format);
    eam_file_destroy(&file);
    char *input = text_format("[run]\nworkload = md\n[md]\neam_file = " SAMPLE "\neam_format = %s",
                              names[format]);
    dry_run_of(input);
    free(input);
}

static void read_stl(int unused)
{
    (void)unused;
    struct mesh mesh = mesh_read(SAMPLE, 1, (const double[3]){0});
    mesh_destroy(&mesh);
    dry_run_of("[run]\nworkload = sph\n[sph]\nspacing = 0.2\n[tank]\nmax = 2 2 2\n"
               "[fluid.a]\nmax = 2 2 1\n[obstacle.a]\nstl = " SAMPLE);
}

static void read_xyz(int unused)
{
    (void)unused;
    if (rename(SAMPLE, SAMPLE ".xyz") != 0)
        abort();
    dry_run_of("[run]\nworkload = md\n[md]\ndata_file = " SAMPLE ".xyz");
}

static void read_triplets(int tersoff)
{
    char *input = text_format("[run]\nworkload = md\n[md]\npotential_file = " SAMPLE
                              "\npotential = %s\nlattice_constant = 5.4\n[type.1]\nelement = Si",
                              tersoff ? "tersoff" : "sw");
    dry_run_of(input);
    free(input);
}

static void read_table(int motion)
{
    dry_run_of(motion ? "[run]\nworkload = sph\n[sph]\nspacing = 0.2\n[tank]\nmax = 2 2\n"
                        "motion_file = " SAMPLE "\n[fluid.a]\nmax = 2 1"
                      : "[heat]\ncells = 4 4\nconductivity = 1\nheat_capacity = 1\n"
                        "[face.x_min]\ntemperature = " SAMPLE);
}

static const struct reader {
    const char *name;
    void (*read)(int variant);
    int variant;
} READERS[] = {{"ini", read_ini, 1},
               {"ini", read_ini, 12},
               {"field", read_field, 0},
               {"data", read_data, true},
               {"data", read_data, false},
               {"eam", read_eam, EAM_SINGLE},
               {"eam", read_eam, EAM_ALLOY},
               {"eam", read_eam, EAM_FS},
               {"stl", read_stl, 0},
               {"xyz", read_xyz, 0},
               {"triplets", read_triplets, false},
               {"triplets", read_triplets, true},
               {"table", read_table, false},
               {"table", read_table, true}};

static void on_failure(enum status status, const char *message)
{
    if (status == STATUS_BAD_INPUT)
        longjmp(refusal, 1);
    error_print(message);
    abort();
}

static void try_reader(const struct reader *reader)
{
    if (setjmp(refusal)) {
        held_release();
        return;
    }
    reader->read(reader->variant);
    if (held_release() > 0)
        fail(STATUS_FAILED, "memory or a file was not released");
}

static void *held_json(size_t bytes)
{
    return memory_resize(NULL, (int64_t)bytes, 1);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    chosen = getenv("FUZZ_READER");
    bool known = false;
    for (int index = 0; chosen && index < LENGTH(READERS); index++)
        known = known || strcmp(READERS[index].name, chosen) == 0;
    if (!known)
        fail(STATUS_BAD_INPUT,
             "set FUZZ_READER to ini, field, data, eam, stl, xyz, triplets or table.");
    json_set_alloc_funcs(held_json, free);
    store_prepare();
    ranks_start();
    error_set_ending(on_failure);
    error_set_speaking(false);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* So that an input can name no file outside the working directory. */
    if (strcmp(chosen, "ini") == 0 &&
        (memchr(data, '/', size) || memchr(data, '~', size) || memchr(data, '$', size)))
        return 0;
    write_file(SAMPLE, data, size);
    for (int index = 0; index < LENGTH(READERS); index++)
        if (strcmp(READERS[index].name, chosen) == 0)
            try_reader(&READERS[index]);
    return 0;
}
