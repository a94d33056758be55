/* Two or more models on one ground truth, each compared with the first. */
#ifndef BE_ANALYSIS_COMPARE_COMPARISON_H
#define BE_ANALYSIS_COMPARE_COMPARISON_H

#include "analysis/compare/slice_bootstrap.h"

/* An object that exactly one of two models detects at its operating point. */
typedef struct be_changed_object {
    uint32_t object; /* its row in the first model's evaluation set */
    double score;    /* of the prediction that matches it */
} be_changed_object;

typedef struct be_changed_objects {
    be_changed_object *items; /* by descending score */
    size_t count;
    uint32_t *class_counts; /* the count for each class of the first model */
} be_changed_objects;

/* One image at the operating points. Index 0 is the first model, and 1 the later one. */
typedef struct be_image_change {
    const be_image *image;
    uint32_t fn[2], fp[2];
    uint32_t lost, gained;
} be_image_change;

static inline double be_get_error_delta(const be_image_change *change) {
    return (double)change->fn[1] + change->fp[1] - change->fn[0] - change->fp[0];
}

/* Where a later model differs from the first. */
typedef struct be_differences {
    be_changed_objects gained, lost;
    be_image_change *worse_images; /* with a higher FN + FP count, largest increase first */
    size_t worse_image_count, better_image_count;
} be_differences;

typedef struct be_comparison {
    size_t model_count;
    const char **labels;
    const be_evaluation **evaluations;      /* borrowed */
    const be_slices *slices[BE_MAX_MODELS]; /* borrowed; NULL for a model without any */
    be_bootstrap bootstrap;                 /* the metrics: bootstrap.models[model] */
    be_differences *differences;            /* [model]; empty for the first */
    be_arena arena;
} be_comparison;

/* Copies `labels`. The caller frees `comparison` even on failure, and before `evaluations`. */
[[nodiscard]] bool be_compare_models(be_comparison *comparison, const be_evaluation *const *evaluations,
                                     const char *const *labels, size_t count, const be_options *options,
                                     boxeval_error *error);
/* Adds `slices`, which is parallel to the models. */
[[nodiscard]] bool be_compare_model_slices(be_comparison *comparison, const be_slices *const *slices,
                                           const be_runtime *runtime, boxeval_error *error);
void be_comparison_free(be_comparison *comparison);

static inline bool be_has_slices(const be_comparison *comparison) {
    bool has_slices = false;
    for (size_t model = 0; model < comparison->model_count; model++)
        has_slices |= comparison->slices[model] != NULL;
    return has_slices;
}

#endif
