/* The report of `classify`, in each of its formats. */
#ifndef BE_REPORT_CLASSIFY_CLASSIFICATION_H
#define BE_REPORT_CLASSIFY_CLASSIFICATION_H

#include "analysis/classify/classification.h"
#include "report/writers/table.h"

/* The caller frees the text. NULL after an error. */
char *be_render_classification(const be_classification *result, boxeval_format format, boxeval_error *error);
/* A binary result as the VPL exercise prints it. */
char *be_render_vpl(const be_classification *result, boxeval_error *error);

/* tables.c */
be_report_table be_make_classifier_summary_table(const be_classification *result);
be_report_table be_make_classifier_metric_table(const be_classification *result);
/* A row for each class or, with `is_averages`, the rows "macro", "micro" and "weighted". */
be_report_table be_make_classifier_class_table(const be_classification *result, bool is_averages);
be_report_table be_make_classifier_confusion_table(const be_classification *result);

#endif
