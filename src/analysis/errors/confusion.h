/* The confusion matrix, including the background class. */
#ifndef BE_ANALYSIS_ERRORS_CONFUSION_H
#define BE_ANALYSIS_ERRORS_CONFUSION_H

#include "metrics/evaluation.h"

typedef struct be_confusion_cell {
    uint32_t true_class, predicted_class; /* a class, or class_count for background */
    size_t count;
} be_confusion_cell;

/* What adds 1 to a cell: rows of the evaluation set, with BE_NONE for background. */
typedef struct be_confusion_entry {
    uint32_t object, prediction;
} be_confusion_entry;

typedef struct be_confusion {
    double confidence, iou; /* `confidence` is NaN if there are no predictions to select it from */
    /* The nonzero cells. The first `pair_count` are between two different classes, by descending count; the
     * diagonal and background cells follow. */
    be_confusion_cell *cells;
    size_t cell_count, pair_count;
    size_t *object_counts; /* of each class: the sum of its column */
    be_confusion_entry *entries;
    size_t entry_count;
} be_confusion;

/* Unless the protocol sets be_confusion_params, a class's diagonal cell is its TP count, the rest of its row
 * is FP and the rest of its column is FN. `arena` owns the result. */
[[nodiscard]] bool be_count_confusion(be_confusion *confusion, const be_evaluation *evaluation,
                                      be_arena *arena, boxeval_error *error);

/* The name of a row or column. */
static inline const char *be_get_confusion_label(const be_eval_set *eval_set, size_t index) {
    return index < eval_set->class_count ? be_get_class_label(&eval_set->classes[index]) : "background";
}

#endif
