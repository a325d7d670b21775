/* Memory that processes share: a file with no name, so a killed job leaves nothing behind. Others
 * open it through /proc. */
#include "device.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct handle {
    int process, file;
    ino_t inode; /* in another container, those two numbers can mean another file */
};

static struct handle handle_of(const struct device_share *share)
{
    struct handle handle;
    memcpy(&handle, share->handle, sizeof handle);
    return handle;
}

static const char *map(struct device_share *share, int file)
{
    void *memory = mmap(NULL, (size_t)share->bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    share->memory = memory == MAP_FAILED ? NULL : memory;
    return share->memory ? NULL : strerror(errno);
}

const char *device_share_create(struct device_share *share, int64_t bytes)
{
    *share = (struct device_share){.bytes = bytes};
    const int file = memfd_create("miniapp", MFD_CLOEXEC);
    if (file < 0)
        return strerror(errno);
    struct stat status;
    const char *cause =
        ftruncate(file, bytes) != 0 || fstat(file, &status) != 0 ? strerror(errno) : NULL;
    if (!cause) {
        memcpy(share->handle, &(struct handle){getpid(), file, status.st_ino},
               sizeof(struct handle));
        cause = map(share, file);
    }
    if (cause)
        close(file);
    return cause;
}

const char *device_share_attach(struct device_share *share)
{
    const struct handle handle = handle_of(share);
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", handle.process, handle.file);
    share->memory = NULL;
    struct stat status;
    if (stat(path, &status) != 0)
        return strerror(errno);
    if (status.st_ino != handle.inode || status.st_size != share->bytes)
        return "the ranks do not see each other's processes";
    const int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return strerror(errno);
    const char *cause = map(share, file);
    close(file);
    return cause;
}

void device_share_detach(struct device_share *share)
{
    if (share->memory)
        munmap(share->memory, (size_t)share->bytes);
    share->memory = NULL;
}

void device_share_destroy(struct device_share *share)
{
    if (share->memory)
        close(handle_of(share).file);
    device_share_detach(share);
}
