/* One metric of one run in each bootstrap resample. Runs are resampled one at a time and are still paired,
 * because an image's weights depend only on the seed and the ground truth. They are those of
 * be_run_bootstrap, unless the predictions name background images that the ground truth lacks. */
#ifndef BE_ANALYSIS_RANK_RUN_SAMPLES_H
#define BE_ANALYSIS_RANK_RUN_SAMPLES_H

#include "analysis/compare/bootstrap.h"
#include "analysis/gate/metric_values.h"

typedef struct be_run_samples {
    double *values;       /* NULL if the run was not resampled */
    uint64_t pairing_key; /* equal for runs whose resamples are paired */
    bool too_few_images;
    be_group_correction correction;
    be_class_terms terms;
} be_run_samples;

/* False for the metrics of images and the log-average miss rate. */
static inline bool be_can_resample(const be_metric_spec *spec) {
    return !spec->is_micro || be_is_function_of_counts(spec);
}

/* `arena` owns the values and terms. `resampling` gets the count, seed, groups and notes, but no models; the
 * caller frees it even on failure. */
[[nodiscard]] bool be_resample_run(be_run_samples *samples, be_bootstrap *resampling,
                                   const be_evaluation *evaluation, const be_metric_spec *spec,
                                   const be_options *options, be_arena *arena, boxeval_error *error);

#endif
