/* The report of a comparison, in each of its formats. */
#ifndef BE_REPORT_COMPARE_COMPARISON_H
#define BE_REPORT_COMPARE_COMPARISON_H

#include "analysis/compare/comparison.h"
#include "report/eval/report.h"

typedef struct be_comparison_report {
    const be_comparison *comparison;
    const be_report *models[BE_MAX_MODELS]; /* each model's report */
    const be_notes *notes;
    size_t max_document_rows, max_json_rows; /* of one list of objects or images */
    be_iou_types types;                      /* those that all models have */
} be_comparison_report;

/* `reports` has an element for each of `reports->types`. The caller frees the text. NULL after an error. */
char *be_render_comparison(const be_comparison_report *reports, boxeval_format format, boxeval_error *error);

/* Its sections. */
void be_write_comparison(be_document_writer *document, const be_comparison_report *reports);
void be_write_models(be_document_writer *document, const be_comparison *comparison);
void be_write_metric_changes(be_document_writer *document, const be_comparison *comparison, size_t model);
void be_write_class_changes(be_document_writer *document, const be_comparison *comparison, size_t model);
/* These two write nothing without slices. The second names those whose mAP is worse. */
void be_write_slice_changes(be_document_writer *document, const be_comparison *comparison, size_t model);
void be_write_slice_conclusion(be_document_writer *document, const be_comparison *comparison, size_t model);
void be_write_conclusion(be_document_writer *document, const be_comparison *comparison, size_t model);
void be_write_differences(be_document_writer *document, const be_comparison_report *report, size_t model);
void be_json_add_differences(be_json *json, cJSON *parent, const be_comparison_report *report, size_t model);

/* tables.c. Those that take `model` have the rows of that model, or of every later model for BE_ALL_MODELS.
 */
static constexpr size_t BE_ALL_MODELS = 0;

be_report_table be_make_model_table(const be_comparison *comparison);
/* A model has the rows of be_make_interval_table. */
be_report_table be_make_change_table(const be_comparison *comparison, size_t model);
/* A model has BE_CLASS_METRIC_COUNT rows for each slice that it or the first model has. */
be_report_table be_make_slice_change_table(const be_comparison *comparison, size_t model);
/* A model has a row for each class with objects. */
be_report_table be_make_compared_class_table(const be_comparison *comparison, size_t model);
/* The lost objects, or else the gained ones. These two have at most `max_rows` rows for each model. */
be_report_table be_make_changed_object_table(const be_comparison *comparison, size_t model, bool is_lost,
                                             size_t max_rows);
be_report_table be_make_worse_image_table(const be_comparison *comparison, size_t model, size_t max_rows);

#endif
