/* One model's intervals, as sections of its report or of a comparison. */
#ifndef BE_REPORT_EVAL_INTERVALS_H
#define BE_REPORT_EVAL_INTERVALS_H

#include "analysis/compare/bootstrap.h"
#include "report/writers/document.h"

/* A row for each overall metric, then BE_CLASS_METRIC_COUNT rows for each class with objects. `first` is the
 * bootstrap's first evaluation. */
be_report_table be_make_interval_table(const be_bootstrap *bootstrap, size_t model,
                                       const be_evaluation *first);
/* Adds "intervals" to the root. */
void be_json_add_intervals(be_json *json, const be_bootstrap *bootstrap, size_t model,
                           const be_evaluation *first);
/* Adds the columns mAP_low, mAP_high and so on, for each of be_class_metric_specs. */
void be_add_interval_columns(be_report_table *table);
/* The class table with its total, and two more columns for each metric. */
be_report_table be_make_class_interval_table(const be_bootstrap *bootstrap, const be_evaluation *evaluation);
void be_write_intervals(be_document_writer *document, const be_bootstrap *bootstrap,
                        const be_evaluation *evaluation);

/* Sections shared with the comparison report. */
void be_json_add_resampling(be_json *json, cJSON *parent, const be_bootstrap *bootstrap);
/* These two describe the resampled groups, and add nothing if single images were. */
void be_json_add_groups(be_json *json, cJSON *parent, const be_bootstrap *bootstrap);
void be_write_groups(be_document_writer *document, const be_bootstrap *bootstrap);
/* Adds the next `count` rows, each as an object under its metric's name, with the cells from `first_key` on.
 */
void be_json_add_metric_rows(be_json *json, cJSON *parent, be_table_row *row, size_t count,
                             const char *first_key);
/* One cell: "0.123 to 0.456", or for a change "-0.0123 to +0.0456". */
void be_report_table_add_interval(be_report_table *table, double low, double high, bool is_change);
/* Writes the reason, if any class has no interval. */
void be_write_rare_classes(be_document_writer *document, const be_bootstrap *bootstrap,
                           const be_evaluation *evaluation, const char *purpose);

/* Whether a table of intervals has a row for `metric`. */
static inline bool be_is_resampled(const be_summary_metric *metric) {
    return metric->is_defined && metric->spec.id != BE_METRIC_CONFIDENCE;
}

#endif
