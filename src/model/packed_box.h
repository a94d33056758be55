/* A box in half the memory, without loss. Exporters write a few decimals, or single-precision numbers. */
#ifndef BE_MODEL_PACKED_BOX_H
#define BE_MODEL_PACKED_BOX_H

#include "base/bytes.h"
#include "base/runtime.h"
#include "model/box.h"

typedef enum be_box_packing : uint8_t {
    BE_PACKING_NONE,
    BE_PACKING_DECIMAL, /* up to five decimals, and a magnitude under 21,474 */
    BE_PACKING_FLOAT,
    BE_PACKING_QUAD_BOUNDS, /* no box is stored: each is the xywh bounds of its row's quad */
} be_box_packing;

constexpr double BE_PACKED_UNITS_PER_PIXEL = 1e5;

typedef double be_box_lanes __attribute__((vector_size(sizeof(be_box))));

/* In both forms, a positive coordinate has positive `units`. */
typedef union be_packed_box {
    int32_t units __attribute__((vector_size(16)));
    float floats __attribute__((vector_size(16)));
} be_packed_box;

/* One division rounds as parsing the decimal does, so it gives the same bits. */
BE_INLINE be_box_lanes be_unpack_lanes(be_packed_box packed, be_box_packing packing) {
    return packing == BE_PACKING_FLOAT
               ? __builtin_convertvector(packed.floats, be_box_lanes)
               : __builtin_convertvector(packed.units, be_box_lanes) / BE_PACKED_UNITS_PER_PIXEL;
}

BE_INLINE void be_unpack_boxes(be_box *boxes, const be_packed_box *packed, size_t count,
                               be_box_packing packing) {
    for (size_t i = 0; i < count; i++) {
        const be_box_lanes lanes = be_unpack_lanes(packed[i], packing);
        memcpy(&boxes[i], &lanes, sizeof lanes);
    }
}

/* Returns false if a coordinate would change. Sets `*has_empty_box` if a size is not positive. */
typedef bool be_box_packer(be_packed_box *packed, const be_box *boxes, size_t count, be_box_packing packing,
                           bool *has_empty_box);
BE_DECLARE_KERNEL(be_box_packer, be_pack_boxes);

#endif
