/* Validates the masks of an evaluation set, and derives the size of each image's masks and the areas. */
#ifndef BE_GEOMETRY_MASK_VIEW_H
#define BE_GEOMETRY_MASK_VIEW_H

#include "geometry/iou_type.h"
#include "geometry/mask/mask.h"

#define BE_PRED_AREA_ADVICE                                                                                  \
    "the default depends on whether the predictions have boxes; pass --pred-area mask for every model"

typedef struct be_mask_state {
    const be_mask_size *sizes;    /* of each image; 0 by 0 if it has no masks */
    be_pred_area prediction_area; /* as applied: never BE_PRED_AREA_AUTO */
} be_mask_state;

/* The `prepare` of every IoU type that reads masks. Afterwards each row has a mask, and be_decode_mask can
 * fail on it only for lack of memory. */
[[nodiscard]] bool be_prepare_mask_view(be_iou_view *view, const be_options *options, boxeval_error *error);

/* Whether the IoU type bbox uses mask areas, as pycocotools does if the first prediction has no box. */
bool be_do_boxes_use_mask_areas(const be_instances *predictions, const be_options *options);
/* Sets `prediction_areas` to the pixel count of each RLE, and to the box's area for any other row. */
[[nodiscard]] bool be_set_rle_areas(be_eval_set *eval_set, boxeval_error *error);

static inline const be_mask_state *be_get_mask_state(const be_eval_set *eval_set) {
    return eval_set->overlaps->state;
}

#endif
