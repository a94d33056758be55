/* The report of `thresholds`, in each of its formats. */
#ifndef BE_REPORT_THRESHOLDS_THRESHOLDS_H
#define BE_REPORT_THRESHOLDS_THRESHOLDS_H

#include "analysis/thresholds/nms_sweep.h"
#include "report/eval/report.h"

/* `thresholds` has an element for each IoU type of `report`, which has every note to show. `sweep` may have
 * no steps. The caller frees the text. NULL after an error. */
char *be_render_thresholds(const be_thresholds *thresholds, const be_nms_sweep *sweep,
                           const be_report *report, boxeval_format format, boxeval_error *error);

/* tables.c. Both have a column for each metric that the objective defines, and a remark that may be
 * undefined. */

/* The rows of the average table: at the overall confidence, then at each class's own. */
enum be_threshold_average : uint8_t {
    BE_AVERAGE_MICRO,
    BE_AVERAGE_MACRO,
    BE_AVERAGE_CLASSES_MICRO,
    BE_AVERAGE_CLASSES_MACRO,
};

be_report_table be_make_threshold_average_table(const be_thresholds *thresholds);
/* Each class at its own confidence, or else at the overall one. */
be_report_table be_make_threshold_class_table(const be_thresholds *thresholds, bool is_per_class);

/* The mean, then each class with objects. */
be_report_table be_make_lrp_table(const be_thresholds *thresholds);
/* A row for each NMS IoU. */
be_report_table be_make_nms_table(const be_nms_sweep *sweep, const be_objective *objective);

#endif
