/* The report of one evaluation, in each of its formats. */
#ifndef BE_REPORT_EVAL_REPORT_H
#define BE_REPORT_EVAL_REPORT_H

#include "analysis/compare/bootstrap.h"
#include "analysis/gate/baseline.h"
#include "analysis/protocol_comparison.h"
#include "analysis/slices.h"
#include "analysis/thresholds/operating_metrics.h"
#include "report/writers/document.h"

typedef struct be_report {
    const be_evaluation *evaluation;
    const be_options *loading, *scoring; /* the options of loading and of evaluation */
    const be_notes *notes;               /* those of the primary IoU type include the further types' */
    const struct be_report *further_types[BE_MAX_IOU_TYPES - 1]; /* parallel to those of `evaluation` */
    /* Further sections, each NULL unless requested. */
    const be_protocol_comparison *protocol_comparison;
    const be_bootstrap *intervals;
    const be_slices *slices;
    const be_operating_metrics *operating; /* required for BOXEVAL_FORMAT_FULL_JSON */
} be_report;

/* `report` itself at index 0, then its further IoU types. NULL if `index` is out of range. */
static inline const be_report *be_get_type_report(const be_report *report, size_t index) {
    return !index                                            ? report
           : index <= report->evaluation->further_type_count ? report->further_types[index - 1]
                                                             : NULL;
}

/* NULL unless the report has intervals and slices. */
static inline const be_class_estimates *be_get_slice_estimates(const be_report *report) {
    return report->intervals ? report->intervals->models->slices : NULL;
}

/* The caller frees the text. NULL after an error. */
char *be_render_report(const be_report *report, boxeval_format format, boxeval_error *error);

/* Its sections, which other outputs share. */
void be_json_add_metadata(be_json *json, const be_report *report); /* "protocol", "settings" and "inputs" */
void be_json_add_metrics(be_json *json, cJSON *parent, const be_evaluation *evaluation); /* "metrics" */
/* Adds the metrics of a full report to the root's "metrics", and adds "classes" with them. */
void be_json_add_gate_metrics(be_json *json, const be_report *report);
void be_write_metadata(be_document_writer *document, const be_evaluation *evaluation);
void be_write_classes(be_document_writer *document, const be_evaluation *evaluation);
void be_json_add_classes(be_json *json, cJSON *parent, const be_evaluation *evaluation); /* "classes" */
void be_write_protocol_comparison(be_document_writer *document, const be_protocol_comparison *comparison);
void be_json_add_protocol_comparison(be_json *json, const be_protocol_comparison *comparison);
void be_write_slices(be_document_writer *document, const be_report *report);
/* "slice_by", "slices" and "slice_summary". `estimates` is parallel to the slices, or NULL. */
void be_json_add_slices(be_json *json, const be_slices *slices, const be_class_estimates *estimates);
/* "slice_summary" of be_summarize_slices. */
void be_json_add_slice_summary(be_json *json, cJSON *parent, const be_slices *slices,
                               const be_slices *baseline);
void be_add_coco_summary(be_string_buffer *text, const be_report *report);

/* Its tables. With `with_total`, the row "all" comes first. */
be_report_table be_make_metric_table(const be_evaluation *evaluation);
be_report_table be_make_class_table(const be_evaluation *evaluation, bool with_total);
be_report_table be_make_slice_table(const be_slices *slices, const be_class_estimates *estimates);
be_report_table be_make_slice_summary_table(const be_slices *slices, const be_slices *baseline);
/* The slice table, then rows for the mean and the standard deviation. */
be_report_table be_make_slice_csv_table(const be_report *report);
be_report_table be_make_protocol_table(const be_protocol_comparison *comparison);
be_report_table be_make_protocol_step_table(const be_protocol_comparison *comparison);

/* "200 images, 917 objects, 1897 predictions; coco protocol" */
typedef struct be_metadata_line {
    char text[224];
} be_metadata_line;
be_metadata_line be_format_metadata_line(const be_evaluation *evaluation);

/* The column title of the mean over the IoU thresholds: "mAP50-95", or "mAP30" for a single one. */
typedef struct be_title {
    char text[40];
} be_title;
be_title be_format_map_title(const be_match_params *params);
/* An empty display table, and the keys of the cells that follow the name in each of its rows. */
be_report_table be_create_overview_table(const char *name_title, const be_match_params *params);
#define BE_OVERVIEW_METRIC_KEYS "precision", "recall", "mAP50", "mAP"
#define BE_OVERVIEW_KEYS "images", "objects", BE_OVERVIEW_METRIC_KEYS
/* "mAP50", or NULL where that column would be empty or repeat the mean. */
const char *be_get_map50_title(const be_match_params *params);

#endif
