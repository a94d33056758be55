/* How many independent units, images or groups, contain the objects that count for a metric. */
#ifndef BE_ANALYSIS_COMPARE_SAMPLE_SIZE_H
#define BE_ANALYSIS_COMPARE_SAMPLE_SIZE_H

#include "analysis/compare/estimate.h"
#include "analysis/compare/resample.h"

/* A metric whose objects are in fewer images is never classified as better or worse, because resampling so
 * few underestimates the variance. */
#define BE_MIN_BOOTSTRAP_IMAGES 10

bool be_has_min_image_count(const be_evaluation *evaluation, const be_summary_metric *metric);

typedef struct be_group_counter {
    const be_resampler *resampler;
    const uint32_t *group_indices; /* of the common images; NULL without groups */
    uint32_t *object_counts;       /* scratch, one for each group; all 0 between uses */
} be_group_counter;

/* The effective number of groups among the objects that count for `metric`, taken from the classes
 * `first_class` up to `end_class`. 0 without groups. */
size_t be_count_metric_groups(be_group_counter counter, const be_summary_metric *metric, size_t first_class,
                              size_t end_class);
be_group_correction be_compute_metric_correction(be_group_counter counter, const be_summary_metric *metric);

/* Fills `terms->items`, which has capacity for `class_count`. `class_indices` lists the classes in the order
 * of another model, or is NULL. */
void be_list_class_terms(be_class_terms *terms, be_group_counter counter, const be_summary_metric *metric,
                         const uint32_t *class_indices, size_t class_count);

/* Adds the note if `effective_count` is below BE_MIN_GROUPS. */
void be_add_few_groups_note(be_notes *notes, size_t group_count, size_t effective_count);

#endif
