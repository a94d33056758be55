/* Runs the error analysis that an HTML report shows, then renders it. */
#ifndef BE_API_HTML_H
#define BE_API_HTML_H

#include "report/compare/comparison.h"

/* `reports` has one element for each model; `comparison` is NULL for a single model. The caller frees the
 * text. NULL after an error. */
char *be_make_html_report(const be_report *const *reports, const be_comparison_report *comparison,
                          boxeval_error *error);

#endif
