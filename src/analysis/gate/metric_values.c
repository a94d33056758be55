#include "analysis/gate/metric_values.h"

#include "base/ascii.h"
#include "base/error.h"
#include "metrics/metric_names.h"

/* NULL also for the metrics that need cost parameters, which a gate does not take. */
static const be_metric_spec *find_detector_metric(const char *name) {
    const be_metric_spec *spec = be_find_detector_metric(name, be_casecmp);
    return spec && be_is_metric_available(spec->id, &BE_NO_COST_PARAMS) ? spec : NULL;
}

bool be_is_function_of_counts(const be_metric_spec *spec) {
    return spec->is_micro && spec->level == BE_BOX_LEVEL && be_metric_infos[spec->id].compute;
}

double be_compute_from_counts(const be_metric_spec *spec, be_counts counts, size_t image_count) {
    return be_metric_infos[spec->id].compute(counts, (double)image_count, &BE_NO_COST_PARAMS);
}

const be_metric_info *be_get_metric_info(const char *name) {
    const be_metric_spec *spec = find_detector_metric(name);
    const be_metric_info *confidence = &be_metric_infos[BE_METRIC_CONFIDENCE];
    if (spec)
        return &be_metric_infos[spec->id];
    if (be_casecmp(name, be_metric_infos[BE_METRIC_MR2].name) == 0)
        return &be_metric_infos[BE_METRIC_MR2];
    return be_casecmp(name, confidence->name) == 0 ? confidence : &be_metric_infos[BE_METRIC_AP];
}

/* Such a name means the evaluation's class mean, which hides the micro average. */
static bool is_class_metric(const be_metric_spec *spec) {
    for (size_t i = 0; i < BE_CLASS_METRIC_COUNT; i++)
        if (be_class_metric_specs[i].id == spec->id && be_class_metric_specs[i].level == spec->level)
            return true;
    return false;
}

const be_metric_spec *be_get_gate_metric(const be_evaluation *evaluation, size_t index) {
    if (index < evaluation->metric_count)
        return &evaluation->metrics[index].spec;
    index -= evaluation->metric_count;
    for (size_t i = 0; i < BE_DETECTOR_METRIC_COUNT; i++) {
        const be_metric_spec *spec = &be_detector_metrics[i];
        if (be_is_metric_available(spec->id, &BE_NO_COST_PARAMS) && !is_class_metric(spec) && !index--)
            return spec;
    }
    return NULL;
}

const be_metric_spec *be_find_gate_metric(const be_evaluation *evaluation, const char *name) {
    const be_summary_metric *metric = be_find_typed_metric(evaluation, name);
    if (metric)
        return &metric->spec;
    for (size_t index = 0;; index++) {
        const be_metric_spec *spec = be_get_gate_metric(evaluation, index);
        if (!spec || be_casecmp(be_get_metric_name(spec), name) == 0)
            return spec;
    }
}

static be_counts sum_counts(const be_evaluation *evaluation, uint32_t class_index) {
    const be_span span = be_get_class_span(class_index, evaluation->eval_set->class_count);
    be_counts counts = {.tn = NAN};
    for (const be_class_metrics *metrics = evaluation->classes + span.first;
         metrics < evaluation->classes + span.first + span.count; metrics++)
        counts = be_add_counts(counts, (be_counts){metrics->tp, metrics->fp, metrics->fn, 0});
    return counts;
}

double be_get_gate_metric_value(const be_evaluation *evaluation, const be_operating_metrics *operating,
                                const be_metric_spec *spec, uint32_t class_index) {
    const be_summary_metric *metric = be_get_summary_metric(evaluation, spec);
    const bool overall = class_index == BE_OVERALL;
    if (metric)
        return overall ? metric->value : be_get_class_metric(evaluation, class_index, metric);
    if (be_is_function_of_counts(spec))
        return be_compute_from_counts(spec, sum_counts(evaluation, class_index),
                                      evaluation->eval_set->image_count);
    return be_get_row_metric(overall ? &operating->micro : &operating->classes[class_index], spec);
}

bool be_read_metric(be_metric_reader *reader, const be_metric_spec *spec, uint32_t class_index, double *value,
                    boxeval_error *error) {
    const be_evaluation *evaluation = reader->evaluation;
    if (!reader->operating.classes && !be_get_summary_metric(evaluation, spec) &&
        !be_is_function_of_counts(spec) &&
        !be_compute_operating_metrics(&reader->operating, evaluation, error))
        return false;
    *value = be_get_gate_metric_value(evaluation, &reader->operating, spec, class_index);
    return true;
}

void be_metric_reader_free(be_metric_reader *reader) {
    be_operating_metrics_free(&reader->operating);
}

bool be_is_always_saved(const char *name, bool is_per_class) {
    const be_metric_spec *spec = find_detector_metric(name);
    if (spec)
        return be_is_function_of_counts(spec);
    const be_metric_name normalized = be_normalize_metric_name(name, NULL, 0);
    for (size_t i = 0; i < BE_CLASS_METRIC_COUNT; i++)
        if (be_casecmp(normalized.text, be_get_class_metric_name(i)) == 0)
            return true;
    return !is_per_class;
}

/* A value that is too low, such as pycocotools' -1 for undefined, would let any model pass. */
static bool read_saved(const be_baseline *baseline, const be_saved_metrics *metrics, const char *name,
                       double *value, boxeval_error *error) {
    const be_saved_metric *saved = be_find_saved_metric(metrics, name);
    const double max_value = be_get_metric_info(name)->is_fraction ? 1 + 1e-9 : BE_MAX_COORDINATE;
    *value = saved ? saved->value : NAN;
    if (saved && (isnan(*value) || (*value >= 0 && *value <= max_value)))
        return true;
    const bool is_per_class = metrics != &baseline->metrics;
    if (saved || be_is_always_saved(name, is_per_class))
        return be_fail(error, "%s: the report's \"%s\" is missing or invalid; " BE_REGENERATE_ADVICE,
                       baseline->name, name);
    return be_fail_usage(
        error,
        "%s: the report has no %s%s; save the baseline with `boxeval eval GT PRED --full-json "
        "FILE`, or pass --baseline-predictions",
        baseline->name, name, is_per_class ? " for each class" : "");
}

/* Release 0.1.0 saved a mean that omits the classes without predictions. */
static bool read_macro_precision(const be_baseline *baseline, double *value, boxeval_error *error) {
    be_average mean = {};
    bool has_undefined_class = false;
    for (size_t c = 0; c < baseline->class_count; c++) {
        double precision;
        if (!baseline->classes[c].object_count)
            continue;
        if (!read_saved(baseline, &baseline->classes[c].metrics, "precision", &precision, error))
            return false;
        has_undefined_class |= isnan(precision) != 0;
        be_average_add(&mean, be_get_macro_precision_term(precision));
    }
    *value = be_get_average(mean);
    return has_undefined_class || read_saved(baseline, &baseline->metrics, "precision", value, error);
}

bool be_read_baseline_metric(const be_baseline *baseline, const be_metric_spec *spec,
                             uint32_t baseline_class_index, size_t image_count, double *value,
                             boxeval_error *error) {
    if (baseline_class_index == BE_OVERALL && !spec->is_micro && spec->id == BE_METRIC_PRECISION)
        return read_macro_precision(baseline, value, error);
    if (!be_is_function_of_counts(spec))
        return read_saved(baseline,
                          baseline_class_index == BE_OVERALL
                              ? &baseline->metrics
                              : &baseline->classes[baseline_class_index].metrics,
                          be_get_metric_name(spec), value, error);
    const be_span span = be_get_class_span(baseline_class_index, baseline->class_count);
    be_counts total = {.tn = NAN};
    for (size_t c = span.first; c < span.first + span.count; c++) {
        const be_saved_metrics *metrics = &baseline->classes[c].metrics;
        be_counts counts = {};
        if (!read_saved(baseline, metrics, "tp", &counts.tp, error) ||
            !read_saved(baseline, metrics, "fp", &counts.fp, error) ||
            !read_saved(baseline, metrics, "fn", &counts.fn, error))
            return false;
        total = be_add_counts(total, counts);
    }
    *value = be_compute_from_counts(spec, total, image_count);
    return true;
}
