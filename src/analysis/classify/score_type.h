/* What the score columns mean, and their conversion to scores that increase with the class's probability. */
#ifndef BE_ANALYSIS_CLASSIFY_SCORE_TYPE_H
#define BE_ANALYSIS_CLASSIFY_SCORE_TYPE_H

#include "analysis/classify/classify_table.h"

/* `text` is the value of --score-type, or NULL for BE_SCORE_TYPE_AUTO. */
[[nodiscard]] bool be_parse_score_type(be_score_type *type, const char *text, boxeval_error *error);

/* Rejects a task->score_type that does not apply to the table, and converts per-class logits. Call it before
 * table->predicted is derived from the scores. */
[[nodiscard]] bool be_convert_class_scores(const be_table_task *task, be_notes *notes, boxeval_error *error);

/* For a table with one score column. Sets *scores to NULL if the column has no scores of `positive`. */
[[nodiscard]] bool be_convert_single_score(const be_table_task *task, uint32_t positive, double **scores,
                                           be_notes *notes, boxeval_error *error);

#endif
