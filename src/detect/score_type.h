/* Detecting the type of a classifier's score columns. The true labels are never evidence: they would turn a
 * bad model into a good one. BE_SCORE_TYPE_AUTO is returned if the table is ambiguous. */
#ifndef BE_DETECT_SCORE_TYPE_H
#define BE_DETECT_SCORE_TYPE_H

#include "detect/statistics.h"
#include "model/classification_data.h"

typedef enum be_score_type : uint8_t {
    BE_SCORE_TYPE_AUTO,
    BE_SCORE_TYPE_RAW,        /* increases with the probability of the class */
    BE_SCORE_TYPE_INVERTED,   /* decreases with it */
    BE_SCORE_TYPE_CONFIDENCE, /* in the predicted label */
    BE_SCORE_TYPE_LOGITS,     /* one for each class, before softmax */
} be_score_type;

/* Of a table with a score column for each class. */
typedef struct be_class_score_statistics {
    size_t column_count;
    be_score_hint hint;
    be_value_range values, sums; /* of all cells, and of each row */
    be_value_range
        exp_sums; /* of exp(value) in each row; needed only if values.min < 0 and values.max <= 0 */
    /* Of two columns: whether a threshold on their difference, or on either, gives the predicted labels. */
    bool difference_separates, column_separates;
} be_class_score_statistics;

be_score_type be_detect_class_score_type(const be_class_score_statistics *statistics);

/* Of a table with one score column. */
typedef struct be_score_statistics {
    size_t label_count;
    be_score_hint hint;
    bool is_column_explicit, is_positive_explicit;
    bool has_ambiguous_direction; /* the positive label is the lesser of two, and scikit-learn scores the
                                     greater */
    be_value_range all, positive, negative; /* the last two by predicted label, and empty without one */
    double agreement; /* the ROC AUC of the scores against the predicted labels; NaN until it is needed */
} be_score_statistics;

typedef struct be_score_type_choice {
    be_score_type type;
    bool needs_agreement; /* there is no choice yet: compute `agreement`, and call again */
} be_score_type_choice;

be_score_type_choice be_detect_score_type(const be_score_statistics *statistics);
/* The offset for which `offset - score` is the positive class's score: in every row for
 * BE_SCORE_TYPE_INVERTED, and in the predicted negatives for BE_SCORE_TYPE_CONFIDENCE. */
double be_choose_score_offset(const be_score_statistics *statistics, be_score_type type);

/* Whether one threshold puts `upper` above `lower`. Rounded scores can tie at the threshold. */
static inline bool be_is_separated(be_value_range upper, be_value_range lower) {
    return upper.min >= lower.max;
}

#endif
