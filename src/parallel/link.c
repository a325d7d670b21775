#include "parallel/link.h"

int64_t pairs_bytes(const struct pairs *pairs, enum direction direction)
{
    int64_t bytes = 0;
    for (int index = 0; index < pairs->count; index++)
        bytes += pairs->pair[index]->bytes[direction];
    return bytes;
}

void pairs_lay_out(const struct pairs *pairs, struct buffer buffers[2], enum memory_space space)
{
    const int64_t sent = pairs_bytes(pairs, SENT), received = pairs_bytes(pairs, RECEIVED);
    if (sent > buffers[SENT].bytes || received > buffers[RECEIVED].bytes)
        pairs_drain();
    char *out = buffer_reserve(&buffers[SENT], space, sent);
    char *in = buffer_reserve(&buffers[RECEIVED], space, received);
    for (int index = 0; index < pairs->count; index++) {
        struct pair *pair = pairs->pair[index];
        pair->boxes.out = out;
        pair->boxes.in = in;
        out += pair->bytes[SENT];
        in += pair->bytes[RECEIVED];
    }
}

void pairs_drain(void)
{
    device_wait(STREAM_URGENT);
    device_wait(STREAM_MAIN);
}
