/* The data checks that go beyond what loading and scoring need, and the dataset's counts. */
#ifndef BE_ANALYSIS_LINT_LINT_H
#define BE_ANALYSIS_LINT_LINT_H

#include "analysis/lint/findings.h"
#include "metrics/params.h"

typedef struct be_class_statistics {
    size_t image_count, object_count, crowd_count, prediction_count;
    /* Indexed as the ranges of be_get_lint_area_ranges, from 1. An object is in one range; a crowd in none.
     */
    size_t area_range_counts[BE_MAX_AREA_RANGES];
} be_class_statistics;

/* One split, or all the data where it has none. */
typedef struct be_lint {
    const char *split;                            /* may be NULL */
    const be_dataset *ground_truth, *predictions; /* `predictions` may be NULL */
    const be_eval_set *eval_set;                  /* NULL if the data could not be loaded */
    be_findings findings;
    be_class_statistics *classes, total;
    size_t background_image_count;
} be_lint;

/* The area ranges by which objects are counted: the default protocol's. Returns their count. */
size_t be_get_lint_area_ranges(be_area_range ranges[BE_MAX_AREA_RANGES]);

/* Prints the box as in its file: in normalized coordinates or by its center if the layout uses them. */
void be_add_box_finding(be_lint *lint, be_check_id check, const be_instances *instances, size_t row);

/* These add findings to a `lint` whose datasets and `eval_set` are set. False if allocation fails. */
bool be_lint_lists(be_lint *lint); /* of images and classes; also computes the statistics */
void be_lint_boxes(be_lint *lint);
/* `eval_set` is that of `lint`, or an IoU type's view of it. */
bool be_lint_duplicates(be_lint *lint, const be_eval_set *eval_set);
bool be_lint_copies(be_lint *lint, const be_eval_set *eval_set, const be_runtime *runtime);
/* Matches each IoU type, adds its notes and unusable shapes, and runs the two checks above. */
[[nodiscard]] bool be_lint_iou_types(be_lint *lint, const be_options *options, boxeval_error *error);

typedef struct be_lint_result {
    be_lint *splits; /* at least one; the first is the one that `eval` would score */
    size_t split_count;
    be_findings findings; /* of all splits */
} be_lint_result;

/* Adds the images that are in two splits. */
[[nodiscard]] bool be_lint_split_overlap(be_lint_result *result, boxeval_error *error);

#endif
