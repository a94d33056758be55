#include "metrics/operating_point.h"

#include "base/parallel.h"

#define SMOOTHING_RADIUS 50
#define CLASS_GROUP_COUNT 16 /* fixed, so that sums do not depend on the number of threads */
/* A threshold between grid points replaces the best grid point only if it adds at least this to macro F1:
 * one unit of the last digit that tables show. */
#define MIN_F1_GAIN 0.001
#define F1_TIE_TOLERANCE 1e-12 /* for rounding in a running sum */
#define MAX_EXACT_POWER_OF_TEN 1e22

/* Returns false if no class with objects has a prediction. */
static bool find_score_span(const be_evaluation *evaluation, be_interval *span) {
    bool has_predictions = false;
    *span = (be_interval){0, 1};
    for (size_t c = 0; c < evaluation->eval_set->class_count; c++) {
        const be_sweep sweep = be_start_operating_sweep(evaluation, c);
        if (sweep.first < sweep.end && be_get_object_count(evaluation, c)) {
            span->high = fmax(span->high, fmin(ceil(be_get_key_value(sweep.first->key)), BE_MAX_COORDINATE));
            span->low = fmin(span->low, fmax(floor(be_get_key_value(sweep.end[-1].key)), -BE_MAX_COORDINATE));
            has_predictions = true;
        }
    }
    return has_predictions;
}

static size_t get_grid_step_count(const be_eval_params *params) {
    return params->interpolate_operating_point ? BE_GRID_POINT_COUNT - 2 : BE_GRID_POINT_COUNT - 1;
}

size_t be_get_grid_point_count(const be_eval_params *params) {
    return get_grid_step_count(params) + 1;
}

double be_get_grid_point(const be_eval_params *params, be_interval span, size_t index) {
    const double step_count = (double)get_grid_step_count(params);
    const double scaled = span.low * (step_count - (double)index) + span.high * (double)index;
    /* Division yields the double nearest to the decimal value; Ultralytics multiplies by the reciprocal. */
    return params->interpolate_operating_point && index < get_grid_step_count(params)
               ? scaled * (1 / step_count)
               : scaled / step_count;
}

void be_make_confidence_grid(const be_evaluation *evaluation, be_confidence_grid *grid) {
    be_interval span;
    find_score_span(evaluation, &span);
    grid->count = be_get_grid_point_count(&evaluation->params);
    grid->points_per_unit = (double)(grid->count - 1) / (span.high - span.low);
    for (size_t i = 0; i < grid->count; i++)
        grid->values[i] = be_get_grid_point(&evaluation->params, span, i);
}

static be_rates compute_sweep_rates(const be_sweep *sweep, uint32_t object_count) {
    return be_compute_rates(sweep->tp_count, sweep->fp_count, object_count - sweep->tp_count);
}

/* The rates between two consecutive predictions. */
typedef struct rate_segment {
    be_rates rates, next_rates;
    double score, next_score;
    bool is_interpolated; /* if not, only `rates` is set */
} rate_segment;

static double compute_interpolated_f1(be_rates rates) {
    return 2 * rates.precision * rates.recall / (rates.precision + rates.recall + 1e-16);
}

/* Between the nearest predictions on each side of the sweep's position that are not ignored. */
static rate_segment make_interpolated_segment(const be_sweep *sweep, uint32_t object_count) {
    be_sweep after = *sweep;
    while (after.next < after.end && be_is_item_ignored(sweep, after.next))
        after.next++;
    if (!sweep->tp_count && !sweep->fp_count)
        return (rate_segment){.rates = {after.next < after.end, 0, 0}};
    rate_segment segment = {.rates = compute_sweep_rates(sweep, object_count)};
    segment.rates.f1 = compute_interpolated_f1(segment.rates);
    if (after.next < after.end) {
        const be_sort_item *above = sweep->next - 1;
        while (be_is_item_ignored(sweep, above))
            above--;
        segment.score = be_get_key_value(above->key);
        segment.next_score = be_get_key_value(after.next->key);
        be_sweep_step(&after);
        segment.next_rates = compute_sweep_rates(&after, object_count);
        segment.is_interpolated = true;
    }
    return segment;
}

static inline rate_segment make_segment(const be_sweep *sweep, uint32_t object_count,
                                        const be_eval_params *params) {
    return params->interpolate_operating_point && object_count
               ? make_interpolated_segment(sweep, object_count)
               : (rate_segment){.rates = compute_sweep_rates(sweep, object_count)};
}

static inline be_rates interpolate_rates(const rate_segment *segment, double confidence) {
    const double fraction = (segment->score - confidence) / (segment->score - segment->next_score);
    be_rates rates = segment->rates;
    rates.precision += fraction * (segment->next_rates.precision - rates.precision);
    rates.recall += fraction * (segment->next_rates.recall - rates.recall);
    rates.f1 = compute_interpolated_f1(rates);
    return rates;
}

be_rates be_advance_and_compute_rates(be_sweep *sweep, double confidence, uint32_t object_count,
                                      const be_eval_params *params) {
    be_sweep_advance_to(sweep, confidence);
    const rate_segment segment = make_segment(sweep, object_count, params);
    return segment.is_interpolated ? interpolate_rates(&segment, confidence) : segment.rates;
}

/* Advances `sweep` to the grid point before `end`, and returns the first point with the same position. */
static size_t advance_to_segment(be_sweep *sweep, const be_confidence_grid *grid, size_t end) {
    be_sweep_advance_to(sweep, grid->values[end - 1]);
    const double next_score = sweep->next < sweep->end ? be_get_key_value(sweep->next->key) : -INFINITY;
    if (next_score < grid->values[0])
        return 0;
    return be_count_at_most(grid->values, end - 1, next_score,
                            (size_t)(int64_t)((next_score - grid->values[0]) * grid->points_per_unit) + 1);
}

void be_sample_rates(be_sweep sweep, const be_confidence_grid *grid, uint32_t object_count,
                     const be_eval_params *params, double *restrict precision, double *restrict recall,
                     double *restrict f1) {
    for (size_t end = grid->count, first; end; end = first) {
        first = advance_to_segment(&sweep, grid, end);
        const rate_segment segment = make_segment(&sweep, object_count, params);
        for (size_t i = first; i < end; i++) {
            const be_rates rates =
                segment.is_interpolated ? interpolate_rates(&segment, grid->values[i]) : segment.rates;
            precision[i] = rates.precision;
            recall[i] = rates.recall;
            f1[i] = rates.f1;
        }
    }
}

/* A centered moving average, with edge padding. */
static void smooth_values(double *values, size_t count) {
    double padded[BE_GRID_POINT_COUNT + 2 * SMOOTHING_RADIUS] = {};
    const size_t window = 2 * SMOOTHING_RADIUS + 1;
    for (size_t i = 0; i < count + window - 1; i++)
        padded[i] = values[BE_MIN(BE_MAX(i, SMOOTHING_RADIUS) - SMOOTHING_RADIUS, count - 1)];
    for (size_t i = 0; i < count; i++) {
        double sum = 0;
        for (size_t j = 0; j < window; j++)
            sum += padded[i + j];
        values[i] = sum / (double)window;
    }
}

typedef struct f1_search {
    const be_evaluation *evaluation;
    be_confidence_grid grid;
    double sums[CLASS_GROUP_COUNT][BE_GRID_POINT_COUNT];
    /* The most that a threshold from a grid point up to the next can add to that point's sum. */
    double max_gains[CLASS_GROUP_COUNT][BE_GRID_POINT_COUNT];
} f1_search;

static void add_class_f1(f1_search *search, size_t group, size_t class_index) {
    const be_eval_params *params = &search->evaluation->params;
    const uint32_t object_count = be_get_object_count(search->evaluation, class_index);
    double *restrict sums = search->sums[group], *restrict max_gains = search->max_gains[group];
    be_sweep sweep = be_start_operating_sweep(search->evaluation, class_index);
    for (size_t end = search->grid.count, first; object_count && end; end = first) {
        const uint32_t previous_fp = sweep.fp_count;
        first = advance_to_segment(&sweep, &search->grid, end);
        if (!sweep.tp_count && !params->interpolate_operating_point)
            continue;
        const rate_segment segment = make_segment(&sweep, object_count, params);
        if (segment.is_interpolated) { /* the gains are not read */
            for (size_t i = first; i < end; i++)
                sums[i] += interpolate_rates(&segment, search->grid.values[i]).f1;
            continue;
        }
        for (size_t i = first; i < end; i++)
            sums[i] += segment.rates.f1;
        /* At best, the cell's true positives all outrank its false positives. */
        max_gains[end - 1] +=
            be_compute_rates(sweep.tp_count, previous_fp, object_count - sweep.tp_count).f1 -
            segment.rates.f1;
    }
}

static bool accumulate_f1(void *context, size_t group, unsigned) {
    f1_search *search = context;
    const be_evaluation *evaluation = search->evaluation;
    for (size_t c = group; c < evaluation->eval_set->class_count; c += CLASS_GROUP_COUNT)
        add_class_f1(search, group, c);
    return true;
}

/* The lowest number in (`below`, `score`] among those with the fewest decimals, from four up. */
static double round_threshold(double below, double score) {
    for (double scale = 1e4; scale <= MAX_EXACT_POWER_OF_TEN;) {
        /* The product may round to either side of an integer. */
        for (int offset = 0; offset <= 2; offset++) {
            const double threshold = (floor(below * scale) + offset) / scale;
            if (threshold > below && threshold <= score)
                return threshold;
        }
        scale *= 10;
    }
    return score;
}

/* Tries every score in a range as the threshold. */
typedef struct exact_search {
    be_evaluation *evaluation;
    be_sweep *sweeps;    /* of each class, starting above the range */
    be_sort_item *items; /* the range's predictions by descending score; `index` is the class */
    size_t item_count;
    be_arena arena;
} exact_search;

/* Collects the scores from `range.low` up to, and excluding, `range.high`. False if allocation fails. */
static bool collect_predictions(exact_search *search, be_interval range) {
    const be_evaluation *evaluation = search->evaluation;
    const size_t class_count = evaluation->eval_set->class_count;
    search->sweeps = be_arena_alloc_zero(&search->arena, class_count, sizeof *search->sweeps);
    if (!search->sweeps)
        return false;
    for (size_t c = 0; c < class_count; c++) {
        if (!be_get_object_count(evaluation, c))
            continue;
        be_sweep *sweep = &search->sweeps[c];
        *sweep = be_start_operating_sweep(evaluation, c);
        be_sweep_advance_to(sweep, range.high);
        be_sweep end = *sweep;
        be_sweep_advance_to(&end, range.low);
        sweep->end = end.next;
        search->item_count += (size_t)(sweep->end - sweep->next);
    }
    be_sort_item *next = search->items = be_arena_alloc(&search->arena, 2 * search->item_count, sizeof *next);
    if (!next)
        return false;
    for (uint32_t c = 0; c < class_count; c++)
        for (const be_sort_item *item = search->sweeps[c].next; item != search->sweeps[c].end; item++)
            *next++ = (be_sort_item){.key = item->key, .index = c};
    be_sort(search->items, next, search->item_count);
    return true;
}

/* Sets the confidence if a threshold has an F1 sum over `best_sum`. `sum` is that above the range. */
static void scan_thresholds(exact_search *search, double sum, double best_sum) {
    const be_sort_item *items = search->items;
    size_t best_index = SIZE_MAX;
    /* The last item is skipped: keeping the whole range is a grid point. */
    for (size_t i = 0; i + 1 < search->item_count; i++) {
        be_sweep *sweep = &search->sweeps[items[i].index];
        const uint32_t object_count = be_get_object_count(search->evaluation, items[i].index);
        const double previous_f1 = compute_sweep_rates(sweep, object_count).f1;
        be_sweep_step(sweep);
        sum += compute_sweep_rates(sweep, object_count).f1 - previous_f1;
        if (items[i].key != items[i + 1].key && sum >= best_sum - F1_TIE_TOLERANCE) {
            best_sum = fmax(best_sum, sum);
            best_index = i;
        }
    }
    if (best_index != SIZE_MAX)
        search->evaluation->confidence = round_threshold(be_get_key_value(items[best_index + 1].key),
                                                         be_get_key_value(items[best_index].key));
}

/* Searches the grid cells whose upper bound beats the best grid point. Evenly spread scores leave few or
 * none. False if allocation fails. */
static bool refine_confidence(be_evaluation *evaluation, const f1_search *coarse, size_t best_point) {
    size_t class_count = 0;
    for (size_t c = 0; c < evaluation->eval_set->class_count; c++)
        class_count += be_get_object_count(evaluation, c) != 0;
    const double required_sum = coarse->sums[0][best_point] + MIN_F1_GAIN * (double)class_count;
    size_t first = 0, end = coarse->grid.count;
    while (first < end && coarse->sums[0][first] + coarse->max_gains[0][first] < required_sum)
        first++;
    while (first < end && coarse->sums[0][end - 1] + coarse->max_gains[0][end - 1] < required_sum)
        end--;
    if (first == end)
        return true;
    const bool is_top_cell = end == coarse->grid.count;
    exact_search search = {.evaluation = evaluation};
    const bool ok =
        collect_predictions(&search, (be_interval){coarse->grid.values[first],
                                                   is_top_cell ? INFINITY : coarse->grid.values[end]});
    if (ok)
        scan_thresholds(&search, is_top_cell ? 0 : coarse->sums[0][end], required_sum);
    be_arena_free(&search.arena);
    return ok;
}

/* The highest grid point that keeps every prediction. Lower points are uninformative, and a baseline saved at
 * 0 could not detect a decrease in scores. */
static size_t find_first_candidate_point(const be_evaluation *evaluation, const be_confidence_grid *grid) {
    double min_score = INFINITY;
    for (size_t c = 0; c < evaluation->eval_set->class_count; c++) {
        const be_sweep sweep = be_start_operating_sweep(evaluation, c);
        if (sweep.first < sweep.end && be_get_object_count(evaluation, c))
            min_score = fmin(min_score, be_get_key_value(sweep.end[-1].key));
    }
    size_t point = 0;
    while (point + 1 < grid->count && grid->values[point + 1] <= min_score)
        point++;
    return point;
}

/* The lowest confidence with the highest class-mean F1. */
static bool find_best_confidence(be_evaluation *evaluation) {
    f1_search *search = be_alloc_zero(1, sizeof *search);
    if (!search)
        return false;
    search->evaluation = evaluation;
    be_make_confidence_grid(evaluation, &search->grid);
    const size_t group_count = BE_MIN(CLASS_GROUP_COUNT, evaluation->eval_set->class_count);
    be_parallel_for(evaluation->runtime.threads, group_count, accumulate_f1, search);
    double *f1 = search->sums[0];
    for (size_t group = 1; group < group_count; group++)
        for (size_t i = 0; i < search->grid.count; i++) {
            f1[i] += search->sums[group][i];
            search->max_gains[0][i] += search->max_gains[group][i];
        }
    if (evaluation->params.interpolate_operating_point)
        smooth_values(f1, search->grid.count);
    size_t best = evaluation->params.interpolate_operating_point
                      ? 0
                      : find_first_candidate_point(evaluation, &search->grid);
    for (size_t i = best + 1; i < search->grid.count; i++)
        if (f1[i] > f1[best])
            best = i;
    evaluation->confidence = search->grid.values[best];
    const bool ok =
        evaluation->params.interpolate_operating_point || refine_confidence(evaluation, search, best);
    free(search);
    return ok;
}

be_decimal be_format_confidence(const be_evaluation *evaluation) {
    const double confidence = evaluation->confidence;
    const bool is_grid_point =
        evaluation->params.interpolate_operating_point || round(confidence * 1000) / 1000 == confidence;
    be_decimal decimal = be_format_double(confidence);
    if (isnan(evaluation->params.confidence) && is_grid_point)
        be_format(decimal.text, sizeof decimal.text, "%.3f", confidence);
    return decimal;
}

static bool compute_class_rates(void *context, size_t class_index, unsigned) {
    const be_evaluation *evaluation = context;
    const uint32_t object_count = be_get_object_count(evaluation, class_index);
    be_class_metrics *metrics = &evaluation->classes[class_index];
    be_sweep sweep = be_start_operating_sweep(evaluation, class_index);
    metrics->rates = be_advance_and_compute_rates(&sweep, be_get_operating_confidence(evaluation),
                                                  object_count, &evaluation->params);
    metrics->tp = sweep.tp_count;
    metrics->fp = sweep.fp_count;
    metrics->fn = object_count - sweep.tp_count;
    return true;
}

bool be_set_operating_point(be_evaluation *evaluation) {
    be_interval span;
    evaluation->confidence = evaluation->params.confidence;
    if (isnan(evaluation->confidence) && find_score_span(evaluation, &span) &&
        !find_best_confidence(evaluation))
        return false;
    be_parallel_for(be_choose_thread_count(&evaluation->runtime, evaluation->eval_set->class_count * 16),
                    evaluation->eval_set->class_count, compute_class_rates, evaluation);
    be_average precision = {}, recall = {}, f1 = {};
    for (size_t c = 0; c < evaluation->eval_set->class_count; c++) {
        const be_class_metrics *metrics = &evaluation->classes[c];
        if (be_get_object_count(evaluation, c)) {
            be_average_add(&precision, be_get_macro_precision_term(metrics->rates.precision));
            be_average_add(&recall, metrics->rates.recall);
            be_average_add(&f1, metrics->rates.f1);
        }
    }
    evaluation->rates = (be_rates){be_get_average(precision), be_get_average(recall), be_get_average(f1)};
    return true;
}
