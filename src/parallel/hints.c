#include "parallel/hints.h"

#include "base/text.h"
#include "parallel/ranks.h"

#include <mpi.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

/* With MPI_INFO_NULL, this only checks them. */
static bool put_hints(const char *hints, MPI_Info info)
{
    char *text = text_copy(hints), *rest = text;
    bool sound = true;
    for (char *value; sound && (value = strtok_r(rest, " \t", &rest));) {
        const char *name = strsep(&value, "=");
        sound = *name && value && *value && strlen(name) < MPI_MAX_INFO_KEY - 1 &&
                strlen(value) < MPI_MAX_INFO_VAL - 1;
        if (sound && info != MPI_INFO_NULL)
            MPI_CHECK(MPI_Info_set(info, name, value));
    }
    free(text);
    return sound;
}

bool hints_are_sound(const char *hints)
{
    return put_hints(hints, MPI_INFO_NULL);
}

/* In opening a file, Open MPI 4 takes a semaphore of the node's that is named after the file. A run
 * that is killed just then leaves it taken, and the next one would wait for ever. */
static void remove_stale_semaphore(const char *path)
{
    char *name = text_format("/OMPIO_%s", basename(path));
    sem_unlink(name); /* there is seldom one */
    free(name);
}

void hints_create_file(const char *path, const char *hints)
{
    MPI_Info info;
    MPI_File file;
    MPI_CHECK(MPI_Info_create(&info));
    put_hints(hints, info);
    remove_stale_semaphore(path);
    char *action = text_format("creating %s through MPI-IO", path);
    const int mode = MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_WRONLY;
    ranks_check(MPI_File_open(MPI_COMM_SELF, path, mode, info, &file), action);
    ranks_check(MPI_File_close(&file), action);
    MPI_CHECK(MPI_Info_free(&info));
    free(action);
}
