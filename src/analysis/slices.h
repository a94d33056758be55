/* The metrics of each subset of the images. */
#ifndef BE_ANALYSIS_SLICES_H
#define BE_ANALYSIS_SLICES_H

#include "metrics/evaluation.h"
#include "model/options.h"

/* Means are over the classes that have objects in the subset. */
typedef struct be_slice {
    const char *name;        /* NULL for the images without a subset */
    const uint32_t *images;  /* ascending indices in the eval set; NULL in a saved report */
    const char *fingerprint; /* of its declared images; NULL in a report of 0.1.0 */
    size_t image_count, object_count, prediction_count;
    /* Parallel to be_class_metric_specs. Rates and counts are at the full evaluation's operating point. */
    double metrics[BE_CLASS_METRIC_COUNT];
    double miss_rate; /* MR-2; NaN unless the protocol has it */
    be_counts counts;
} be_slice;

typedef struct be_slices {
    be_slice *items; /* by name */
    size_t count;
    const char *source; /* the value of --slice; NULL for a file, since reports have no paths */
    bool has_miss_rate;
} be_slices;

/* Partitions the images by `options->slice`. `arena` owns the result. */
[[nodiscard]] bool be_evaluate_slices(be_slices *slices, const be_evaluation *full_evaluation,
                                      const be_options *options, be_notes *notes, be_arena *arena,
                                      boxeval_error *error);

/* The evaluation behind a slice's metrics. The caller frees `evaluation` even on failure. */
[[nodiscard]] bool be_evaluate_slice(be_evaluation *evaluation, const be_slice *slice,
                                     const be_evaluation *full_evaluation, boxeval_error *error);

/* The order of be_slices, for qsort. */
int be_compare_slices(const void *first, const void *second);
/* The slice of `slices` with the name of `slice`. NULL if there is none, or `slices` is NULL. */
const be_slice *be_find_slice(const be_slices *slices, const be_slice *slice);
/* Without a fingerprint, only the counts are compared. */
bool be_have_same_images(const be_slice *a, const be_slice *b);

/* Unweighted, over the named slices where a value is defined, as for the folds of a cross-validation. */
typedef struct be_slice_summary {
    double mean, standard_deviation; /* the second is the sample's, and NaN for fewer than 2 slices */
    size_t count;
} be_slice_summary;

/* Of one class metric or, unless `baseline` is NULL, of its change from the slice with the same images. */
be_slice_summary be_summarize_slices(const be_slices *slices, const be_slices *baseline, size_t class_metric);

static inline const char *be_get_miss_rate_name(void) {
    return be_metric_infos[BE_METRIC_MR2].name;
}

static inline const char *be_get_slice_label(const be_slice *slice) {
    return slice->name ? slice->name : "(none)";
}

#endif
