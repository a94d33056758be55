/* The IoU type, class and area range in a title. */
#ifndef BE_CHARTS_IOU_TYPE_LABEL_H
#define BE_CHARTS_IOU_TYPE_LABEL_H

#include "draw/plots.h"
#include "metrics/evaluation.h"

/* "Box", "Mask", "Rotated box" and so on. */
const char *be_get_iou_type_label(const be_iou_type *iou_type);

typedef struct be_range_label {
    char text[64];
} be_range_label;

/* As in "area 0 to 1024". */
be_range_label be_format_area_range(const be_area_range *range);

/* As in "Mask: TEXT — car — area 0 to 1024". `iou_type` and `class_name` may be NULL, and an unrestricted
 * `range` is omitted. NULL if memory runs out. */
const char *be_format_plot_title(const char *text, const be_iou_type *iou_type, const char *class_name,
                                 const be_area_range *range, be_arena *arena);

/* Prefixes each title with the label of the evaluation's IoU type, unless the run has only boxes, and
 * appends the class or area range that the run is restricted to. `arena` owns the new titles. */
[[nodiscard]] bool be_prefix_plot_titles(be_plot *plots, size_t count, const be_evaluation *evaluation,
                                         be_arena *arena, boxeval_error *error);

/* For a further IoU type, whose files share a directory with the primary type's: "reliability" becomes
 * "reliability_segm". */
[[nodiscard]] bool be_suffix_plot_names(be_plot *plots, size_t count, const be_evaluation *evaluation,
                                        be_arena *arena, boxeval_error *error);

#endif
