/* A classifier's table: each case's true label, with its predicted label, its scores or both. */
#ifndef BE_MODEL_CLASSIFICATION_DATA_H
#define BE_MODEL_CLASSIFICATION_DATA_H

#include "model/labels.h"

/* What the names of all score columns declare. */
typedef enum be_score_hint {
    BE_SCORE_HINT_NONE,
    BE_SCORE_HINT_PROBABILITY,
    BE_SCORE_HINT_CONFIDENCE,
    BE_SCORE_HINT_LOGIT,
} be_score_hint;

typedef struct be_score_list {
    double *values;
    uint32_t label; /* the class in the column's name, or BE_NONE */
} be_score_list;

typedef struct be_classification_data {
    be_labels labels;
    size_t count, capacity;
    uint32_t *truth;
    uint32_t *predicted; /* NULL if there are only scores */
    uint32_t *counts;    /* the case count of each row; NULL if all are 1, and if there are scores */
    size_t case_count;
    /* One list, or several that each have a label; every true label then has its list. */
    be_score_list *scores;
    size_t score_count;
    be_score_hint score_hint;
    be_notes notes;
} be_classification_data;

static inline uint32_t be_get_case_count(const be_classification_data *data, size_t row) {
    return data->counts ? data->counts[row] : 1;
}

#endif
