#include "geometry/mask/mask.h"

#include <string.h>

#include "base/bytes.h"
#include "base/error.h"
#include "geometry/mask/contour.h"
#include "geometry/mask/summary.h"

/* A block of four words is packed into three: the 6-bit codes of the last fill the top bits of the others.
 * The characters after the last whole block stay as they are. */
constexpr size_t BLOCK_LENGTH = 4 * sizeof(uint64_t);
constexpr size_t PACKED_BLOCK_SIZE = 3 * sizeof(uint64_t);

static void pack_string(char *data, const char *string, size_t length) {
    for (; length >= BLOCK_LENGTH;
         length -= BLOCK_LENGTH, string += BLOCK_LENGTH, data += PACKED_BLOCK_SIZE) {
        const uint64_t last = be_load_word(string + PACKED_BLOCK_SIZE) - BE_BROADCAST_BYTE('0');
        for (size_t i = 0; i < 3; i++) {
            const uint64_t word = (be_load_word(string + i * sizeof word) - BE_BROADCAST_BYTE('0')) |
                                  (last << (6 - 2 * i) & BE_BROADCAST_BYTE(0xc0));
            memcpy(data + i * sizeof word, &word, sizeof word);
        }
    }
    memcpy(data, string, length);
}

static void unpack_string(char *string, const char *data, size_t length) {
    for (; length >= BLOCK_LENGTH;
         length -= BLOCK_LENGTH, string += BLOCK_LENGTH, data += PACKED_BLOCK_SIZE) {
        uint64_t last = BE_BROADCAST_BYTE('0');
        for (size_t i = 0; i < 3; i++) {
            const uint64_t packed = be_load_word(data + i * sizeof packed),
                           word = (packed & BE_BROADCAST_BYTE(0x3f)) + BE_BROADCAST_BYTE('0');
            memcpy(string + i * sizeof word, &word, sizeof word);
            last += (packed & BE_BROADCAST_BYTE(0xc0)) >> (6 - 2 * i);
        }
        memcpy(string + PACKED_BLOCK_SIZE, &last, sizeof last);
    }
    memcpy(string, data, length);
}

be_polygon_list be_get_polygons(const be_shape *mask, be_mask_size size) {
    const bool is_normalized = mask->flags & BE_SHAPE_NORMALIZED;
    return (be_polygon_list){((const be_polygons *)mask)->values,
                             (mask->size - sizeof(be_polygons)) / sizeof(double),
                             is_normalized ? size.width : 1, is_normalized ? size.height : 1};
}

bool be_has_short_first_part(const be_shape *mask) {
    if (be_get_mask_summary(mask))
        return be_get_mask_summary(mask)->flags & BE_SUMMARY_SHORT_FIRST_PART;
    return mask->encoding == BE_MASK_POLYGONS && mask->size > sizeof(be_polygons) &&
           ((const be_polygons *)mask)->values[0] < 3;
}

bool be_decode_mask(be_runs *runs, const be_shape *mask, be_mask_size size, boxeval_error *error) {
    if (be_get_mask_summary(mask))
        return be_fail_usage(error, "the mask is a summary, which has no pixels; pass the mask itself");
    const be_rle *rle = be_get_rle(mask);
    if (rle) {
        char *string = be_reserve_rle_string(runs, rle->length);
        if (!string)
            return be_fail_memory(error);
        unpack_string(string, rle->data, rle->length);
        return be_decode_rle_string(runs, rle->size, string, rle->length, error);
    }
    const be_polygon_list polygons = be_get_polygons(mask, size);
    /* Scaling can put a coordinate over the limit. */
    return (!(mask->flags & BE_SHAPE_NORMALIZED) || be_check_polygons(&polygons, error)) &&
           (mask->encoding == BE_MASK_CONTOUR ? be_fill_contour : be_rasterize_polygons)(runs, size,
                                                                                         &polygons, error);
}

be_box be_compute_mask_bounds(const be_shape *mask) {
    if (be_get_mask_summary(mask))
        return be_get_mask_summary(mask)->bounds;
    if (be_get_rle(mask))
        return be_get_tight_box(&be_get_rle(mask)->extent);
    const be_polygon_list polygons = be_get_polygons(mask, (be_mask_size){1, 1});
    return be_compute_polygon_bounds(&polygons);
}

/* `string` encodes `runs`. */
static const be_shape *add_rle_record(be_instances *instances, size_t row, const be_runs *runs,
                                      const char *string, size_t length, uint8_t flags) {
    const size_t data_size = length / BLOCK_LENGTH * PACKED_BLOCK_SIZE + length % BLOCK_LENGTH;
    be_rle *rle = be_add_shape(instances, BE_SHAPE_MASK, row, sizeof *rle + data_size, flags);
    if (!rle)
        return NULL;
    rle->shape.encoding = BE_MASK_RLE;
    rle->size = runs->size;
    rle->extent = be_compute_mask_extent(runs);
    rle->length = (uint32_t)length;
    pack_string(rle->data, string, length);
    return &rle->shape;
}

const be_shape *be_add_rle(be_instances *instances, size_t row, const be_runs *runs, uint8_t flags) {
    char *string = be_alloc(runs->count + 1, BE_RLE_MAX_GROUPS);
    const be_shape *mask =
        string ? add_rle_record(instances, row, runs, string, be_encode_rle_string(runs, string), flags)
               : NULL;
    free(string);
    return mask;
}

const be_shape *be_add_rle_string(be_instances *instances, size_t row, be_mask_size size, const char *string,
                                  size_t length, uint8_t flags, be_runs *scratch) {
    boxeval_error error;
    return be_decode_rle_string(scratch, size, string, length, &error)
               ? add_rle_record(instances, row, scratch, string, length, flags)
               : be_add_invalid_mask(instances, row, &error);
}

const be_shape *be_add_polygons(be_instances *instances, size_t row, be_mask_encoding encoding,
                                const double *values, size_t value_count, uint8_t flags) {
    boxeval_error error;
    if (!be_check_polygons(&(be_polygon_list){values, value_count, 1, 1}, &error))
        return be_add_invalid_mask(instances, row, &error);
    be_polygons *polygons =
        be_add_shape(instances, BE_SHAPE_MASK, row, sizeof *polygons + value_count * sizeof *values, flags);
    if (!polygons)
        return NULL;
    polygons->shape.encoding = encoding;
    if (value_count)
        memcpy(polygons->values, values, value_count * sizeof *values);
    return &polygons->shape;
}

const be_shape *be_add_invalid_mask(be_instances *instances, size_t row, const boxeval_error *error) {
    return error->status != BOXEVAL_ERROR_MEMORY &&
                   be_add_invalid_shape(instances, BE_SHAPE_MASK, row, error->message)
               ? be_get_shape(instances, BE_SHAPE_MASK, row)
               : NULL;
}
