#ifndef BE_REPORT_LINT_LINT_H
#define BE_REPORT_LINT_LINT_H

#include "analysis/lint/lint.h"
#include "report/writers/table.h"

/* The caller frees the text. NULL after an error. */
char *be_render_lint(const be_lint_result *result, boxeval_format format, boxeval_error *error);

/* tables.c */
be_report_table be_make_finding_table(const be_findings *findings);
be_report_table be_make_example_table(const be_findings *findings);
be_report_table be_make_split_table(const be_lint_result *result);

typedef enum be_lint_class_layout : uint8_t {
    BE_LINT_CLASSES_ONLY,
    BE_LINT_WITH_TOTAL, /* the row "all" comes first */
    BE_LINT_WITH_SPLIT, /* the column "split" comes first */
} be_lint_class_layout;

be_report_table be_make_lint_class_table(const be_lint *splits, size_t split_count,
                                         be_lint_class_layout layout);

#endif
