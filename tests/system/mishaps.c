/* Preloaded into a run, it makes the disk or the host behave as these variables say:
 *
 *   MISHAP_CALL, MISHAP_FILE, MISHAP_RANK   pwrite or fsync, a part of a file's name, and a rank
 *   MISHAP_ERRNO                            that call fails so
 *   MISHAP_GATE                             or it makes GATE.reached, and waits until GATE exists
 *   MISHAP_FILE_SYSTEM                      the magic number that every folder has
 *   MISHAP_MEMINFO                          a file in place of /proc/meminfo
 *
 * It also prints each stripe count that MPI-IO is given. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

ssize_t our_pwrite(int file, const void *bytes, size_t count, off_t offset) __asm__("pwrite");
ssize_t our_pwrite64(int file, const void *bytes, size_t count, off_t offset) __asm__("pwrite64");
int our_fsync(int file) __asm__("fsync");
int our_fstatfs(int file, struct statfs *system) __asm__("fstatfs");
FILE *our_fopen(const char *path, const char *mode) __asm__("fopen");

static const char *variable(const char *name, const char *fallback)
{
    const char *value = getenv(name);
    return value ? value : fallback;
}

static bool fails(const char *call, int file)
{
    if (strcmp(call, variable("MISHAP_CALL", "")) != 0 ||
        strcmp(variable("OMPI_COMM_WORLD_RANK", variable("SLURM_PROCID", "0")),
               variable("MISHAP_RANK", "0")) != 0)
        return false;
    char link[PATH_MAX], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    if (readlink(link, path, sizeof path - 1) < 0 || !strstr(path, variable("MISHAP_FILE", "")))
        return false;
    const char *gate = getenv("MISHAP_GATE");
    if (gate) {
        snprintf(path, sizeof path, "%s.reached", gate);
        close(open(path, O_WRONLY | O_CREAT, 0666));
        while (access(gate, F_OK) != 0)
            usleep(1000);
    }
    errno = (int)strtol(variable("MISHAP_ERRNO", "0"), NULL, 10);
    return errno != 0;
}

ssize_t our_pwrite(int file, const void *bytes, size_t count, off_t offset)
{
    return fails("pwrite", file) ? -1 : syscall(SYS_pwrite64, file, bytes, count, offset);
}

ssize_t our_pwrite64(int file, const void *bytes, size_t count, off_t offset)
{
    return our_pwrite(file, bytes, count, offset);
}

int our_fsync(int file)
{
    return fails("fsync", file) ? -1 : (int)syscall(SYS_fsync, file);
}

int our_fstatfs(int file, struct statfs *system)
{
    const int result = (int)syscall(SYS_fstatfs, file, system);
    if (getenv("MISHAP_FILE_SYSTEM"))
        system->f_type = strtol(variable("MISHAP_FILE_SYSTEM", ""), NULL, 0);
    return result;
}

FILE *our_fopen(const char *path, const char *mode)
{
    FILE *(*real)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen");
    return real(strcmp(path, "/proc/meminfo") == 0 ? variable("MISHAP_MEMINFO", path) : path, mode);
}

int MPI_File_open(MPI_Comm comm, const char *filename, int amode, MPI_Info info, MPI_File *fh)
{
    char stripes[32] = "none";
    int found;
    PMPI_Info_get(info, "striping_factor", sizeof stripes - 1, stripes, &found);
    fprintf(stderr, "stripes of %s: %s\n", filename, stripes);
    return PMPI_File_open(comm, filename, amode, info, fh);
}
