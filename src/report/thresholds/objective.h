/* The objective, in the reports of `thresholds` and `classify`. */
#ifndef BE_REPORT_THRESHOLDS_OBJECTIVE_H
#define BE_REPORT_THRESHOLDS_OBJECTIVE_H

#include "analysis/thresholds/objective.h"
#include "report/writers/document.h"

/* Adds "goal" to the root. Its "aim" is null unless the threshold `was_optimized`. */
void be_json_add_objective(be_json *json, const be_objective *objective, bool was_optimized);
/* Adds a cell to a BE_COLUMN_BOOL column: undefined if there is no target. */
void be_report_table_add_target_status(be_report_table *table, be_target_status status);

/* Explains the projected metrics, if there are any. `negatives_name` is the term for the negative cases. */
void be_write_projection_params(be_document_writer *document, const be_cost_params *cost_params,
                                const char *negatives_name);

/* Adds a metric formatted for display: a count or a cost in full, expected false positives with one decimal,
 * and a small rate with more decimals than its column has. Non-document formats get the exact number. */
void be_report_table_add_metric(be_report_table *table, double value, be_metric_id id, boxeval_format format);

#endif
