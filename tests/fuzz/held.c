/* The linker sends the program's calls here (--wrap), and leaves those of shared libraries alone.
 */
#include "held.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void *real_reallocarray(void *old, size_t count, size_t bytes) __asm__("__real_reallocarray");
void *held_reallocarray(void *old, size_t count, size_t bytes) __asm__("__wrap_reallocarray");
int real_vasprintf(char **text, const char *format, va_list list) __asm__("__real_vasprintf");
int held_vasprintf(char **text, const char *format, va_list list) __asm__("__wrap_vasprintf");
void real_free(void *memory) __asm__("__real_free");
void held_free(void *memory) __asm__("__wrap_free");
FILE *real_fopen(const char *path, const char *mode) __asm__("__real_fopen");
FILE *held_fopen(const char *path, const char *mode) __asm__("__wrap_fopen");
int real_fclose(FILE *file) __asm__("__real_fclose");
int held_fclose(FILE *file) __asm__("__wrap_fclose");

enum { MOST_HELD = 1 << 16 };

static struct holding {
    void *items[MOST_HELD];
    int count;
} blocks, files;

static void *note(struct holding *holding, void *item)
{
    if (holding->count == MOST_HELD)
        abort();
    if (item)
        holding->items[holding->count++] = item;
    return item;
}

static void *forget(struct holding *holding, void *item)
{
    for (int at = holding->count - 1; item && at >= 0; at--)
        if (holding->items[at] == item) {
            holding->items[at] = holding->items[--holding->count];
            break;
        }
    return item;
}

void *held_reallocarray(void *old, size_t count, size_t bytes)
{
    return note(&blocks, real_reallocarray(forget(&blocks, old), count, bytes));
}

int held_vasprintf(char **text, const char *format, va_list list)
{
    const int length = real_vasprintf(text, format, list);
    note(&blocks, *text);
    return length;
}

void held_free(void *memory)
{
    real_free(forget(&blocks, memory));
}

FILE *held_fopen(const char *path, const char *mode)
{
    return note(&files, real_fopen(path, mode));
}

int held_fclose(FILE *file)
{
    return real_fclose(forget(&files, file));
}

int held_release(void)
{
    const int count = blocks.count + files.count;
    while (files.count > 0)
        real_fclose(files.items[--files.count]);
    while (blocks.count > 0)
        real_free(blocks.items[--blocks.count]);
    return count;
}
