#include "geometry/iou_type.h"

#include "base/error.h"

#include "geometry/obb.h"

// clang-format off
static const be_iou_type *const iou_types[] = {
    &be_bbox_iou_type,
    &be_segm_iou_type,
    &be_boundary_iou_type,
    &be_keypoints_iou_type,
    &be_obb_iou_type,
};
// clang-format on
static_assert(BE_COUNT(iou_types) <= BE_MAX_IOU_TYPES);

const be_iou_type *be_get_iou_type_at(size_t index) {
    return index < BE_COUNT(iou_types) ? iou_types[index] : NULL;
}

const be_iou_type *be_find_iou_type(const char *name) {
    for (size_t i = 0; i < BE_COUNT(iou_types); i++)
        if (strcmp(iou_types[i]->name, name) == 0)
            return iou_types[i];
    return NULL;
}

uint64_t be_hash_shape(const be_iou_type *iou_type, const be_instances *instances, uint32_t row) {
    const be_shape *shape =
        iou_type->shape_kind == BE_SHAPE_NONE ? NULL : be_get_shape(instances, iou_type->shape_kind, row);
    return shape ? be_hash(shape, shape->size) : be_hash(&instances->box[row], sizeof(be_box));
}

bool be_check_boxes_kept(const be_eval_set *eval_set, boxeval_error *error) {
    return !eval_set->is_metrics_only ||
           be_fail_usage(error, "this needs the predictions' boxes, which boxeval_load_and_evaluate frees; "
                                "call boxeval_load and boxeval_evaluate instead");
}

bool be_check_all_overlaps(const be_eval_set *eval_set, boxeval_error *error) {
    if (!be_check_boxes_kept(eval_set, error))
        return false;
    return !eval_set->overlaps || !eval_set->overlaps->params.is_same_class_only ||
           be_fail_usage(error, "this needs an evaluation without boxeval_options_skip_error_analysis");
}
