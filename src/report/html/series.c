/* The numbers that the curves and the slider look up, as JSON that contains no user-supplied text:
 *
 *     {"stops": [confidence...], "models": [{"start": stop, "rows": [row...]}]}
 *
 * The first row is that of all classes, and the rest follow the class picker. A row is
 *
 *     {"ap": AP, "curve": [[recall, precision]...], "points": [[stop, precision, recall, f1, tp, fp, fn]...]}
 *
 * A point is valid from its stop down to that of the next, so a rare class costs few bytes. */
#include "base/decimal.h"
#include "base/string_reserve.h"
#include "metrics/curves.h"
#include "metrics/operating_point.h"
#include "report/html/sections.h"

#define MAX_STEPS 1000
#define MAX_STOPS (MAX_STEPS + 1 + BE_MAX_MODELS)
#define CURVE_STRIDE 5 /* through the recall axis */
#define MAX_FINE_CURVES 400

typedef struct stops {
    double values[MAX_STOPS]; /* descending */
    size_t count;
} stops;

typedef struct point {
    be_rates rates;
    size_t tp, fp, fn;
} point;

typedef struct point_total {
    be_average precision, recall, f1;
    size_t tp, fp, fn;
} point_total;

/* Fewer for more classes and models, to keep the file small. */
static size_t choose_step_count(const be_html *html) {
    size_t rows = 0;
    for (size_t c = 0; c < html->models->evaluation->eval_set->class_count; c++)
        rows += be_html_is_class_listed(html, c) * html->model_count;
    return rows <= 40 ? MAX_STEPS : rows <= 400 ? 200 : rows <= 3000 ? 100 : 50;
}

/* The index of `confidence` in `list`, or its insertion index. */
static size_t find_stop(const stops *list, double confidence) {
    size_t index = 0;
    while (index < list->count && list->values[index] > confidence)
        index++;
    return index;
}

static void insert_stop(stops *list, double confidence) {
    const size_t index = find_stop(list, confidence);
    if (isnan(confidence) || (index < list->count && list->values[index] == confidence))
        return;
    memmove(list->values + index + 1, list->values + index, (list->count++ - index) * sizeof *list->values);
    list->values[index] = confidence;
}

/* Uniform steps over all the scores, and each model's operating point. */
static void choose_stops(stops *list, const be_html *html) {
    be_interval span = {0, 1};
    for (size_t model = 0; model < html->model_count; model++) {
        be_confidence_grid grid;
        be_make_confidence_grid(html->models[model].evaluation, &grid);
        span = (be_interval){fmin(span.low, round(grid.values[0])),
                             fmax(span.high, grid.values[grid.count - 1])};
    }
    const size_t steps = choose_step_count(html);
    for (list->count = 0; list->count <= steps; list->count++)
        list->values[list->count] =
            (span.high * (double)(steps - list->count) + span.low * (double)list->count) / (double)steps;
    for (size_t model = 0; model < html->model_count; model++)
        insert_stop(list, html->models[model].evaluation->confidence);
}

static void sweep_class(point *points, const be_evaluation *evaluation, size_t class_index,
                        const stops *list) {
    const uint32_t objects = be_get_object_count(evaluation, class_index);
    be_sweep sweep = be_start_operating_sweep(evaluation, class_index);
    for (size_t i = 0; i < list->count; i++) {
        const be_sort_item *previous = sweep.next;
        be_sweep_advance_to(&sweep, list->values[i]);
        const be_rates rates =
            i && sweep.next == previous && !evaluation->params.interpolate_operating_point
                ? points[i - 1].rates
                : be_advance_and_compute_rates(&sweep, list->values[i], objects, &evaluation->params);
        points[i] = (point){rates, sweep.tp_count, sweep.fp_count, objects - sweep.tp_count};
    }
}

/* As in the table: counts are totals, and rates are means over the classes that have objects. */
static void sweep_all_classes(point *points, const be_evaluation *evaluation, const stops *list,
                              point_total *totals) {
    memset(totals, 0, list->count * sizeof *totals);
    for (size_t c = 0; c < evaluation->eval_set->class_count; c++) {
        sweep_class(points, evaluation, c, list);
        for (size_t i = 0; i < list->count; i++) {
            totals[i].tp += points[i].tp;
            totals[i].fp += points[i].fp;
            totals[i].fn += points[i].fn;
            if (be_get_object_count(evaluation, c)) {
                be_average_add(&totals[i].precision, be_get_macro_precision_term(points[i].rates.precision));
                be_average_add(&totals[i].recall, points[i].rates.recall);
                be_average_add(&totals[i].f1, points[i].rates.f1);
            }
        }
    }
    for (size_t i = 0; i < list->count; i++) {
        const point_total *sum = &totals[i];
        const be_rates means = {be_get_average(sum->precision), be_get_average(sum->recall),
                                be_get_average(sum->f1)};
        points[i] = (point){means, sum->tp, sum->fp, sum->fn};
    }
}

/* Rounded here, so that the script shows the same digits as the other outputs. */
static be_decimal format_json_metric(double value) {
    return isnan(value) ? (be_decimal){"null"} : be_html_format_metric(value);
}

static bool is_same(double a, double b) {
    return a == b || (isnan(a) && isnan(b));
}

static bool is_same_point(const point *a, const point *b) {
    return a->tp == b->tp && a->fp == b->fp && is_same(a->rates.precision, b->rates.precision) &&
           is_same(a->rates.recall, b->rates.recall);
}

/* Writes a JSON array of `count` numbers, after a comma unless `is_first`. The values whose bit is set in
 * `metric_mask` are metrics, and the others counts. */
static void add_array(be_html *html, bool is_first, const double *values, size_t count,
                      unsigned metric_mask) {
    char *cursor = be_string_reserve(&html->page.text, (count + 1) * (BE_DECIMAL_CAPACITY + 1));
    if (!cursor)
        return;
    *cursor = ',';
    cursor += !is_first;
    for (size_t i = 0; i < count; i++) {
        *cursor++ = i ? ',' : '[';
        cursor = isnan(values[i])       ? (char *)memcpy(cursor, "null", sizeof "null") + strlen("null")
                 : metric_mask >> i & 1 ? be_write_fixed(cursor, values[i], 3)
                                        : be_write_integer(cursor, (int64_t)values[i]);
    }
    *cursor++ = ']';
    be_string_commit(&html->page.text, cursor);
}

static void add_points(be_html *html, const point *points, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const point *current = &points[i];
        if (i && is_same_point(current, current - 1))
            continue;
        const double values[] = {(double)i,          current->rates.precision, current->rates.recall,
                                 current->rates.f1,  (double)current->tp,      (double)current->fp,
                                 (double)current->fn};
        add_array(html, !i, values, BE_COUNT(values), 0b1110);
    }
}

/* Writes only the endpoints of constant segments. */
static void add_curve(be_html *html, const boxeval_curves *curves, const be_value_run *runs, size_t stride) {
    const size_t last = curves->points - 1;
    double previous = 0, current = be_get_run_value(&runs, 0);
    for (size_t step = 0; step < last + stride; step += stride) {
        const size_t i = BE_MIN(step, last);
        const double next = be_get_run_value(&runs, BE_MIN(step + stride, last));
        if (!i || i == last || previous != next)
            add_array(html, !i, (const double[]){curves->recall_axis[i], current}, 2, 0b11);
        previous = current;
        current = next;
    }
}

typedef struct model_series {
    stops stops;
    be_curves curves;
    point points[MAX_STOPS];
    point_total totals[MAX_STOPS];
} model_series;

/* The row after the classes is their mean. */
static void add_row_curve(be_html *html, const be_curves *curves, size_t row) {
    const boxeval_curves *arrays = &curves->arrays;
    const bool is_mean = row == arrays->class_count;
    be_value_run runs[BE_GRID_POINT_COUNT];
    if (is_mean) {
        be_encode_runs(arrays->precision_at_recall, arrays->points, runs);
    } else if (!be_compute_pr_runs(runs, curves, row)) {
        html->arena.failed = true;
        return;
    }
    add_curve(html, arrays, runs,
              !is_mean && arrays->class_count > MAX_FINE_CURVES ? 4 * CURVE_STRIDE : CURVE_STRIDE);
}

/* `curve_row` is BE_NONE for a class without objects. */
static void add_row(be_html *html, const model_series *series, size_t curve_row) {
    const boxeval_curves *curves = &series->curves.arrays;
    be_html_append(html, "{\"ap\":%s,\"curve\":[",
                   format_json_metric(curve_row == BE_NONE ? NAN : curves->ap[curve_row]).text);
    if (curve_row != BE_NONE)
        add_row_curve(html, &series->curves, curve_row);
    be_html_append(html, "],\"points\":[");
    add_points(html, series->points, series->stops.count);
    be_html_append(html, "]}");
}

static void add_rows(be_html *html, size_t model, model_series *series, uint32_t *curve_rows) {
    const be_evaluation *evaluation = html->models[model].evaluation;
    for (uint32_t c = 0, row = 0; c < evaluation->eval_set->class_count; c++)
        curve_rows[c] = be_get_object_count(evaluation, c) ? row++ : BE_NONE;
    sweep_all_classes(series->points, evaluation, &series->stops, series->totals);
    add_row(html, series, series->curves.arrays.class_count);
    for (size_t c = 0; c < html->models->evaluation->eval_set->class_count; c++) {
        if (!be_html_is_class_listed(html, c))
            continue;
        const size_t model_class =
            model ? html->comparison->comparison->bootstrap.models[model].class_indices[c] : c;
        sweep_class(series->points, evaluation, model_class, &series->stops);
        be_html_append(html, ",\n");
        add_row(html, series, curve_rows[model_class]);
    }
}

static void add_model(be_html *html, size_t model, model_series *series) {
    const be_evaluation *evaluation = html->models[model].evaluation;
    be_arena arena = {};
    uint32_t *curve_rows = be_arena_alloc(&arena, evaluation->eval_set->class_count, sizeof *curve_rows);
    html->failed = !be_init_curves(&series->curves, evaluation, &arena, html->error) ||
                   !be_sample_curves(&series->curves, NULL, 0, false, &arena, html->error);
    if (curve_rows && !html->failed) {
        const size_t start = find_stop(&series->stops, be_get_operating_confidence(evaluation));
        be_html_append(html, "%s{\"start\":%zu,\"rows\":[\n", model ? "," : "",
                       BE_MIN(start, series->stops.count - 1));
        add_rows(html, model, series, curve_rows);
        be_html_append(html, "]}");
    }
    be_arena_free(&arena);
}

void be_html_write_series(be_html *html) {
    model_series *series = be_arena_alloc(&html->arena, 1, sizeof *series);
    if (!series)
        return;
    choose_stops(&series->stops, html);
    be_html_append(html, "{\"stops\":[");
    for (size_t i = 0; i < series->stops.count; i++)
        be_html_append(html, "%s%s", i ? "," : "", be_format_double(series->stops.values[i]).text);
    be_html_append(html, "],\"models\":[");
    for (size_t model = 0; model < html->model_count && !html->failed; model++)
        add_model(html, model, series);
    be_html_append(html, "]}");
}
