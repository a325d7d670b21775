/* One kernel moves all particle data: into and out of messages, to ghosts, and into sorted order.
 */
#include "each.h"
#include "particle_kernels.h"

KERNEL_INLINE void copy_item(const struct particle_copying *copy, int32_t item)
{
    const int32_t to = copy->to_index ? copy->to_index[item] : item;
    const int32_t from = copy->from_index ? copy->from_index[item] : item;
    const uint8_t image = copy->image ? copy->image[item] : 0;

    for (int column = 0; column < copy->columns; column++) {
        const int64_t bytes = copy->column[column].bytes;
        const int shift = copy->image ? copy->column[column].shift : (int)SHIFT_NONE;
        char *target = copy->column[column].to + to * (copy->to_stride ? copy->to_stride : bytes);
        const char *source = copy->column[column].from +
                             max64(from, 0) * (copy->from_stride ? copy->from_stride : bytes);
        if (shift < SHIFT_POINT) {
            *(double *)target =
                *(const double *)source + image_along(image, shift) * copy->length[shift];
        } else if (bytes == sizeof(int32_t)) {
            *(int32_t *)target = from < 0 ? -1 : *(const int32_t *)source;
        } else if (bytes == sizeof(int64_t)) {
            *(int64_t *)target = from < 0 ? -1 : *(const int64_t *)source;
        } else {
            struct point value = {{~0U, ~0U, ~0U}, -1};
            if (from >= 0)
                value = *(const struct point *)source;
            for (int axis = 0; axis < 3 && shift == SHIFT_POINT; axis++)
                value.at[axis] += (uint32_t)image_along(image, axis) * copy->length_in_ticks[axis];
            *(struct point *)target = value;
        }
    }
}

void particle_copy(const struct particle_copying *copy, int64_t items, enum stream stream)
{
    FOR_EACH(copy_item, copy, items, stream);
}
