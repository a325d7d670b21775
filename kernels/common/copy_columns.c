/* A copy within the device is a message that needs no boxes. */
#include "message_kernels.h"

#include <string.h>

void copy_columns(const struct copying *copy, int64_t items, enum stream stream)
{
    struct messages all;
    memset(&all, 0, sizeof all);
    all.copy = *copy;
    const struct boxes none = {NULL, NULL, 0, 0, false};
    const struct item_range range = {{0, 0}, {items, items}};
    messages_add(&all, none, range);
    messages_move(&all, MESSAGES_PUT, NULL, stream);
}
