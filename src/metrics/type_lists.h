/* Lists of IoU types, and selecting among those of an evaluation. */
#ifndef BE_METRICS_TYPE_LISTS_H
#define BE_METRICS_TYPE_LISTS_H

#include "metrics/evaluation.h"

/* `types->count` if the list lacks `iou_type`. */
size_t be_find_type_index(const be_iou_types *types, const be_iou_type *iou_type);

static inline bool be_has_iou_type(const be_iou_types *types, const be_iou_type *iou_type) {
    return be_find_type_index(types, iou_type) < types->count;
}

/* Appends `iou_type` unless the list has it. */
void be_add_iou_type(be_iou_types *types, const be_iou_type *iou_type);
/* Those of `types` that `other` has too; and those that it lacks. */
be_iou_types be_intersect_iou_types(const be_iou_types *types, const be_iou_types *other);
be_iou_types be_subtract_iou_types(const be_iou_types *types, const be_iou_types *other);

/* As --iou-type takes them: "bbox,segm". */
typedef struct be_type_names {
    char text[64];
} be_type_names;
be_type_names be_format_iou_types(const be_iou_types *types);

/* If `*name` starts with an IoU type in any case, as "segm.mAP" does, advances it past the dot and returns
 * that type. Otherwise returns NULL. */
const be_iou_type *be_parse_type_prefix(const char **name);
/* The same for the types of a list: the index of the prefix, or else 0. */
size_t be_parse_type_index(const be_iou_types *types, const char **name);

be_iou_types be_list_iou_types(const be_evaluation *evaluation);
/* NULL if `iou_type` was not evaluated. */
const be_evaluation *be_find_type_evaluation(const be_evaluation *evaluation, const be_iou_type *iou_type);
/* A shallow copy, never freed, that has exactly `types`. The list is not empty, and `evaluation` has them
 * all. */
be_evaluation be_select_iou_types(const be_evaluation *evaluation, const be_iou_types *types);

#endif
