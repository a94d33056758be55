#include "model/packed_box.h"

typedef int64_t integer_lanes __attribute__((vector_size(sizeof(be_box))));

BE_INLINE bool pack_boxes(be_packed_box *packed, const be_box *boxes, size_t count, be_box_packing packing,
                          bool *has_empty_box) {
    integer_lanes changed = {}, not_positive = {};
    for (size_t i = 0; i < count; i++) {
        be_box_lanes lanes;
        memcpy(&lanes, &boxes[i], sizeof lanes);
        if (packing == BE_PACKING_FLOAT)
            packed[i].floats = __builtin_convertvector(lanes, typeof(packed->floats));
        else /* The addition leaves the rounded integer in the low bits, and unlike a cast cannot overflow. */
            packed[i].units = __builtin_convertvector(
                (integer_lanes)(lanes * BE_PACKED_UNITS_PER_PIXEL + 0x1.8p52), typeof(packed->units));
        changed |= be_unpack_lanes(packed[i], packing) != lanes;
        not_positive |= lanes <= 0;
    }
    *has_empty_box |= not_positive[2] || not_positive[3];
    return !(changed[0] | changed[1] | changed[2] | changed[3]);
}

bool BE_KERNEL(be_pack_boxes)(be_packed_box *packed, const be_box *boxes, size_t count,
                              be_box_packing packing, bool *has_empty_box) {
    return packing == BE_PACKING_FLOAT ? pack_boxes(packed, boxes, count, BE_PACKING_FLOAT, has_empty_box)
                                       : pack_boxes(packed, boxes, count, BE_PACKING_DECIMAL, has_empty_box);
}
