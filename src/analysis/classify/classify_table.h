/* From a classifier's table to its metrics: which class is positive, and what counts as predicted. */
#ifndef BE_ANALYSIS_CLASSIFY_CLASSIFY_TABLE_H
#define BE_ANALYSIS_CLASSIFY_CLASSIFY_TABLE_H

#include "analysis/classify/classification.h"
#include "detect/score_type.h"

typedef struct be_table_task {
    be_classification_data
        *table;           /* its scores get converted and reordered; the result borrows them and the labels */
    const char *positive; /* may be NULL */
    bool is_score_column_explicit; /* the user named the column, so it holds the positive class's scores */
    unsigned threads;
    be_score_type score_type;
} be_table_task;

/* The caller frees `result` also on failure. */
[[nodiscard]] bool be_classify_table(be_classification *result, const be_table_task *task,
                                     boxeval_error *error);

#endif
