#include "io/catalog.h"

#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"
#include "io/store_private.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define UNFINISHED ".tmp"

/* The first bytes of a file. */
struct head {
    char text[2048];
    size_t bytes;
};

/* In these two, a question that HDF5 cannot answer shows damage, and not a stranger. */
static bool is_store(hid_t file)
{
    return H5Aexists(file, "format_version") != 0 && H5Aexists(file, STORE_CHECKSUM) != 0;
}

static bool is_trajectory(hid_t file)
{
    const htri_t labelled = H5Lexists(file, "parameters", H5P_DEFAULT);
    if (labelled <= 0)
        return labelled < 0;
    const hid_t attribute = H5Aopen_by_name(file, "h5md/creator", "name", H5P_DEFAULT, H5P_DEFAULT);
    const hid_t type = H5Aget_type(attribute), space = H5Aget_space(attribute);
    char *creator = NULL;
    const bool ours = H5Tis_variable_str(type) > 0 && H5Sget_simple_extent_npoints(space) == 1 &&
                      H5Aread(attribute, type, (void *)&creator) >= 0 && creator &&
                      strcmp(creator, "miniapp") == 0;
    H5free_memory(creator);
    H5Sclose(space);
    H5Tclose(type);
    H5Aclose(attribute);
    return ours;
}

/* Anybody's g(r) may have our heading. Ours is also given at the middles of equal bins from 0. */
static bool has_our_bins(const char *text)
{
    const char *first = strchr(text, '\n'), *second = first ? strchr(first + 1, '\n') : NULL;
    return second && (!second[1] || fabs(strtod(second, NULL) / strtod(first, NULL) - 3) < 1e-8);
}

static const struct form {
    const char *stem, *suffix;
    enum file_role role;
    const char *pattern;                 /* text: a shell pattern that its head matches */
    bool (*has_marks)(const char *text); /* text: what else its head must show, if anything */
    bool (*has_layout)(hid_t file);      /* HDF5 */
    const char *entry;                   /* a log: what comes before the step in a line */
} FORMS[FILE_KINDS] = {
    [FILE_RESULTS] = {"results", ".json", ROLE_ENDING,
                      .pattern = "{*\"format_version\":*\"workload\":*\"backend\":*"},
    [FILE_TRACE] = {"trace", ".json", ROLE_ENDING,
                    .pattern = "{\"otherData\": {\"creator\": \"miniapp\"*"},
    [FILE_FINAL_DATA] = {"final", ".data", ROLE_ENDING,
                         .pattern = "LAMMPS data file from miniapp*"},
    [FILE_RDF] = {"rdf", ".csv", ROLE_AVERAGE, .pattern = "r,g[,\r\n]*", .has_marks = has_our_bins},
    [FILE_CHECKPOINT] = {"checkpoint", ".h5", ROLE_STEP, .has_layout = is_store},
    [FILE_SERIES] = {"series", ".csv", ROLE_LOG, .pattern = "step,time[,\n]*", .entry = ""},
    [FILE_SNAPSHOT_INDEX] = {"snapshots", ".xdmf", ROLE_LOG,
                             .pattern = "<?xml*<Grid Name=\"snapshots\" GridType=\"Collection\"*",
                             .entry = "<Grid Name=\"step-"},
    [FILE_LAMMPS_DUMP] = {"dump", ".lammpstrj", ROLE_STEP,
                          .pattern =
                              "ITEM: TIMESTEP\n*vx vy vz ix iy iz\n" CATALOG_DUMP_INDENT "*"},
    [FILE_EXTXYZ] = {"dump", ".extxyz", ROLE_STEP, .pattern = "*\ncreator=miniapp Lattice=*"},
    [FILE_TRAJECTORY] = {"trajectory", ".h5md", ROLE_STEP, .has_layout = is_trajectory},
    [FILE_SNAPSHOT] = {"snapshot", ".h5", ROLE_STEP, .has_layout = is_store},
    [FILE_PROBE] = {"probe", ".json", ROLE_OTHER,
                    .pattern = "{*\"format_version\":*\"backend\":*\"ranks\": \\[*"},
    [FILE_SET_ASIDE] = {"set-aside-from", "", .role = ROLE_OTHER},
};

enum file_role catalog_role(enum file_kind kind)
{
    return FORMS[kind].role;
}

int64_t catalog_step_of_line(enum file_kind kind, const char *line)
{
    const size_t length = strlen(FORMS[kind].entry);
    return strncmp(line, FORMS[kind].entry, length) == 0 && isdigit((unsigned char)line[length])
               ? strtoll(line + length, NULL, 10)
               : -1;
}

char *catalog_name(struct file file)
{
    char *name = text_copy(FORMS[file.kind].stem);
    if (FORMS[file.kind].role == ROLE_STEP || file.kind == FILE_SET_ASIDE)
        text_append(&name, "-%09" PRId64, file.step);
    text_append(&name, "%s%s", FORMS[file.kind].suffix, file.unfinished ? UNFINISHED : "");
    return name;
}

char *catalog_path(const char *folder, struct file file)
{
    char *name = catalog_name(file), *path = text_format("%s/%s", folder, name);
    free(name);
    return path;
}

struct listing {
    struct file *files;
    int count;
};

/* A name is ours only if catalog_name() would give just that. */
static void list_name(const char *name, void *context)
{
    struct listing *listing = context;
    const char *dash = strrchr(name, '-');
    struct file file = {.step = dash ? strtoll(dash + 1, NULL, 10) : 0,
                        .unfinished = strstr(name, UNFINISHED)};
    for (; file.kind < FILE_KINDS; file.kind++) {
        if (strncmp(name, FORMS[file.kind].stem, strlen(FORMS[file.kind].stem)) != 0)
            continue;
        char *ours = catalog_name(file);
        if (strcmp(name, ours) == 0) {
            listing->files = memory_resize(listing->files, listing->count + 1, sizeof file);
            listing->files[listing->count++] = file;
        }
        free(ours);
    }
}

static int compare_files(const void *a, const void *b)
{
    const struct file *first = a, *second = b;
    return first->kind != second->kind
               ? (int)first->kind - (int)second->kind
               : (first->step > second->step) - (first->step < second->step);
}

struct file *catalog_list(const char *folder, int *count)
{
    struct listing listing = {memory_alloc(0, sizeof *listing.files), 0};
    file_visit_folder(folder, list_name, &listing);
    qsort(listing.files, (size_t)listing.count, sizeof *listing.files, compare_files);
    *count = listing.count;
    return listing.files;
}

int64_t *catalog_steps(const char *folder, enum file_kind kind, int *count)
{
    int listed;
    struct file *files = catalog_list(folder, &listed);
    int64_t *steps = memory_alloc(listed, sizeof *steps);
    *count = 0;
    for (const struct file *file = files; file < files + listed; file++)
        if (file->kind == kind && !file->unfinished)
            steps[(*count)++] = file->step;
    free(files);
    return steps;
}

static bool read_head(const char *path, struct head *head)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return false;
    head->bytes = fread(head->text, 1, sizeof head->text - 1, file);
    head->text[head->bytes] = '\0';
    const bool read = !ferror(file);
    return fclose(file) == 0 && read;
}

static bool is_text(const struct head *head)
{
    for (size_t at = 0; at < head->bytes; at++)
        if (iscntrl((unsigned char)head->text[at]) && !isspace((unsigned char)head->text[at]))
            return false;
    return head->bytes > 0 && head->text[0] != '\x89'; /* how HDF5 starts */
}

/* What HDF5 cannot open, and is not text, is taken for a file of ours that was damaged. */
static bool is_our_hdf5(const char *path, struct file file, const struct head *head)
{
    if (is_text(head))
        return false;
    const hid_t opened = file.unfinished ? -1 : H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    const bool ours = opened < 0 || FORMS[file.kind].has_layout(opened);
    H5Fclose(opened);
    return ours;
}

bool catalog_has_frames(const char *folder, struct file file)
{
    char *path = catalog_path(folder, file);
    const hid_t opened =
        file.kind == FILE_TRAJECTORY ? H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT) : -1;
    const bool any = opened >= 0 && H5Lexists(opened, "particles", H5P_DEFAULT) > 0;
    H5Fclose(opened);
    free(path);
    return any;
}

static bool has_our_contents(const char *path, struct file file)
{
    const struct form *form = &FORMS[file.kind];
    struct stat status;
    struct head head;
    if (stat(path, &status) != 0)
        return false;
    if (file.kind == FILE_SET_ASIDE)
        return S_ISDIR(status.st_mode) && file.unfinished;
    if (!S_ISREG(status.st_mode) || !read_head(path, &head))
        return false;
    if (form->has_layout)
        return is_our_hdf5(path, file, &head);
    if (file.unfinished && !head.text[0])
        return true;
    const char *text = text_skip_bom(head.text);
    return fnmatch(form->pattern, text, 0) == 0 && (!form->has_marks || form->has_marks(text));
}

enum owner catalog_owner(const char *folder, struct file file)
{
    char *path = catalog_path(folder, file);
    struct stat status;
    const enum owner owner = lstat(path, &status) != 0       ? OWNER_NOBODY
                             : !has_our_contents(path, file) ? OWNER_OTHER
                             : S_ISLNK(status.st_mode)       ? OWNER_LINK
                                                             : OWNER_US;
    free(path);
    return owner;
}

int64_t *catalog_readable_steps(const char *folder, enum file_kind kind, int64_t after, int *count)
{
    int listed;
    int64_t *steps = catalog_steps(folder, kind, &listed);
    *count = 0;
    for (int index = 0; index < listed; index++) {
        const struct file file = {kind, steps[index], false};
        const enum owner owner = file.step > after ? catalog_owner(folder, file) : OWNER_NOBODY;
        if (owner == OWNER_US || owner == OWNER_LINK)
            steps[(*count)++] = file.step;
    }
    return steps;
}
