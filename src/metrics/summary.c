#include "metrics/summary.h"

#include "base/parallel.h"
#include "metrics/mean.h"

/* The index of the range of that name, or area_range_count. */
static size_t find_area_range(const be_match_params *params, const char *name) {
    size_t index = 0;
    while (index < params->area_range_count &&
           !(params->area_ranges[index].name && strcmp(params->area_ranges[index].name, name) == 0))
        index++;
    return index;
}

static be_summary_metric resolve_spec(const be_eval_params *params, const be_metric_spec *spec) {
    const be_match_params *match = &params->match;
    be_summary_metric metric = {
        .name = be_get_metric_name(spec),
        .spec = *spec,
        .threshold = spec->iou ? be_find_threshold(match, spec->iou) : BE_ALL_THRESHOLDS,
        .area_range = spec->area_range ? find_area_range(match, spec->area_range) : BE_AREA_ALL,
        .value = NAN,
    };
    while (metric.max_dets_index < params->extra_max_dets_count &&
           params->extra_max_dets[metric.max_dets_index] != spec->max_dets)
        metric.max_dets_index++;
    metric.is_defined = metric.threshold != match->threshold_count &&
                        metric.area_range < match->area_range_count &&
                        (!spec->max_dets || spec->max_dets == match->max_dets ||
                         metric.max_dets_index < params->extra_max_dets_count);
    if (!metric.is_defined)
        metric.area_range = BE_AREA_ALL;
    return metric;
}

/* Does nothing if the metric is already listed. */
static void add_metric(be_evaluation *evaluation, const be_metric_spec *spec) {
    if (evaluation->metric_count < BE_MAX_METRICS && !be_find_metric(evaluation, be_get_metric_name(spec)))
        evaluation->metrics[evaluation->metric_count++] = resolve_spec(&evaluation->params, spec);
}

static void add_extra_recalls(be_evaluation *evaluation) {
    for (size_t i = 0; i < evaluation->params.extra_max_dets_count; i++) {
        const uint32_t max_dets = evaluation->params.extra_max_dets[i];
        char name[24];
        const size_t length =
            be_format(name, sizeof name, "%s%u", be_metric_infos[BE_METRIC_AR].name, max_dets);
        add_metric(evaluation, &(be_metric_spec){be_arena_copy_string(&evaluation->arena, name, length),
                                                 BE_METRIC_AR, .max_dets = max_dets});
    }
}

/* Writes AP or AR for each named range to `specs`, and returns their count. */
static size_t make_range_specs(be_metric_spec *specs, be_evaluation *evaluation, be_metric_id id) {
    const be_eval_params *params = &evaluation->params;
    for (size_t i = 0; i < params->range_name_count; i++) {
        char name[sizeof(be_range_name) + 8];
        const size_t length =
            be_format(name, sizeof name, "%s_%s", id == BE_METRIC_AP ? "mAP" : "AR", params->range_names[i]);
        specs[i] = (be_metric_spec){be_arena_copy_string(&evaluation->arena, name, length), id,
                                    .area_range = params->range_names[i]};
    }
    return params->range_name_count;
}

/* Replaces the protocol's metrics by area with those of the named ranges, which follow the last AP or AR over
 * all areas and classes. */
static void apply_range_names(be_evaluation *evaluation) {
    be_eval_params *params = &evaluation->params;
    be_metric_spec *specs = be_arena_alloc(
        &evaluation->arena, params->metric_count + 2 * params->range_name_count, sizeof *specs);
    const be_metric_spec *const end = params->metrics + params->metric_count, *last[BE_METRIC_COUNT] = {};
    for (const be_metric_spec *spec = params->metrics; spec < end; spec++)
        if (!spec->area_range && !spec->frequency)
            last[spec->id] = spec;
    size_t count = 0;
    for (const be_metric_spec *spec = params->metrics; specs && spec < end; spec++) {
        if (!spec->area_range)
            specs[count++] = *spec;
        if (spec == last[BE_METRIC_AP] || spec == last[BE_METRIC_AR])
            count += make_range_specs(specs + count, evaluation, spec->id);
    }
    if (evaluation->arena.failed)
        return;
    params->metrics = specs;
    params->metric_count = count;
}

static void list_metrics(be_evaluation *evaluation) {
    const be_eval_params *params = &evaluation->params;
    if (params->range_name_count)
        apply_range_names(evaluation);
    bool has_extra_recalls = false;
    for (const be_metric_spec *spec = params->metrics; spec < params->metrics + params->metric_count;
         spec++) {
        /* AR at the lower detection limits precedes AR at the evaluation's own. */
        if (spec->id == BE_METRIC_AR && !spec->max_dets && !has_extra_recalls) {
            add_extra_recalls(evaluation);
            has_extra_recalls = true;
        }
        add_metric(evaluation, spec);
    }
    add_metric(evaluation, &(be_metric_spec){.id = BE_METRIC_CONFIDENCE});
    for (size_t i = 0; i < BE_CLASS_METRIC_COUNT; i++)
        add_metric(evaluation, &be_class_metric_specs[i]);
}

static bool is_array_mean(const be_summary_metric *metric) {
    return metric->spec.id == BE_METRIC_AP || metric->spec.id == BE_METRIC_AR ||
           metric->spec.id == BE_METRIC_MR2;
}

static double get_operating_value(const be_evaluation *evaluation, const be_rates *rates, be_metric_id id) {
    return id == BE_METRIC_CONFIDENCE ? evaluation->confidence : be_get_rate(rates, id);
}

static size_t count_threshold_values(const be_eval_params *params, const be_summary_metric *metric) {
    return metric->spec.id == BE_METRIC_AP ? be_get_point_count(params) : 1;
}

static size_t count_class_values(const be_eval_params *params, const be_summary_metric *metric) {
    return count_threshold_values(params, metric) *
           (metric->threshold == BE_ALL_THRESHOLDS ? params->match.threshold_count : 1);
}

/* The index of the metric's first value in the runs of a class. */
static size_t get_first_column(const be_eval_params *params, const be_summary_metric *metric) {
    const size_t threshold = metric->threshold == BE_ALL_THRESHOLDS ? 0 : metric->threshold;
    return metric->spec.id == BE_METRIC_AR
               ? metric->max_dets_index * params->match.threshold_count + threshold
               : threshold * count_threshold_values(params, metric);
}

/* NULL if the class is excluded from the metric. */
static const be_value_run *get_class_runs(const be_evaluation *evaluation, size_t class_index,
                                          const be_summary_metric *metric) {
    if (!metric->is_defined || !be_metric_includes_class(metric, &evaluation->eval_set->classes[class_index]))
        return NULL;
    const be_pr_arrays *arrays =
        &evaluation->pr_arrays[class_index * evaluation->params.match.area_range_count + metric->area_range];
    return metric->spec.id == BE_METRIC_AP    ? arrays->precision
           : metric->spec.id == BE_METRIC_MR2 ? arrays->miss_rate
                                              : arrays->recall;
}

static double average_class_values(const be_eval_params *params, const be_summary_metric *metric,
                                   const be_value_run *runs) {
    const size_t first = get_first_column(params, metric), count = count_class_values(params, metric);
    if (!params->sums_sequentially)
        return be_compute_run_mean(runs, first, count);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += be_get_run_value(&runs, first + i) / (double)count;
    return sum;
}

double be_get_class_metric(const be_evaluation *evaluation, size_t class_index,
                           const be_summary_metric *metric) {
    if (!is_array_mean(metric))
        return get_operating_value(evaluation, &evaluation->classes[class_index].rates, metric->spec.id);
    const be_value_run *runs = get_class_runs(evaluation, class_index, metric);
    return runs ? average_class_values(&evaluation->params, metric, runs) : NAN;
}

uint32_t be_count_metric_objects(const be_evaluation *evaluation, const be_summary_metric *metric,
                                 uint32_t class_index) {
    if (!metric || !metric->is_defined)
        return be_get_object_count(evaluation, class_index);
    if (!be_metric_includes_class(metric, &evaluation->eval_set->classes[class_index]))
        return 0;
    const be_ranking *pass = &evaluation->passes[metric->area_range / evaluation->ranges_per_pass];
    return pass->matches.classes[class_index].object_counts[metric->area_range % evaluation->ranges_per_pass];
}

double be_get_mean_term(const be_evaluation *evaluation, const be_summary_metric *metric,
                        uint32_t class_index) {
    if (!be_count_metric_objects(evaluation, metric, class_index))
        return NAN;
    const double value = be_get_class_metric(evaluation, class_index, metric);
    return metric->spec.id == BE_METRIC_PRECISION ? be_get_macro_precision_term(value) : value;
}

/* One flat mean in which the class varies fastest, as in pycocotools. */
static bool average_metric(const be_evaluation *evaluation, be_summary_metric *metric) {
    const be_value_run **rows = be_alloc(evaluation->eval_set->class_count, sizeof *rows);
    if (!rows)
        return false;
    size_t count = 0;
    for (size_t c = 0; c < evaluation->eval_set->class_count; c++)
        count += (rows[count] = get_class_runs(evaluation, c, metric)) != NULL;
    be_column_reader reader;
    const bool ok = be_column_reader_init(&reader, rows, count, get_first_column(&evaluation->params, metric),
                                          count_class_values(&evaluation->params, metric));
    if (ok)
        metric->value = be_compute_column_major_mean(&reader);
    be_column_reader_free(&reader);
    free(rows);
    return ok;
}

static double average_sequentially(const be_evaluation *evaluation, const be_summary_metric *metric) {
    be_average mean = {};
    for (size_t c = 0; c < evaluation->eval_set->class_count; c++)
        be_average_add_weighted(&mean, be_get_class_metric(evaluation, c, metric),
                                be_get_class_weight(evaluation, c, metric->spec.id));
    mean.count += mean.count ? (double)be_count_zero_terms(&evaluation->params, metric) : 0;
    return be_get_average(mean);
}

static void compute_class_aps(be_evaluation *evaluation) {
    const be_summary_metric *map = be_find_metric(evaluation, be_get_class_metric_name(BE_CLASS_MAP));
    const be_summary_metric *map50 = be_find_metric(evaluation, be_get_class_metric_name(BE_CLASS_MAP50));
    const be_summary_metric *map75 = be_find_metric(evaluation, be_get_class_metric_name(BE_CLASS_MAP75));
    for (size_t c = 0; c < evaluation->eval_set->class_count; c++) {
        evaluation->classes[c].ap = be_get_class_metric(evaluation, c, map);
        evaluation->classes[c].ap50 = be_get_class_metric(evaluation, c, map50);
        evaluation->classes[c].ap75 = be_get_class_metric(evaluation, c, map75);
    }
}

/* Task 0 computes each class's AP; each other task computes one overall metric. */
static bool compute_metrics_task(void *context, size_t task, unsigned) {
    be_evaluation *evaluation = context;
    if (!task) {
        compute_class_aps(evaluation);
        return true;
    }
    be_summary_metric *metric = &evaluation->metrics[task - 1];
    if (!is_array_mean(metric))
        metric->value = get_operating_value(evaluation, &evaluation->rates, metric->spec.id);
    else if (evaluation->params.sums_sequentially || evaluation->params.weights_classes_by_images)
        metric->value = average_sequentially(evaluation, metric);
    else
        return average_metric(evaluation, metric);
    return true;
}

bool be_compute_metrics(be_evaluation *evaluation) {
    list_metrics(evaluation);
    if (evaluation->arena.failed)
        return false;
    const unsigned thread_count =
        be_choose_thread_count(&evaluation->runtime, evaluation->eval_set->class_count * 256);
    return be_parallel_for(thread_count, evaluation->metric_count + 1, compute_metrics_task, evaluation);
}

const be_summary_metric *be_find_metric(const be_evaluation *evaluation, const char *name) {
    for (size_t i = 0; i < evaluation->metric_count; i++)
        if (strcmp(evaluation->metrics[i].name, name) == 0)
            return &evaluation->metrics[i];
    return NULL;
}

const be_summary_metric *be_find_metric_by_spec(const be_evaluation *evaluation, const be_metric_spec *spec) {
    const be_summary_metric expected = resolve_spec(&evaluation->params, spec);
    for (size_t i = 0; expected.is_defined && i < evaluation->metric_count; i++) {
        const be_summary_metric *metric = &evaluation->metrics[i];
        if (metric->is_defined && metric->spec.id == spec->id && metric->spec.frequency == spec->frequency &&
            metric->threshold == expected.threshold && metric->area_range == expected.area_range &&
            metric->max_dets_index == expected.max_dets_index)
            return metric;
    }
    return NULL;
}

double be_get_metric_value(const be_evaluation *evaluation, const char *name) {
    const be_summary_metric *metric = be_find_metric(evaluation, name);
    return metric ? metric->value : NAN;
}

be_class_metrics be_get_overall_metrics(const be_evaluation *evaluation) {
    be_class_metrics overall = {
        .ap = be_get_metric_value(evaluation, be_get_class_metric_name(BE_CLASS_MAP)),
        .ap50 = be_get_metric_value(evaluation, be_get_class_metric_name(BE_CLASS_MAP50)),
        .ap75 = be_get_metric_value(evaluation, be_get_class_metric_name(BE_CLASS_MAP75)),
        .rates = evaluation->rates};
    for (size_t c = 0; c < evaluation->eval_set->class_count; c++) {
        overall.tp += evaluation->classes[c].tp;
        overall.fp += evaluation->classes[c].fp;
        overall.fn += evaluation->classes[c].fn;
    }
    return overall;
}
