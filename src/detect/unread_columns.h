/* The possible role of a column that is not read. Its name determines the role, and the role determines the
 * values that make it redundant. */
#ifndef BE_DETECT_UNREAD_COLUMNS_H
#define BE_DETECT_UNREAD_COLUMNS_H

#include "detect/box_columns.h"
#include "detect/label_columns.h"

typedef enum be_column_role : uint8_t {
    BE_ROLE_NONE,
    BE_ROLE_COUNT,
    BE_ROLE_SCORE,
    /* In a table of boxes */
    BE_ROLE_ROTATION,
    BE_ROLE_VERTEX,
    BE_ROLE_EXCLUSION_FLAG,
    BE_ROLE_INCLUSION_FLAG,
    BE_ROLE_COORDINATE,
    BE_ROLE_OTHER_INPUT, /* the prediction beside the ground truth, or the reverse */
    BE_ROLE_IMAGE,
    BE_ROLE_SECOND_CLASS,
    BE_ROLE_CLASS,
    /* In a classifier's table */
    BE_ROLE_UNNAMED_COUNT, /* without a count's name, until a value is not a non-negative integer */
    BE_ROLE_SPLIT,
    BE_ROLE_NAMED_LABELS,   /* its name suggests labels, and one label among its values confirms it */
    BE_ROLE_UNNAMED_LABELS, /* it is a label column only if all its values are labels, and not all the same */
} be_column_role;

be_column_role be_classify_box_column(const be_box_columns *columns, be_header header, size_t column,
                                      bool is_ground_truth, const be_options *options);
be_column_role be_classify_label_column(const be_label_context *context, const char *name);

/* Whether a named column without a role is checked for counts. `has_distinct_pairs`: the rows look like the
 * cells of a confusion matrix. */
bool be_may_be_count_column(const char *name, bool has_distinct_pairs);
/* Whether non-negative integers are ids, and not counts. `has_gap`: one is not its predecessor plus 1. */
bool be_is_id_column(size_t distinct_count, size_t row_count, size_t label_count, bool has_gap);

#endif
