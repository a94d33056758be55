/* What is missing or suspicious in the masks of one input: counted row by row, then reported once. */
#ifndef BE_GEOMETRY_MASK_FINDINGS_H
#define BE_GEOMETRY_MASK_FINDINGS_H

#include "geometry/mask/mask.h"
#include "model/eval_set.h"

typedef struct be_mask_rows {
    size_t count;
    uint32_t first_source_index; /* the lowest */
} be_mask_rows;

/* Initialize with {}. */
typedef struct be_mask_findings {
    be_mask_rows missing, empty, odd_part, short_first_part;
    be_mask_rows unit_polygons, unit_polygons_in_large_boxes; /* every coordinate is in about 0..1 */
    size_t pixel_polygon_count;
} be_mask_findings;

void be_count_mask_row(be_mask_rows *rows, const be_instances *instances, size_t row);
/* `mask` is the row's: polygons, or their summary. */
void be_inspect_parts(be_mask_findings *findings, const be_instances *instances, size_t row,
                      const be_shape *mask);
/* `bounds` is be_compute_mask_bounds of the row's mask. */
void be_inspect_polygons(be_mask_findings *findings, const be_instances *instances, size_t row,
                         be_mask_size size, const be_box *bounds);
void be_merge_mask_findings(be_mask_findings *total, const be_mask_findings *findings);

/* Fails if the masks of `instances` cannot be scored, and otherwise adds notes to `eval_set`. */
[[nodiscard]] bool be_report_mask_findings(be_eval_set *eval_set, const be_instances *instances,
                                           const be_mask_findings *findings, boxeval_error *error);

#endif
