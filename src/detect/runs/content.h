/* Evidence for one run or two from the content of rows, independent of their order. */
#ifndef BE_DETECT_RUNS_CONTENT_H
#define BE_DETECT_RUNS_CONTENT_H

#include "detect/runs/rules.h"
#include "detect/runs/similar_shapes.h"
#include "model/options.h"

/* A provisional interpretation of the columns. The join makes the final one from better evidence. */
typedef struct be_row_view {
    const be_instances *instances;
    be_layout layout;
    bool is_score_first;    /* the scores are still in the boxes' first column */
    bool may_merge_classes; /* the join may map different classes to one */
    be_shape_comparer *comparer;
} be_row_view;

/* For the dataset's rows from `first_row` on. */
be_row_view be_make_row_view(const be_dataset *dataset, size_t first_row, const be_options *options,
                             be_shape_comparer *comparer);

static inline double be_get_row_score(const be_row_view *view, size_t row) {
    return view->is_score_first ? view->instances->box[row].x : view->instances->score[row];
}

/* The row with the highest score among `rows` and `best_row`. */
uint32_t be_find_best_row(const be_row_view *view, be_span rows, uint32_t best_row);

typedef bool be_row_predicate(const be_row_view *view, size_t a, size_t b);
/* Whether two rows of one image detect the same object with comparable scores. */
be_row_predicate be_is_redetection;
/* Whether the best row of `earlier` and any row of `later` satisfy the predicate. */
bool be_has_best_row_counterpart(const be_row_view *view, be_span earlier, be_span later,
                                 be_row_predicate *is_counterpart);

void be_add_separation(be_separation *separation, const be_row_view *view, be_span earlier, be_span later);

/* Whether `copy` is `original` again, as when a model sees one image in two batches. */
bool be_is_near_copy(const be_row_view *view, be_span original, be_span copy, double tolerance);

#endif
