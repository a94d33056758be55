/* Detecting where the class is among the fields that a Kaggle PredictionString repeats for each box. */
#ifndef BE_DETECT_FIELD_ORDER_H
#define BE_DETECT_FIELD_ORDER_H

#include "model/instances.h"
#include "model/options.h"

constexpr size_t BE_FIELD_NUMBER_COUNT = 5; /* a box and a score */
constexpr size_t BE_FIELD_ORDER_COUNT = 5;

typedef struct be_field {
    const char *text;
    size_t length;
    double number; /* NaN unless the text is a finite number */
} be_field;

typedef struct be_field_order {
    size_t field_count, class_index; /* the index equals the count if there is no class */
    be_score_column score_column;    /* BE_SCORE_AUTO if it may be first or last of the numbers */
    const char *description;
} be_field_order;

extern const be_field_order be_field_orders[BE_FIELD_ORDER_COUNT];

typedef struct be_field_statistics {
    be_score_column score_column; /* the user's */
    double max_class;             /* the highest class number that suits the ground truth */
    size_t row_count;             /* without the empty rows */
    struct be_order_evidence {
        size_t misfit_count;   /* rows */
        size_t doubtful_count; /* those, and rows with a class above `max_class`, such as a coordinate */
        bool has_unusual_notation;
    } orders[BE_FIELD_ORDER_COUNT];
} be_field_statistics;

be_field_statistics be_start_field_statistics(const be_options *options);
void be_add_field_row(be_field_statistics *statistics, const be_field *fields, size_t count);
/* A bit for each of be_field_orders that the rows support equally. */
unsigned be_get_field_orders(const be_field_statistics *statistics);
/* Whether further rows need not be added. */
bool be_is_field_order_decided(const be_field_statistics *statistics);

/* Whether the scores are all 0 or 1, with at least one 0. */
bool be_are_scores_class_numbers(const be_instances *predictions);

#endif
