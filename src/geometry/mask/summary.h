/* A mask without its pixels: everything that an evaluation reads of it, once its overlaps are known. The
 * record is a be_rle with BE_SHAPE_SUMMARY, whose `data` is a be_mask_summary with `length` overlaps. */
#ifndef BE_GEOMETRY_MASK_SUMMARY_H
#define BE_GEOMETRY_MASK_SUMMARY_H

#include "geometry/mask/mask.h"

/* Of a prediction with an object of its image. The object's hash stays valid when rows are sorted or
 * filtered.
 */
typedef struct be_summary_overlap {
    uint64_t object_hash;
    uint64_t intersection;
    double boundary_iou;
} be_summary_overlap;

enum be_summary_flag : uint8_t {
    BE_SUMMARY_POLYGONS = 1,
    BE_SUMMARY_SHORT_FIRST_PART = 2,
    BE_SUMMARY_HAS_BOUNDARY = 4, /* otherwise `boundary_iou` was not computed */
};

typedef struct be_mask_summary {
    be_box bounds; /* be_compute_mask_bounds of the mask */
    uint64_t hash; /* of the mask, as in the shape fingerprint */
    uint32_t flags;
    float min_nms_iou; /* unless 0, `overlaps` also has the predictions with a higher IoU than this */
    be_summary_overlap overlaps[]; /* by ascending `object_hash` */
} be_mask_summary;

/* NULL unless `mask` is a summary. */
static inline const be_mask_summary *be_get_mask_summary(const be_shape *mask) {
    return mask && (mask->flags & BE_SHAPE_SUMMARY) ? (const void *)((const be_rle *)mask)->data : NULL;
}

static inline size_t be_get_summary_record_size(size_t overlap_count) {
    return sizeof(be_rle) + sizeof(be_mask_summary) + overlap_count * sizeof(be_summary_overlap);
}

/* Orders be_summary_overlap for qsort and bsearch. */
int be_compare_summary_overlaps(const void *a, const void *b);
/* Both are summaries. All 0 if the masks are disjoint. */
be_summary_overlap be_find_summary_overlap(const be_shape *prediction, const be_shape *object);

/* As be_add_rle, from the `size` bytes of a record, which need not be aligned. */
const be_shape *be_add_mask_summary(be_instances *instances, size_t row, const void *record, size_t size,
                                    uint8_t flags);

#endif
