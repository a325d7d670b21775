#include "geometry/stl.h"

#include "base/memory.h"
#include "base/words.h"

#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { TITLE_BYTES = 80, HEADER_BYTES = 84, RECORD_BYTES = 50, NORMAL_BYTES = 12 };
enum { MAX_TRIANGLES = 50000000 };
static const double LARGEST = 1e30;

/* A binary file with the most triangles fits. */
static const double MAX_BYTES = 2.6e9;

enum { MAX_PADDING_BYTES = 65536 };

static uint32_t word_at(const unsigned char *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return le32toh(word);
}

static struct triangle *read_binary(FILE *file, const char *path, int64_t count)
{
    struct triangle *triangles = memory_alloc(count, sizeof *triangles);
    for (int64_t index = 0; index < count; index++) {
        unsigned char record[RECORD_BYTES];
        if (fread(record, sizeof record, 1, file) != 1)
            fail(STATUS_BAD_INPUT, "%s: cannot read triangle %" PRId64 ".", path, index + 1);
        for (size_t number = 0; number < 9; number++) {
            const uint32_t word = word_at(record + NORMAL_BYTES + number * sizeof word);
            float value;
            memcpy(&value, &word, sizeof value);
            if (!(fabsf(value) <= LARGEST))
                fail(STATUS_BAD_INPUT,
                     "%s: triangle %" PRId64 " has the coordinate %g. Export the file again.", path,
                     index + 1, value);
            triangles[index].corner[number / 3][number % 3] = value;
        }
    }
    return triangles;
}

/* Editors and transfers add a line end or fill up a block, and some programs add a last word. What
 * could hold a triangle that the header does not count is no such thing. */
static bool ends_in_padding(FILE *file, int64_t bytes)
{
    if (bytes < RECORD_BYTES || bytes > MAX_PADDING_BYTES)
        return bytes >= 0 && bytes < RECORD_BYTES;
    bool blank = fseek(file, -bytes, SEEK_END) == 0;
    for (int byte; blank && (byte = getc(file)) != EOF;)
        blank = byte <= ' ';
    return blank && fseek(file, HEADER_BYTES, SEEK_SET) == 0;
}

static bool starts_with(const struct words *words, const char *keyword)
{
    const size_t length = strcspn(words->rest, " \t");
    return length == strlen(keyword) && strncasecmp(words->rest, keyword, length) == 0;
}

static void require(const struct words *words, const char *keyword)
{
    if (!starts_with(words, keyword))
        lines_refuse(&words->lines, "\"%.80s\" stands where an STL file has \"%s\".", words->rest,
                     keyword);
}

/* A line may end before any keyword. */
static void go_to_a_word(struct words *words, const char *what)
{
    if (!*words->rest)
        words_require_line(words, what);
}

static void take(struct words *words, const char *keyword)
{
    go_to_a_word(words, keyword);
    require(words, keyword);
    words_text(words, keyword);
}

/* The normal is not needed, and programs write anything for that of a sliver. */
static struct triangle read_facet(struct words *words)
{
    struct triangle triangle;
    take(words, "facet");
    for (int word = 0; word < 4 && (go_to_a_word(words, "outer"), !starts_with(words, "outer"));
         word++)
        words_text(words, "the normal");
    take(words, "outer");
    take(words, "loop");
    for (int corner = 0; corner < 3; corner++) {
        take(words, "vertex");
        for (int axis = 0; axis < 3; axis++)
            triangle.corner[corner][axis] = words_real(words, "a coordinate", -LARGEST, LARGEST);
    }
    take(words, "endloop");
    take(words, "endfacet");
    return triangle;
}

static struct triangle *read_text(struct words *words, int64_t *count)
{
    struct triangle *triangles = NULL;
    while (words_next_line(words)) {
        require(words, "solid");
        words_require_line(words, "endsolid");
        if (starts_with(words, "color"))
            words_require_line(words, "endsolid");
        for (; !starts_with(words, "endsolid"); go_to_a_word(words, "endsolid")) {
            if (*count == MAX_TRIANGLES)
                lines_refuse(&words->lines, "the limit is %d triangles. Coarsen the surface.",
                             MAX_TRIANGLES);
            triangles = memory_grow(triangles, *count, sizeof *triangles);
            triangles[(*count)++] = read_facet(words);
        }
    }
    return triangles;
}

/* The title of a binary file may start with "solid" too. But up to three times the limit, the high
 * byte of its count is below any that text has. */
struct triangle *stl_read(const char *path, int64_t *count)
{
    struct words words = words_open(path);
    FILE *file = words.lines.file;
    unsigned char header[HEADER_BYTES];
    struct stat status;
    struct triangle *triangles;
    *count = 0;
    if (fstat(fileno(file), &status) != 0)
        fail(STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    if ((double)status.st_size > MAX_BYTES)
        fail(STATUS_BAD_INPUT,
             "%s has %.3g GB, and the limit for an STL file is %g GB. Coarsen the surface, or save "
             "it as binary STL.",
             path, (double)status.st_size / 1e9, MAX_BYTES / 1e9);
    if (fread(header, sizeof header, 1, file) == 1 && header[HEADER_BYTES - 1] < '\t') {
        *count = word_at(header + TITLE_BYTES);
        if (*count > MAX_TRIANGLES)
            fail(STATUS_BAD_INPUT,
                 "%s: the header counts %" PRId64 " triangles, and the limit is %d. Coarsen it.",
                 path, *count, MAX_TRIANGLES);
        if (!ends_in_padding(file, status.st_size - HEADER_BYTES - *count * RECORD_BYTES))
            fail(STATUS_BAD_INPUT,
                 "%s: the header counts %" PRId64 " triangles, which take %" PRId64
                 " bytes, but the file has %" PRId64 ". Export it again, as binary STL or UTF-8.",
                 path, *count, HEADER_BYTES + *count * RECORD_BYTES, (int64_t)status.st_size);
        triangles = read_binary(file, path, *count);
    } else {
        if (fseek(file, 0, SEEK_SET) != 0)
            fail(STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
        triangles = read_text(&words, count);
    }
    words_close(&words);
    if (*count == 0)
        fail(STATUS_BAD_INPUT, "%s has no triangles. Export it again.", path);
    return triangles;
}
