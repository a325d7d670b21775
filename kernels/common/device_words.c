/* Short copies, by a kernel. */
#include "each.h"

struct word_copying {
    uint32_t *to;
    const uint32_t *from;
};

KERNEL_INLINE void copy_word(const struct word_copying *copy, int32_t word)
{
    copy->to[word] = copy->from[word];
}

void device_copy_words(void *to, const void *from, int64_t bytes)
{
    const struct word_copying copy = {(uint32_t *)to, (const uint32_t *)from};
    FOR_EACH(copy_word, &copy, bytes / (int64_t)sizeof *copy.to, STREAM_MAIN);
}
