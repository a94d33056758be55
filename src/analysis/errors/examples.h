/* The instances that the error browser can show, grouped by everything that its filters test. */
#ifndef BE_ANALYSIS_ERRORS_EXAMPLES_H
#define BE_ANALYSIS_ERRORS_EXAMPLES_H

#include "analysis/errors/error_analysis.h"

typedef enum be_label_issue : uint8_t {
    BE_ISSUE_NONE,
    BE_ISSUE_WRONG_LABEL,
    BE_ISSUE_MISSING_LABEL,
} be_label_issue;

/* It is hashed as bytes, so it has no padding. */
typedef struct be_example_key {
    uint32_t class_index;
    /* The cell of the confusion matrix that counts the example, or BE_NONE. A pair counts as its prediction.
     */
    uint32_t true_class, predicted_class;
    uint8_t label; /* be_error_type */
    bool is_object, is_below_confidence;
    be_label_issue issue;
} be_example_key;

typedef struct be_example_group {
    be_example_key key;
    size_t count;
} be_example_group;

/* Each counted prediction is an example, and so is each object that is a false negative or in the matrix's
 * background row. */
typedef struct be_error_examples {
    const be_error_analysis *analysis;
    be_error_labels labels; /* for every score */
    /* For each row: an index of `groups`, or BE_NONE. */
    uint32_t *object_groups, *prediction_groups;
    uint32_t *cell_objects; /* for each prediction: its pair in the confusion matrix, or BE_NONE */
    be_example_group *groups;
    size_t group_count, group_capacity;
    be_arena arena;
} be_error_examples;

/* The caller frees `examples` even on failure. */
[[nodiscard]] bool be_find_error_examples(be_error_examples *examples, const be_error_analysis *analysis,
                                          boxeval_error *error);
void be_error_examples_free(be_error_examples *examples);

/* Whether TIDE counts the example under its label. An object counts only as missed. */
static inline bool be_is_typed_error(const be_example_key *key) {
    return key->is_object ? key->label == BE_LABEL_MISSED : key->label < BE_ERROR_TYPE_COUNT;
}

/* Whether it is a false positive or a false negative at the operating point. */
static inline bool be_is_operating_error(const be_example_key *key) {
    return !key->is_below_confidence &&
           (key->label < BE_ERROR_TYPE_COUNT || key->label == BE_LABEL_LOW_SCORE);
}

#endif
