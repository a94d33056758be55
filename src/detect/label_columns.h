/* Detecting the role of each column in a classifier's table: from options, names or content. */
#ifndef BE_DETECT_LABEL_COLUMNS_H
#define BE_DETECT_LABEL_COLUMNS_H

#include "detect/column_names.h"
#include "model/classification_data.h"

typedef struct be_column_choice {
    const char *truth, *predicted, *score; /* by name or by number from 1; NULL to detect it */
    bool exact_labels;
    const char *count; /* a column as above, or "none" */
} be_column_choice;

/* Corrections from an earlier parse of the table. Initialize with {}. */
typedef struct be_reparse_hints {
    bool sample_all_rows; /* the first fraction is beyond the sample */
    bool no_names;        /* a row of labels was taken as a header, as they are also names of columns */
    bool skip_first_row;  /* it is a header of unknown names */
    bool no_class_scores; /* the candidate columns are not per-class scores */
    bool needs_reparse;   /* a hint was added, so the current parse is invalid */
} be_reparse_hints;

typedef struct be_scored_column {
    size_t column;
    const char *label; /* the class in the column's name; may be NULL for a single column */
} be_scored_column;

typedef struct be_label_columns {
    size_t truth, predicted; /* the latter may be BE_NO_COLUMN */
    size_t count;            /* the number of cases in each row; may be BE_NO_COLUMN */
    size_t *unread;          /* the columns that are neither read nor identifiers */
    size_t unread_count;
    bool truth_is_ambiguous; /* its name, such as `label`, is also used for predictions */
    be_scored_column *scores;
    size_t score_count;
    be_score_hint score_hint;
    bool is_header_certain;
    bool is_positional;     /* by position, at least in part */
    bool needs_label_names; /* only the names of `scores`, by being labels, can show that they are scores */
    be_arena arena;
} be_label_columns;

/* The sampled cells of one column. Initialize with {}. */
typedef struct be_column_statistics {
    size_t text_count, number_count;
    double first_number;
    bool has_fraction;
} be_column_statistics;

/* Column names that mark a header, terminated by NULL. */
typedef struct be_header_names {
    const char *names[7];
} be_header_names;

/* `is_strict` omits the names that are also common labels, which mark a header only in pairs. */
be_header_names be_get_label_header_names(const be_column_choice *choice, bool is_strict);
/* Whether the header names both the truth and the predicted labels or scores. */
bool be_has_truth_and_output_names(be_header header);

size_t be_choose_label_sample_rows(size_t width);
void be_add_label_cell(be_column_statistics *column, const char *text);
/* Initialize `columns` with {}, and free its arena even after a failure. `statistics` is by column. */
[[nodiscard]] bool be_detect_label_columns(be_label_columns *columns, be_header header,
                                           const be_column_statistics *statistics,
                                           const be_column_choice *choice, be_reparse_hints hints,
                                           boxeval_error *error);

/* A table that has been read with `columns`. */
typedef struct be_label_context {
    const be_classification_data *data;
    const be_column_choice *choice;
    const be_label_columns *columns;
    be_header header;
} be_label_context;

/* Checks that the labels agree with the choice of columns. Accepts, fails, or adds to `hints`. */
[[nodiscard]] bool be_validate_columns(const be_label_context *context, be_reparse_hints *hints,
                                       boxeval_error *error);

#endif
