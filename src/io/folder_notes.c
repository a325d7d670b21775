#include "io/folder_notes.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool name_note(char path[PATH_MAX], const char *notes, int rank)
{
    return snprintf(path, PATH_MAX, "%s/rank-%d.txt", notes, rank) < PATH_MAX;
}

bool folder_leave_note(const char *notes, int rank, const char *text)
{
    char path[PATH_MAX];
    if (!name_note(path, notes, rank))
        return false;
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0777); /* most are there; if one is not, open() says so */
    }
    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    const bool written = file >= 0 && write(file, text, strlen(text)) == (ssize_t)strlen(text);
    return file >= 0 && close(file) == 0 && written;
}

bool folder_read_note(const char *notes, int rank, char text[NOTE_BYTES])
{
    char path[PATH_MAX];
    const int file = name_note(path, notes, rank) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return false;
    const ssize_t bytes = read(file, text, NOTE_BYTES - 1);
    text[bytes > 0 ? bytes : 0] = '\0';
    return close(file) == 0 && bytes > 0;
}
