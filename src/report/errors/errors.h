/* The output of `errors`. The caller frees each text; NULL after an error. */
#ifndef BE_REPORT_ERRORS_ERRORS_H
#define BE_REPORT_ERRORS_ERRORS_H

#include "analysis/errors/error_analysis.h"
#include "report/eval/report.h"

#define BE_ERROR_REPORT_FORMAT "boxeval-errors"

/* `analyses` and `labels` have an element for each IoU type of the primary evaluation. */

/* As text or Markdown, with at most `max_rows` rows of each list. */
char *be_render_error_document(const be_error_analysis *analyses, const be_report *report,
                               boxeval_format format, size_t max_rows, boxeval_error *error);
char *be_render_error_json(const be_error_analysis *analyses, const be_report *report, boxeval_error *error);
/* The match table of all images. */
char *be_render_match_csv(const be_evaluation *evaluation, const be_error_labels *labels,
                          boxeval_error *error);
/* The same text, written to `path` as boxeval_write_file does. */
[[nodiscard]] bool be_write_match_csv(const char *path, const be_evaluation *evaluation,
                                      const be_error_labels *labels, boxeval_error *error);
/* CSV, one row for all classes and one for each. */
char *be_render_delta_ap_csv(const be_error_analysis *analyses, boxeval_error *error);
/* One image per line. */
char *be_render_hard_negatives(const be_error_analysis *analysis, boxeval_error *error);

/* tables.c. A list has at most `max_rows` rows. */
be_report_table be_make_error_summary_table(const be_error_analysis *analysis);
be_report_table be_make_delta_ap_table(const be_tide *tide);
/* With `with_total`, the row "all" comes first. */
be_report_table be_make_error_class_table(const be_error_analysis *analysis, bool with_total);
be_report_table be_make_confusion_table(const be_confusion *confusion, const be_eval_set *eval_set);
be_report_table be_make_calibration_table(const be_calibration *calibration);
be_report_table be_make_confused_pair_table(const be_error_analysis *analysis, size_t max_rows);
be_report_table be_make_worst_image_table(const be_error_analysis *analysis, size_t max_rows);
/* With `has_objects`, the predictions have matched objects, which get columns too. */
be_report_table be_make_label_issue_table(const be_error_analysis *analysis, be_row_list list,
                                          bool has_objects, size_t max_rows);

/* match_table.c. One row for each object and prediction of the images from `first_image` to before
 * `end_image`. `labels` are those of be_classify_errors for every score. */
be_report_table be_make_match_table(const be_evaluation *evaluation, const be_error_labels *labels,
                                    size_t first_image, size_t end_image);

/* The key of an error type's column in the class table; `suffix` is "count", "cost" or "cost_mAP". */
be_title be_format_error_key(be_error_type type, const char *suffix);

#endif
