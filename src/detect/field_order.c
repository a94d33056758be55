#include "detect/field_order.h"

#include "base/number.h"
#include "detect/statistics.h"
#include "detect/thresholds.h"

const be_field_order be_field_orders[BE_FIELD_ORDER_COUNT] = {
    {5, 5, BE_SCORE_AUTO, "score and box"},
    {6, 0, BE_SCORE_AUTO, "class, then score and box"},
    {6, 5, BE_SCORE_AUTO, "score and box, then class"},
    {6, 1, BE_SCORE_FIRST, "score, class, box"},
    {6, 4, BE_SCORE_LAST, "box, class, score"},
};

be_field_statistics be_start_field_statistics(const be_options *options) {
    const be_dataset *ground_truth = options->ground_truth;
    double max_class = ground_truth ? (double)ground_truth->class_count : BE_MAX_CLASSES;
    int64_t id;
    for (size_t i = 0; ground_truth && i < ground_truth->class_count; i++)
        if (ground_truth->classes[i].id && be_parse_integer(ground_truth->classes[i].id, 0, INT32_MAX, &id))
            max_class = fmax(max_class, (double)id + 1);
    return (be_field_statistics){options->score_column, .max_class = max_class};
}

static bool fits_box(const be_field_statistics *statistics, const be_field_order *order,
                     const be_field *fields, bool score_first) {
    const be_score_column column = score_first ? BE_SCORE_FIRST : BE_SCORE_LAST;
    if ((order->score_column && order->score_column != column) ||
        (statistics->score_column && statistics->score_column != column))
        return false;
    for (size_t i = 0, count = 0; i < order->field_count; i++) {
        const double number = fields[i].number;
        if (i == order->class_index) {
            if (number < 0 || number > floor(number))
                return false;
            continue;
        }
        const bool is_score = count++ == (score_first ? 0 : BE_FIELD_NUMBER_COUNT - 1);
        if (isnan(number) || (is_score && !statistics->score_column && (number < 0 || number > 1)))
            return false;
    }
    return true;
}

/* Scores of 0 or 1 also fit as classes. No competition has the class between the score and the box, so such
 * an order needs a score that is written as a fraction. */
static bool has_usual_notation(const be_field_order *order, const be_field *fields) {
    const be_field *category = &fields[order->class_index],
                   *score = &fields[order->score_column == BE_SCORE_FIRST ? 0 : order->field_count - 1];
    return (isnan(category->number) || !memchr(category->text, '.', category->length)) &&
           (!order->score_column || memchr(score->text, '.', score->length));
}

static void add_order_evidence(be_field_statistics *statistics, size_t index, const be_field *fields,
                               size_t count) {
    const be_field_order *order = &be_field_orders[index];
    struct be_order_evidence *evidence = &statistics->orders[index];
    bool fits_first = count % order->field_count == 0, fits_last = fits_first, has_unknown_class = false;
    for (const be_field *box = fields; (fits_first || fits_last) && box < fields + count;
         box += order->field_count) {
        fits_first = fits_first && fits_box(statistics, order, box, true);
        fits_last = fits_last && fits_box(statistics, order, box, false);
        if (order->class_index == order->field_count)
            continue;
        has_unknown_class |= box[order->class_index].number > statistics->max_class;
        evidence->has_unusual_notation |= !has_usual_notation(order, box);
    }
    evidence->misfit_count += !fits_first && !fits_last;
    evidence->doubtful_count += (!fits_first && !fits_last) || has_unknown_class;
}

void be_add_field_row(be_field_statistics *statistics, const be_field *fields, size_t count) {
    statistics->row_count += count != 0;
    for (size_t i = 0; count && i < BE_FIELD_ORDER_COUNT; i++)
        add_order_evidence(statistics, i, fields, count);
}

/* A few malformed rows do not exclude an order, so that the reader can report their lines. */
unsigned be_get_field_orders(const be_field_statistics *statistics) {
    size_t min_penalty = SIZE_MAX;
    unsigned best = 0;
    for (size_t i = 0; i < BE_FIELD_ORDER_COUNT; i++) {
        const struct be_order_evidence *evidence = &statistics->orders[i];
        const size_t penalty =
            2 * (evidence->doubtful_count + evidence->misfit_count) + evidence->has_unusual_notation;
        if (penalty > min_penalty || be_is_majority(evidence->misfit_count, statistics->row_count))
            continue;
        best = (penalty == min_penalty ? best : 0) | 1U << i;
        min_penalty = penalty;
    }
    return best;
}

bool be_are_scores_class_numbers(const be_instances *predictions) {
    bool has_zero = false;
    for (size_t row = 0; row < predictions->count; row++) {
        if (predictions->score[row] != 0 && predictions->score[row] != 1)
            return false;
        has_zero |= predictions->score[row] == 0;
    }
    return has_zero;
}

bool be_is_field_order_decided(const be_field_statistics *statistics) {
    return statistics->row_count >= BE_FIELD_SAMPLE_ROWS &&
           __builtin_popcount(be_get_field_orders(statistics)) <= 1;
}
