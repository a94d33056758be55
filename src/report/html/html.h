/* Reports as one self-contained HTML file. The caller frees each text; NULL after an error. */
#ifndef BE_REPORT_HTML_HTML_H
#define BE_REPORT_HTML_HTML_H

#include "analysis/errors/error_analysis.h"
#include "report/compare/comparison.h"

typedef struct be_html_model {
    const char *label; /* NULL outside a comparison */
    const be_report *report;
    const be_evaluation *evaluation;
    const be_error_analysis *analysis;
} be_html_model;

/* The results under one IoU type. */
typedef struct be_html_iou_type {
    const be_html_model *models;
    const be_comparison_report *comparison; /* NULL for one model */
} be_html_iou_type;

/* The page opens with the first of `types`. */
char *be_render_html(const be_html_iou_type *types, size_t type_count, boxeval_error *error);
/* The error browser of one model, with up to `max_images`. */
char *be_render_browser_html(const be_html_iou_type *types, size_t type_count, size_t max_images,
                             boxeval_error *error);

#endif
