/* The writers for the {{slots}} of the pages in assets/. Everything but the curves is written as plain
 * markup, so a report is still readable if scripts are blocked. */
#ifndef BE_REPORT_HTML_SECTIONS_H
#define BE_REPORT_HTML_SECTIONS_H

#include "base/escape.h"
#include "report/html/html.h"

#define BE_HTML_COLOR_COUNT 7      /* of models, in page.css */
#define BE_HTML_MAX_MATRIX_SIZE 22 /* 20 classes, the other classes, and background */

typedef struct be_html {
    be_document_writer page;
    const be_html_iou_type *types;
    size_t type_count, model_count;
    /* Those of the IoU type that is being written. */
    const be_html_model *models;
    const be_comparison_report *comparison;
    const be_notes *notes;
    const char *image_directory;  /* may be NULL */
    struct be_page_image *images; /* those of the galleries so far, the latest first */
    struct be_browser *browser;   /* NULL except in the page of `errors` */
    be_arena arena;
    boxeval_error *error;
    bool failed; /* with `error` filled in; an allocation failure is recorded in the text or the arena instead
                  */
} be_html;

typedef void be_html_slot_writer(be_html *html);

be_html_slot_writer be_html_write_input_counts, be_html_write_headline, be_html_write_findings,
    be_html_write_notes, be_html_write_metrics, be_html_write_optional_tables, be_html_write_iou_type_switch,
    be_html_write_settings; /* summary.c */
be_html_slot_writer be_html_write_class_table, be_html_write_class_options,
    be_html_write_readouts;                                                                 /* classes.c */
be_html_slot_writer be_html_write_conclusions, be_html_write_models, be_html_write_changes; /* changes.c */
be_html_slot_writer be_html_write_series, be_html_write_delta_ap, be_html_write_keypoint_errors,
    be_html_write_confusion, be_html_write_gallery;

/* confusion.c. The row and column of each class and then of background, for the caller to free. NULL if
 * memory runs out. */
uint8_t *be_html_list_matrix_indices(const be_error_analysis *analysis);

/* Appends raw markup. User-supplied text must go through be_html_append_text. */
#define be_html_append(html, ...) be_string_appendf(&(html)->page.text, __VA_ARGS__)

static inline void be_html_append_text(be_html *html, const char *string) {
    be_string_append_xml(&html->page.text, string);
}

/* "IoU", "OKS" and so on. */
static inline const char *be_html_get_similarity(const be_html *html) {
    return html->models->evaluation->params.geometry.similarity;
}

/* <tag>string</tag> */
void be_html_append_element(be_html *html, const char *tag, const char *string);
/* A model's label, after a dot of its color. Nothing outside a comparison. */
void be_html_append_model_name(be_html *html, size_t model);
/* "0.123" or "n/a". */
be_decimal be_html_format_metric(double value);
/* "12,345". */
be_decimal be_html_format_count(size_t count);

/* Whether a class of the first model's evaluation set has a row in the class table and an option in the
 * picker. */
static inline bool be_html_is_class_listed(const be_html *html, size_t class_index) {
    const be_class_counts *counts = be_get_class_counts(html->models->evaluation, class_index);
    return counts->object_counts[BE_AREA_ALL] || (!html->comparison && counts->prediction_count);
}

#endif
