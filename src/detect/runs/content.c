#include "detect/runs/content.h"

static bool has_score_first(const be_dataset *dataset, size_t first_row, const be_options *options) {
    const be_score_column column = options->score_column ? options->score_column : dataset->score_column;
    if (!dataset->score_may_be_first || column != BE_SCORE_AUTO)
        return dataset->score_may_be_first && column == BE_SCORE_FIRST;
    bool is_last_a_probability = true;
    for (size_t row = first_row; row < dataset->instances.count; row++) {
        if (dataset->instances.box[row].x > 1)
            return false;
        is_last_a_probability &= dataset->instances.score[row] <= 1;
    }
    return !is_last_a_probability;
}

be_row_view be_make_row_view(const be_dataset *dataset, size_t first_row, const be_options *options,
                             be_shape_comparer *comparer) {
    return (be_row_view){&dataset->instances, options->pred_layout ? options->pred_layout : dataset->layout,
                         has_score_first(dataset, first_row, options),
                         options->class_agnostic || options->class_map, comparer};
}

/* In an unknown layout, four numbers that can be xyxy are taken as such: the smaller box. */
static be_box get_box(const be_row_view *view, size_t row) {
    be_box numbers = be_get_box(view->instances, row);
    if (view->is_score_first)
        numbers = (be_box){numbers.y, numbers.w, numbers.h, view->instances->score[row]};
    const bool has_corners = !view->layout && numbers.w > numbers.x && numbers.h > numbers.y;
    return be_convert_box(numbers, has_corners ? BE_LAYOUT_XYXY : view->layout, 1, 1);
}

static bool has_overlap(const be_row_view *view, size_t a, size_t b, double min_iou) {
    if (!view->may_merge_classes && view->instances->class_index[a] != view->instances->class_index[b])
        return false;
    const be_box first = get_box(view, a), second = get_box(view, b);
    return be_compute_iou(&first, &second) >= min_iou;
}

uint32_t be_find_best_row(const be_row_view *view, be_span rows, uint32_t best_row) {
    for (uint32_t row = rows.first; row < rows.first + rows.count; row++)
        if (be_get_row_score(view, row) > be_get_row_score(view, best_row))
            best_row = row;
    return best_row;
}

bool be_is_redetection(const be_row_view *view, size_t a, size_t b) {
    const double first = be_get_row_score(view, a), second = be_get_row_score(view, b);
    return fabs(first - second) <= BE_MAX_REDETECTION_SCORE_CHANGE * fmax(fabs(first), fabs(second)) &&
           has_overlap(view, a, b, BE_MIN_REDETECTION_IOU);
}

bool be_has_best_row_counterpart(const be_row_view *view, be_span earlier, be_span later,
                                 be_row_predicate *is_counterpart) {
    const uint32_t best_row = be_find_best_row(view, earlier, earlier.first);
    for (size_t row = later.first; row < later.first + later.count; row++)
        if (is_counterpart(view, best_row, row))
            return true;
    return false;
}

static bool is_unseparated(const be_row_view *view, size_t a, size_t b) {
    return has_overlap(view, a, b, BE_MIN_UNSEPARATED_IOU);
}

typedef struct row_ranges {
    be_value_range positions[4]; /* left, top, and the center's x and y */
    be_value_range area;
} row_ranges;

static row_ranges measure_rows(const be_row_view *view, be_span rows, be_value_range *scores) {
    row_ranges ranges = {{BE_EMPTY_RANGE, BE_EMPTY_RANGE, BE_EMPTY_RANGE, BE_EMPTY_RANGE}, BE_EMPTY_RANGE};
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        const be_box box = get_box(view, row);
        const double positions[] = {box.x, box.y, box.x + box.w / 2, box.y + box.h / 2};
        for (size_t i = 0; i < BE_COUNT(positions); i++)
            be_extend_range(&ranges.positions[i], positions[i]);
        be_extend_range(&ranges.area, box.w * box.h);
        be_extend_range(scores, be_get_row_score(view, row));
    }
    return ranges;
}

void be_add_separation(be_separation *separation, const be_row_view *view, be_span earlier, be_span later) {
    if (!separation->image_count++)
        separation->scores[0] = separation->scores[1] = BE_EMPTY_RANGE;
    const row_ranges first = measure_rows(view, earlier, &separation->scores[0]),
                     second = measure_rows(view, later, &separation->scores[1]);
    separation->overlapping_count += be_has_best_row_counterpart(view, earlier, later, is_unseparated);
    bool is_next_tile = false;
    for (size_t i = 0; i < BE_COUNT(first.positions); i++)
        is_next_tile |= first.positions[i].max < second.positions[i].min;
    separation->by_position_count += is_next_tile;
    separation->by_area_counts[0] += first.area.max < second.area.min;
    separation->by_area_counts[1] += first.area.min > second.area.max;
}

/* Compares two boxes along one axis. */
static bool are_edges_near(double start, double size, double other_start, double other_size,
                           double tolerance) {
    const double limit =
        tolerance * fabs(size) + BE_HALF_PRECISION_EPSILON * fmax(fabs(start), fabs(start + size));
    return fabs(start - other_start) <= limit && fabs(start + size - (other_start + other_size)) <= limit;
}

static bool is_near_row(const be_row_view *view, size_t a, size_t b, double tolerance) {
    const double score = be_get_row_score(view, a);
    if (view->instances->class_index[a] != view->instances->class_index[b] ||
        fabs(score - be_get_row_score(view, b)) > tolerance * fmax(1, fabs(score)))
        return false;
    const be_box p = get_box(view, a), q = get_box(view, b);
    const bool are_boxes_near = be_are_boxes_equal(p, q) || (are_edges_near(p.x, p.w, q.x, q.w, tolerance) &&
                                                             are_edges_near(p.y, p.h, q.y, q.h, tolerance) &&
                                                             be_compute_iou(&p, &q) >= BE_MIN_NEAR_COPY_IOU);
    return are_boxes_near && be_have_similar_shapes(view->comparer, view->instances, a, b);
}

/* Whether most of the first rows of `rows` have a counterpart in `others`. */
static bool has_counterparts(const be_row_view *view, be_span rows, be_span others, double tolerance) {
    const size_t compared_count = BE_MIN(rows.count, BE_MAX_COMPARED_ROWS);
    size_t match_count = 0;
    for (size_t row = rows.first; row < rows.first + compared_count; row++) {
        size_t i = 0;
        while (i < others.count && !is_near_row(view, row, others.first + i, tolerance))
            i++;
        match_count += i < others.count;
    }
    return be_is_majority(match_count, compared_count);
}

bool be_is_near_copy(const be_row_view *view, be_span original, be_span copy, double tolerance) {
    return BE_MAX(original.count, copy.count) <
               BE_COPY_LENGTH_RATIO_LIMIT * BE_MIN(original.count, copy.count) &&
           has_counterparts(view, copy, original, tolerance) &&
           has_counterparts(view, original, copy, tolerance);
}
