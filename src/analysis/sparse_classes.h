/* A view of an evaluation with only the classes that occur in some images, so that evaluating a small slice
 * does not take time in the number of all classes. */
#ifndef BE_ANALYSIS_SPARSE_CLASSES_H
#define BE_ANALYSIS_SPARSE_CLASSES_H

#include "metrics/evaluation.h"

/* Initialize with {}, and reuse for one evaluation. */
typedef struct be_sparse_classes {
    be_evaluation view;
    be_eval_set eval_set;
    uint32_t *prediction_classes, *object_classes; /* set only in the rows of the images */
    uint32_t *view_classes;                        /* for each class; BE_NONE between calls */
    be_sort_item *present_classes;
    be_class *classes;
    be_arena arena;
} be_sparse_classes;

/* Returns an evaluation that be_evaluate_filtered can filter to `images` in its first pass, with the same
 * overall metrics as `full`. It is `full` itself unless there are more classes than instances in the images.
 * NULL if allocation fails. */
const be_evaluation *be_select_present_classes(be_sparse_classes *sparse, const be_evaluation *full,
                                               const uint32_t *images, size_t image_count);

/* Converts a class index of `view`, which is the last result of be_select_present_classes, to one of `full`.
 */
static inline uint32_t be_get_full_class(const be_sparse_classes *sparse, const be_evaluation *view,
                                         uint32_t index) {
    return view == &sparse->view ? (uint32_t)sparse->present_classes[index].key : index;
}

#endif
