#include "metrics/curves.h"

#include "base/error.h"
#include "base/parallel.h"
#include "metrics/mean.h"

#define CHUNK_ROW_COUNT 32 /* sampled in parallel, and then added to the mean in order */
#define ARRAY_COUNT 4

/* The rows of one class: precision at each recall, then precision, recall and F1 at each confidence. */
typedef double class_curves[ARRAY_COUNT][BE_GRID_POINT_COUNT];

typedef struct chunk_context {
    const be_curves *curves;
    bool has_rates;
    size_t first_row;
    class_curves sums, rows[CHUNK_ROW_COUNT];
    double weight_sums[ARRAY_COUNT];
} chunk_context;

static bool interpolate_sweep(be_value_run *runs, be_sweep sweep, uint32_t object_count,
                              be_ap_method ap_method, const be_recall_points *points) {
    uint32_t *cumulative_fp = be_alloc((size_t)object_count + 1, sizeof *cumulative_fp);
    if (!cumulative_fp)
        return false;
    while (sweep.next < sweep.end) {
        cumulative_fp[sweep.tp_count] = sweep.fp_count;
        be_sweep_step(&sweep);
    }
    be_interpolate_precision(&(be_tp_curve){cumulative_fp, sweep.tp_count, sweep.fp_count, object_count},
                             ap_method, points, runs);
    free(cumulative_fp);
    return true;
}

static double get_class_ap(const be_evaluation *evaluation, size_t class_index, size_t threshold,
                           size_t range) {
    const be_eval_params *params = &evaluation->params;
    const size_t point_count = be_get_point_count(params);
    return be_compute_run_mean(
        evaluation->pr_arrays[class_index * params->match.area_range_count + range].precision,
        threshold * point_count, point_count);
}

static double get_row_weight(const be_curves *curves, size_t row, be_metric_id id) {
    return be_get_class_weight(curves->evaluation, curves->row_classes[row], id);
}

static void list_classes(be_curves *curves) {
    const be_evaluation *evaluation = curves->evaluation;
    boxeval_curves *arrays = &curves->arrays;
    be_average weighted_ap = {};
    for (uint32_t c = 0; c < evaluation->eval_set->class_count; c++) {
        if (!be_get_object_count(evaluation, c))
            continue;
        const size_t row = arrays->class_count++;
        curves->row_classes[row] = c;
        arrays->names[row] = be_get_class_label(&evaluation->eval_set->classes[c]);
        arrays->ap[row] = get_class_ap(evaluation, c, evaluation->params.operating_threshold, BE_AREA_ALL);
        be_average_add_weighted(&weighted_ap, arrays->ap[row], get_row_weight(curves, row, BE_METRIC_AP));
    }
    arrays->ap[arrays->class_count] = evaluation->params.weights_classes_by_images
                                          ? be_get_average(weighted_ap)
                                          : be_compute_mean(arrays->ap, arrays->class_count);
}

bool be_init_curves(be_curves *curves, const be_evaluation *evaluation, be_arena *arena,
                    boxeval_error *error) {
    const size_t class_count = evaluation->eval_set->class_count;
    curves->evaluation = evaluation;
    be_make_confidence_grid(evaluation, &curves->grid);
    curves->row_classes = be_arena_alloc(arena, class_count, sizeof(uint32_t));
    curves->row_offsets = be_arena_alloc(arena, class_count + 1, sizeof(size_t));
    curves->arrays = (boxeval_curves){
        .points = curves->grid.count,
        .names = be_arena_alloc(arena, class_count, sizeof(const char *)),
        .ap = be_arena_alloc(arena, class_count + 1, sizeof(double)),
        .iou = be_get_operating_iou(&evaluation->params),
        .confidence = be_arena_alloc(arena, curves->grid.count, sizeof(double)),
        .recall_axis = be_arena_alloc(arena, curves->grid.count, sizeof(double)),
        .operating = {evaluation->confidence, evaluation->rates.precision, evaluation->rates.recall,
                      evaluation->rates.f1},
    };
    if (arena->failed)
        return be_fail_memory(error);
    list_classes(curves);
    for (size_t i = 0; i < curves->grid.count; i++) {
        curves->arrays.confidence[i] = curves->grid.values[i];
        curves->arrays.recall_axis[i] = be_get_grid_point(&evaluation->params, (be_interval){0, 1}, i);
    }
    return true;
}

bool be_compute_pr_runs(be_value_run runs[BE_GRID_POINT_COUNT], const be_curves *curves, size_t row) {
    const be_evaluation *evaluation = curves->evaluation;
    const size_t class_index = curves->row_classes[row];
    return interpolate_sweep(runs, be_start_operating_sweep(evaluation, class_index),
                             be_get_object_count(evaluation, class_index), evaluation->params.ap_method,
                             &(be_recall_points){curves->arrays.recall_axis, curves->arrays.points});
}

static bool sample_row(void *argument, size_t index, unsigned) {
    chunk_context *context = argument;
    const be_curves *curves = context->curves;
    const size_t row = context->first_row + index, class_index = curves->row_classes[row];
    double (*values)[BE_GRID_POINT_COUNT] = context->rows[index];
    be_value_run runs[BE_GRID_POINT_COUNT];
    if (!be_compute_pr_runs(runs, curves, row))
        return false;
    be_decode_runs(runs, 0, curves->grid.count, values[0]);
    if (context->has_rates)
        be_sample_rates(be_start_operating_sweep(curves->evaluation, class_index), &curves->grid,
                        be_get_object_count(curves->evaluation, class_index), &curves->evaluation->params,
                        values[1], values[2], values[3]);
    return true;
}

static void add_to_mean(double *restrict sums, const double *restrict values, size_t count, double weight) {
    for (size_t i = 0; i < count; i++)
        sums[i] += weight * be_get_macro_precision_term(values[i]);
}

static bool sample_chunks(chunk_context *context, double *const *outputs, size_t array_count) {
    const be_curves *curves = context->curves;
    const size_t class_count = curves->arrays.class_count, point_count = curves->grid.count;
    const uint32_t *class_start = curves->evaluation->passes[0].class_start;
    for (size_t first = 0, end; first < class_count; first = end) {
        end = BE_MIN(first + CHUNK_ROW_COUNT, class_count);
        context->first_row = first;
        const size_t prediction_count =
            class_start[curves->row_classes[end - 1] + 1] - class_start[curves->row_classes[first]];
        if (!be_parallel_for(be_choose_thread_count(&curves->evaluation->runtime, prediction_count),
                             end - first, sample_row, context))
            return false;
        for (size_t row = first; row < end; row++)
            for (size_t array = 0; array < array_count; array++) {
                const double *values = context->rows[row - first][array];
                const double weight = get_row_weight(curves, row, array ? BE_METRIC_F1 : BE_METRIC_AP);
                add_to_mean(context->sums[array], values, point_count, weight);
                context->weight_sums[array] += weight;
                if (curves->row_offsets[row] != SIZE_MAX)
                    memcpy(outputs[array] + curves->row_offsets[row], values, point_count * sizeof *values);
            }
    }
    for (size_t array = 0; array < array_count; array++)
        for (size_t i = 0; i < point_count; i++)
            outputs[array][curves->row_offsets[class_count] + i] =
                be_divide_or_nan(context->sums[array][i], context->weight_sums[array]);
    return true;
}

bool be_sample_curves(be_curves *curves, const uint32_t *rows, size_t row_count, bool has_rates,
                      be_arena *arena, boxeval_error *error) {
    boxeval_curves *arrays = &curves->arrays;
    for (size_t row = 0; row < arrays->class_count; row++)
        curves->row_offsets[row] = SIZE_MAX;
    for (size_t i = 0; i < row_count; i++)
        curves->row_offsets[rows ? rows[i] : i] = i * arrays->points;
    curves->row_offsets[arrays->class_count] = row_count * arrays->points;
    const size_t array_count = has_rates ? ARRAY_COUNT : 1;
    double *outputs[ARRAY_COUNT] = {};
    for (size_t array = 0; array < array_count; array++)
        outputs[array] = be_arena_alloc(arena, (row_count + 1) * arrays->points, sizeof(double));
    arrays->precision_at_recall = outputs[0];
    arrays->precision = outputs[1];
    arrays->recall = outputs[2];
    arrays->f1 = outputs[3];
    chunk_context *context = calloc(1, sizeof *context);
    if (context) {
        context->curves = curves;
        context->has_rates = has_rates;
    }
    const bool ok = context && !arena->failed && sample_chunks(context, outputs, array_count);
    free(context);
    return ok || be_fail_memory(error);
}

static void add_runs(double *sums, const be_value_run *run, size_t count) {
    for (size_t i = 0; i < count; run++) {
        const be_value_run current = *run;
        for (; current.value != 0 && i < current.end; i++)
            sums[i] += current.value;
        i = current.end;
    }
}

bool be_compute_mean_pr_curve(be_mean_pr_curve *curve, const be_evaluation *evaluation, size_t threshold,
                              size_t range) {
    const be_eval_params *params = &evaluation->params;
    const be_ranking *ranking = &evaluation->passes[range / evaluation->ranges_per_pass];
    const size_t range_in_pass = range % evaluation->ranges_per_pass;
    const unsigned lane = be_get_lane(&params->match, threshold, range_in_pass);
    *curve = (be_mean_pr_curve){.count = be_get_grid_point_count(params)};
    for (size_t i = 0; i < curve->count; i++)
        curve->recall[i] = be_get_grid_point(params, (be_interval){0, 1}, i);
    for (size_t c = 0; c < evaluation->eval_set->class_count; c++) {
        const uint32_t object_count = ranking->matches.classes[c].object_counts[range_in_pass];
        if (!object_count)
            continue;
        be_value_run runs[BE_GRID_POINT_COUNT];
        if (!interpolate_sweep(runs, be_sweep_start(ranking, c, lane), object_count, params->ap_method,
                               &(be_recall_points){curve->recall, curve->count}))
            return false;
        add_runs(curve->precision, runs, curve->count);
        curve->ap += get_class_ap(evaluation, c, threshold, range);
        curve->class_count++;
    }
    for (size_t i = 0; i < curve->count; i++)
        curve->precision[i] /= (double)curve->class_count;
    curve->ap /= (double)curve->class_count;
    return true;
}
