/* Preparing an evaluation set for an IoU type, and computing its overlap tables on several threads. */
#ifndef BE_GEOMETRY_IOU_VIEW_H
#define BE_GEOMETRY_IOU_VIEW_H

#include "geometry/iou_type.h"

/* Validates the shapes. `eval_set` must outlive the result, which has no tables yet. NULL after an error. */
be_iou_view *be_iou_view_new(const be_eval_set *eval_set, const be_iou_type *iou_type,
                             const be_geometry_params *params, const be_options *options,
                             boxeval_error *error);
[[nodiscard]] bool be_compute_overlaps(be_iou_view *view, boxeval_error *error);
void be_iou_view_free(be_iou_view *view);

/* Fills a new `table`, which the caller frees even on failure. */
[[nodiscard]] bool be_compute_overlap_table(be_overlap_table *table, const be_overlap_request *request,
                                            boxeval_error *error);

#endif
