#include "geometry/mask/memory_mask.h"

#include "base/error.h"
#include "geometry/mask/polygon.h"
#include "geometry/mask/rle.h"
#include "geometry/mask/row_major.h"

bool be_check_mask_fields(const boxeval_mask *mask, boxeval_error *error) {
    if (!mask->format || (unsigned)mask->format > BOXEVAL_MASK_BITMAP)
        return be_fail_usage(error, "the mask's `format` is %d, not a boxeval_mask_format with data",
                             mask->format);
    if (!mask->data && (mask->length || mask->format == BOXEVAL_MASK_BITMAP))
        return be_fail_usage(error, "the mask lacks `data`; fill it in");
    if (mask->format != BOXEVAL_MASK_POLYGONS || !mask->part_lengths)
        return true;
    size_t remaining = mask->length, part = 0;
    for (; part < mask->part_count && mask->part_lengths[part] <= remaining; part++)
        remaining -= mask->part_lengths[part];
    return (part == mask->part_count && !remaining) ||
           be_fail_usage(error, "the mask's `part_lengths` do not sum to its `length`, %zu", mask->length);
}

bool be_copy_mask_polygons(be_mask_reader *reader, const boxeval_mask *mask) {
    const size_t part_count = mask->part_lengths ? mask->part_count : 1;
    if (!BE_RESERVE(reader->polygons, reader->polygon_capacity, mask->length + part_count + 1) ||
        !reader->polygons)
        return false;
    const double *source = mask->data;
    size_t count = 0;
    reader->has_odd_part = false;
    for (size_t part = 0, start = 0; part < part_count; part++) {
        const size_t length = mask->part_lengths ? mask->part_lengths[part] : mask->length;
        reader->has_odd_part |= length % 2;
        const size_t vertex_count = length / 2;
        reader->polygons[count++] = (double)vertex_count;
        for (size_t i = 0; i < 2 * vertex_count; i++)
            reader->polygons[count++] = source[start + i];
        start += length;
    }
    reader->polygon_value_count = count;
    return true;
}

bool be_read_mask_runs(be_mask_reader *reader, const boxeval_mask *mask, boxeval_error *error) {
    be_mask_size size;
    if (!be_make_mask_size((double)mask->height, (double)mask->width, &size, error))
        return false;
    if (mask->format == BOXEVAL_MASK_COMPRESSED_RLE)
        return be_decode_rle_string(&reader->runs, size, mask->data ? mask->data : "", mask->length, error);
    if (mask->format == BOXEVAL_MASK_POLYGONS) {
        if (!be_copy_mask_polygons(reader, mask))
            return be_fail_memory(error);
        const be_polygon_list polygons = {reader->polygons, reader->polygon_value_count, 1, 1};
        return be_check_polygons(&polygons, error) &&
               be_rasterize_polygons(&reader->runs, size, &polygons, error);
    }
    if (mask->format == BOXEVAL_MASK_BITMAP) {
        const bool has_strides = mask->row_stride || mask->column_stride;
        const be_mask_bitmap bitmap = {mask->data, size,
                                       has_strides ? mask->row_stride : (ptrdiff_t)size.width,
                                       has_strides ? mask->column_stride : 1};
        return be_encode_bitmap(&reader->runs, &bitmap, &reader->scratch, error);
    }
    be_run_decoder decoder = be_begin_runs(&reader->runs, size);
    for (size_t i = 0; i < mask->length; i++)
        if (!be_append_run(&decoder, ((const uint32_t *)mask->data)[i], error))
            return false;
    return be_end_runs(&decoder, error);
}

void be_mask_reader_free(be_mask_reader *reader) {
    be_runs_free(&reader->runs);
    be_runs_free(&reader->scratch);
    free(reader->polygons);
}
