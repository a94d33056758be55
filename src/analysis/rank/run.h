/* What a ranking keeps of one run, taken from its evaluation or from its saved report. */
#ifndef BE_ANALYSIS_RANK_RUN_H
#define BE_ANALYSIS_RANK_RUN_H

#include "analysis/gate/baseline.h"
#include "analysis/rank/run_samples.h"

/* The metric that orders the runs. Start with `request`; the first run resolves the rest. */
typedef struct be_rank_metric {
    const char *request; /* as the user typed it */
    const be_iou_type *iou_type;
    char name[64]; /* as in a report, without the IoU type */
    be_metric_id id;
    be_match_params params;
    const char *similarity; /* "IoU", "OKS" and so on */
} be_rank_metric;

/* The class mean of the precision-recall curves, at the operating IoU. */
typedef struct be_run_curve {
    const double *recall, *precision;
    size_t point_count; /* 0 without a curve */
    double ap, iou;
} be_run_curve;

typedef struct be_run {
    const char *label;
    bool is_report;
    bool shares_ground_truth; /* loaded by the ranking itself */
    be_saved_options options; /* of each value, only the text, the count and `is_explicit` are valid */
    be_iou_types types;
    be_saved_metrics metrics[BE_MAX_IOU_TYPES]; /* parallel to `types`; they include the ranking metric */
    double value;
    be_saved_metrics classes; /* the name and the value of each class with objects */
    be_run_curve curve;
    be_run_samples samples;
    be_notes notes;
    be_arena arena;

    /* Set by be_order_runs. */
    size_t rank;      /* from 1, and shared by equal values; 0 if `value` is undefined */
    be_change change; /* from the best run */
} be_run;

/* Both fill a run that has only its label. The second takes over the memory of `report`. */
[[nodiscard]] bool be_summarize_evaluation(be_run *run, be_rank_metric *metric,
                                           const be_evaluation *evaluation, const be_options *options,
                                           bool keeps_curve, boxeval_error *error);
[[nodiscard]] bool be_summarize_report(be_run *run, be_rank_metric *metric, be_baseline *report,
                                       boxeval_error *error);
void be_run_free(be_run *run);

static inline bool be_is_empty_run(const be_run *run) {
    return !run->options.prediction_count;
}

/* `run` has to have the IoU type. */
static inline const be_saved_metrics *be_get_run_metrics(const be_run *run, const be_iou_type *iou_type) {
    return &run->metrics[be_find_type_index(&run->types, iou_type)];
}

#endif
