/* The run that a gate compares with. saved_report.c fills it from a file, and evaluated_baseline.c from an
 * evaluation. */
#ifndef BE_ANALYSIS_GATE_BASELINE_H
#define BE_ANALYSIS_GATE_BASELINE_H

#include "analysis/slices.h"
#include "metrics/type_lists.h"
#include "options/saved.h"

#define BE_REPORT_FORMAT "boxeval-report"
/* Release 0.1.0 takes every report of version 1 for boxes, so another primary IoU type needs version 2. */
constexpr int BE_BBOX_REPORT_VERSION = 1;
constexpr int BE_REPORT_VERSION = 2;

typedef struct be_saved_metric {
    const char *name;
    double value; /* NaN if undefined; infinite if a report has something other than a number or null */
} be_saved_metric;

typedef struct be_saved_metrics {
    be_saved_metric *items;
    size_t count;
} be_saved_metrics;

/* NULL if the baseline lacks the metric. */
const be_saved_metric *be_find_saved_metric(const be_saved_metrics *metrics, const char *name);
/* NaN unless the baseline has a finite value. */
double be_get_saved_metric(const be_saved_metrics *metrics, const char *name);

typedef struct be_baseline_class {
    const char *name;
    double object_count;
    be_saved_metrics metrics;
} be_baseline_class;

/* The results are those of the primary IoU type. */
typedef struct be_baseline {
    const char *name; /* for messages; NULL until it is filled */
    be_saved_options options;
    be_saved_metrics metrics;
    double confidence; /* NaN if it had no predictions to choose one by */
    be_baseline_class *classes;
    size_t class_count;
    be_slices slices; /* empty if it has none, or invalid ones */
    bool has_note[BE_CODE_COUNT];
    be_iou_types types;
    struct be_baseline *
        further_types; /* parallel to `types` from index 1; each has only `name`, `options` and its results */
    be_arena arena;
} be_baseline;

/* Allocates `further_types`, once `name`, `options` and `types` are set. False if memory runs out. */
[[nodiscard]] bool be_add_further_baselines(be_baseline *baseline);
/* NULL if `baseline` is NULL or lacks the type. */
const be_baseline *be_find_type_baseline(const be_baseline *baseline, const be_iou_type *iou_type);

void be_baseline_free(be_baseline *baseline);

/* Ends a message about a baseline that cannot be used. */
#define BE_REGENERATE_ADVICE                                                                                 \
    "regenerate the baseline with `boxeval eval GT PRED --json FILE` on the baseline model's predictions"

#endif
