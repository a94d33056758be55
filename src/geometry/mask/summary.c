#include "geometry/mask/summary.h"

#include <math.h>
#include <string.h>

int be_compare_summary_overlaps(const void *a, const void *b) {
    const be_summary_overlap *first = a, *second = b;
    return (first->object_hash > second->object_hash) - (first->object_hash < second->object_hash);
}

be_summary_overlap be_find_summary_overlap(const be_shape *prediction, const be_shape *object) {
    const be_mask_summary *summary = be_get_mask_summary(prediction),
                          *object_summary = be_get_mask_summary(object);
    if (!summary || !object_summary)
        return (be_summary_overlap){};
    const be_summary_overlap key = {.object_hash = object_summary->hash};
    const be_summary_overlap *overlap = bsearch(&key, summary->overlaps, be_get_rle(prediction)->length,
                                                sizeof key, be_compare_summary_overlaps);
    const uint32_t min_area = BE_MIN(be_get_rle(prediction)->extent.area, be_get_rle(object)->extent.area);
    return overlap && overlap->intersection <= min_area ? *overlap : key;
}

static bool is_valid_header(const be_rle *header, size_t size) {
    const be_mask_extent *extent = &header->extent;
    return header->shape.size == size && size == be_get_summary_record_size(header->length) &&
           header->shape.encoding == BE_MASK_RLE &&
           (header->shape.flags & ~BE_SHAPE_HAS_ODD_PART) == BE_SHAPE_SUMMARY &&
           extent->left <= extent->right && extent->right <= header->size.width &&
           extent->top <= extent->bottom && extent->bottom <= header->size.height;
}

static bool has_valid_values(const be_rle *record) {
    const be_mask_summary *summary = be_get_mask_summary(&record->shape);
    const be_box *bounds = &summary->bounds;
    bool is_valid = isfinite(bounds->x + bounds->y + bounds->w + bounds->h);
    for (size_t i = 0; i < record->length; i++)
        is_valid &= summary->overlaps[i].boundary_iou >= 0 && summary->overlaps[i].boundary_iou <= 1;
    return is_valid;
}

const be_shape *be_add_mask_summary(be_instances *instances, size_t row, const void *record, size_t size,
                                    uint8_t flags) {
    be_rle header = {};
    if (record && size >= sizeof header)
        memcpy(&header, record, sizeof header);
    if (is_valid_header(&header, size)) {
        be_rle *copy = be_add_shape(instances, BE_SHAPE_MASK, row, size, flags);
        if (!copy)
            return NULL;
        memcpy(copy, record, size);
        copy->shape.flags |= flags;
        if (has_valid_values(copy))
            return &copy->shape;
    }
    return be_add_invalid_shape(instances, BE_SHAPE_MASK, row,
                                "the mask summary is corrupt; pass the bytes from boxeval_summarize_masks")
               ? be_get_shape(instances, BE_SHAPE_MASK, row)
               : NULL;
}
