/* The sampling variability of metrics: the paired bootstrap (docs/compare.md).
 *
 * Images are sampled with replacement, identically for every model, and an image sampled k times has weight
 * k. If images form groups, such as videos, whole groups are sampled. Precision, recall and F1 use each
 * evaluation's fixed operating confidence. */
#ifndef BE_ANALYSIS_COMPARE_BOOTSTRAP_H
#define BE_ANALYSIS_COMPARE_BOOTSTRAP_H

#include "analysis/compare/groups.h"
#include "analysis/compare/sample_size.h"

/* Parallel to be_class_metric_specs. */
typedef be_estimate be_class_estimates[BE_CLASS_METRIC_COUNT];

/* `count` undefined rows. NULL if memory runs out. */
be_class_estimates *be_allocate_estimates(size_t count, be_arena *arena);

/* One model's metrics, each with its interval and its change from the first model. */
typedef struct be_estimates {
    be_estimate metrics[BE_MAX_METRICS]; /* in the order of the evaluation's */
    be_class_estimates *classes; /* for each class of the FIRST evaluation; all NaN for one without objects */
    be_class_estimates *slices;  /* for each slice of the FIRST evaluation; NULL until be_resample_slices */
    /* Evaluation sets may differ in background images and in classes that only predictions have. These map
     * each of this model's images to its common index, and each class of the first model to this model's
     * index (BE_NONE without objects). The ground truth's images keep their indices. */
    uint32_t *common_image, *class_indices;
} be_estimates;

typedef struct be_bootstrap {
    be_estimates *models;
    size_t model_count, image_count;
    uint32_t resample_count, seed;
    be_image_groups groups; /* of the common images */
    /* Effective group counts: of all objects, and of each class of the first model. 0 and NULL without
     * groups. */
    size_t effective_group_count, *class_group_counts;
    bool omits_classes; /* leaves `classes` of each model NULL */
    be_notes notes;
    be_arena arena;
} be_bootstrap;

/* `evaluations` must share one ground truth and protocol; others are rejected. `options` supplies the
 * resample count, seed, grouping and runtime. The caller frees `bootstrap` even on failure. */
[[nodiscard]] bool be_run_bootstrap(be_bootstrap *bootstrap, const be_evaluation *const *evaluations,
                                    size_t count, const be_options *options, boxeval_error *error);
/* Its last step, for a bootstrap whose image and class maps and groups are set. */
[[nodiscard]] bool be_resample_models(be_bootstrap *bootstrap, const be_evaluation *const *evaluations,
                                      const be_runtime *runtime, boxeval_error *error);
void be_bootstrap_free(be_bootstrap *bootstrap);

static inline bool be_is_grouped(const be_bootstrap *bootstrap) {
    return bootstrap->groups.group_indices != NULL;
}

/* The sampling unit, in the plural. */
static inline const char *be_get_resampling_unit(const be_bootstrap *bootstrap) {
    return be_is_grouped(bootstrap) ? "groups" : "images";
}

/* Whether a class with objects has too few groups for any interval. */
static inline bool be_class_lacks_groups(const be_bootstrap *bootstrap, size_t class_index) {
    return be_is_grouped(bootstrap) && bootstrap->class_group_counts[class_index] < BE_MIN_GROUPS;
}

#endif
