#include "analysis/rank/run.h"

#include "analysis/gate/metric_values.h"
#include "base/error.h"
#include "metrics/curves.h"
#include "protocols/protocols.h"
#include "protocols/saved.h"

/* One IoU type's results. For a report, `evaluation` has only the parameters and the metrics' specs. */
typedef struct metric_source {
    be_metric_reader reader;
    const be_baseline *report; /* NULL for an evaluation */
} metric_source;

static bool read_value(metric_source *source, const be_metric_spec *spec, uint32_t class_index, double *value,
                       boxeval_error *error) {
    const be_baseline *report = source->report;
    if (!report)
        return be_read_metric(&source->reader, spec, class_index, value, error);
    *value = report->confidence;
    return spec->id == BE_METRIC_CONFIDENCE ||
           be_read_baseline_metric(report, spec, class_index, (size_t)report->options.image_count, value,
                                   error);
}

static bool add_value(be_saved_metrics *metrics, const char *name, double value, be_arena *arena,
                      boxeval_error *error) {
    metrics->items[metrics->count++] =
        (be_saved_metric){be_arena_copy_string(arena, name, strlen(name)), value};
    return !arena->failed || be_fail_memory(error);
}

/* `extra_spec` may be NULL. */
static bool read_overall_metrics(be_saved_metrics *metrics, metric_source *source,
                                 const be_metric_spec *extra_spec, be_arena *arena, boxeval_error *error) {
    const be_evaluation *evaluation = source->reader.evaluation;
    const size_t count = evaluation->metric_count + (extra_spec != NULL);
    metrics->items = be_arena_alloc(arena, count, sizeof *metrics->items);
    bool ok = metrics->items || be_fail_memory(error);
    for (size_t i = 0; ok && i < count; i++) {
        const be_metric_spec *spec = i < evaluation->metric_count ? &evaluation->metrics[i].spec : extra_spec;
        double value;
        ok = read_value(source, spec, BE_OVERALL, &value, error) &&
             add_value(metrics, be_get_metric_name(spec), value, arena, error);
    }
    return ok;
}

static bool read_classes(be_run *run, metric_source *source, const be_metric_spec *spec,
                         boxeval_error *error) {
    const be_baseline *report = source->report;
    const be_evaluation *evaluation = source->reader.evaluation;
    const size_t class_count = report ? report->class_count : evaluation->eval_set->class_count;
    run->classes.items = be_arena_alloc(&run->arena, class_count, sizeof *run->classes.items);
    bool ok = run->classes.items || be_fail_memory(error);
    for (uint32_t c = 0; ok && c < class_count; c++) {
        if (report ? !report->classes[c].object_count : !be_get_object_count(evaluation, c))
            continue;
        const char *metric_name = be_get_metric_name(spec);
        const bool is_saved = !report || be_is_always_saved(metric_name, true) ||
                              be_find_saved_metric(&report->classes[c].metrics, metric_name);
        double value = NAN;
        ok = (!is_saved || read_value(source, spec, c, &value, error)) &&
             add_value(&run->classes,
                       report ? report->classes[c].name
                              : be_get_class_label(&evaluation->eval_set->classes[c]),
                       value, &run->arena, error);
    }
    return ok;
}

static bool fail_unknown_metric(const be_rank_metric *metric, const be_evaluation *evaluation,
                                boxeval_error *error) {
    be_string_buffer names = {};
    const be_metric_spec *spec;
    for (size_t i = 0; (spec = be_get_gate_metric(evaluation, i)); i++)
        if (spec->id != BE_METRIC_CONFIDENCE)
            be_string_appendf(&names, "%s%s", i ? ", " : "", be_get_metric_name(spec));
    be_error_set(error, names.failed ? BOXEVAL_ERROR_MEMORY : BOXEVAL_ERROR_USAGE,
                 "--by %.80s: this is not a metric of %s that runs can be ranked by; choose from %.700s",
                 metric->request, metric->iou_type->name, be_string_get(&names));
    be_string_free(&names);
    return false;
}

static bool summarize_type(be_run *run, size_t type_index, be_rank_metric *metric, metric_source *source,
                           boxeval_error *error) {
    be_saved_metrics *metrics = &run->metrics[type_index];
    if (run->types.items[type_index] != metric->iou_type)
        return read_overall_metrics(metrics, source, NULL, &run->arena, error);
    const be_evaluation *evaluation = source->reader.evaluation;
    const char *name = metric->request;
    be_parse_type_prefix(&name);
    const be_metric_spec *spec = be_find_gate_metric(evaluation, name);
    if (!spec || spec->id == BE_METRIC_CONFIDENCE)
        return fail_unknown_metric(metric, evaluation, error);
    be_format(metric->name, sizeof metric->name, "%s", be_get_metric_name(spec));
    metric->id = spec->id;
    metric->similarity = evaluation->params.geometry.similarity;
    metric->params = evaluation->params.match;
    const bool ok = read_overall_metrics(metrics, source, spec->is_micro ? spec : NULL, &run->arena, error) &&
                    read_classes(run, source, spec, error);
    run->value = ok ? be_get_saved_metric(metrics, metric->name) : NAN;
    return ok;
}

static bool choose_metric_type(be_rank_metric *metric, const be_run *run, boxeval_error *error) {
    const char *name = metric->request;
    const be_iou_type *named_type = be_parse_type_prefix(&name);
    if (!metric->iou_type)
        metric->iou_type = named_type ? named_type : run->types.items[0];
    /* Otherwise the order of the runs would choose the type. */
    if (!named_type && run->types.items[0] != metric->iou_type)
        return be_fail_usage(error,
                             "its first IoU type is %s, but that of the runs before it is %s; name the type "
                             "to rank by, as in --by TYPE.%.80s, or select one with --iou-type",
                             run->types.items[0]->name, metric->iou_type->name, name);
    return be_has_iou_type(&run->types, metric->iou_type) ||
           be_fail_usage(error, "the runs are ranked by %s of the IoU type %s, but this one has only %s; %s",
                         name, metric->iou_type->name, be_format_iou_types(&run->types).text,
                         run->is_report ? "name a type that all runs have, as in --by TYPE.mAP"
                                        : "select a type that all can be scored by with --iou-type");
}

static const double *copy_values(be_arena *arena, const double *values, size_t count) {
    double *copy = be_arena_alloc(arena, count, sizeof *copy);
    return copy ? memcpy(copy, values, count * sizeof *copy) : NULL;
}

static bool compute_curve(be_run *run, const be_evaluation *evaluation, boxeval_error *error) {
    be_arena scratch = {};
    be_curves curves;
    const boxeval_curves *mean = &curves.arrays;
    const bool ok = be_init_curves(&curves, evaluation, &scratch, error) &&
                    be_sample_curves(&curves, NULL, 0, false, &scratch, error);
    if (ok)
        run->curve = (be_run_curve){copy_values(&run->arena, mean->recall_axis, mean->points),
                                    copy_values(&run->arena, mean->precision_at_recall, mean->points),
                                    mean->points, mean->ap[mean->class_count], mean->iou};
    be_arena_free(&scratch);
    return ok && (!run->arena.failed || be_fail_memory(error));
}

bool be_summarize_evaluation(be_run *run, be_rank_metric *metric, const be_evaluation *evaluation,
                             const be_options *options, bool keeps_curve, boxeval_error *error) {
    run->types = be_list_iou_types(evaluation);
    if (evaluation->params.recalls)
        return be_fail_usage(error, "a ranking needs the protocol's default recall points");
    bool ok = choose_metric_type(metric, run, error) &&
              (be_save_options(&run->options, evaluation, options, &run->arena) || be_fail_memory(error));
    for (size_t i = 0; ok && i < run->types.count; i++) {
        metric_source source = {.reader.evaluation = be_get_type_evaluation(evaluation, i)};
        ok = summarize_type(run, i, metric, &source, error);
        be_metric_reader_free(&source.reader);
    }
    return ok &&
           (!keeps_curve || compute_curve(run, be_find_type_evaluation(evaluation, metric->iou_type), error));
}

/* Fills in what be_find_gate_metric reads, so that a report accepts the names that an evaluation does. */
static bool describe_report(be_evaluation *evaluation, const be_baseline *report, const be_iou_type *iou_type,
                            boxeval_error *error) {
    const be_saved_options *saved = &report->options;
    const char *rule_set =
        be_get_saved_rule_set(be_get_saved_option(saved, "protocol")->text, saved->rule_set);
    if (!be_get_protocol_params(&evaluation->params, rule_set, iou_type, error))
        return be_fail_at(error, "this release cannot use the protocol of the report");
    be_match_params *params = &evaluation->params.match;
    const be_option_value *thresholds = be_get_saved_option(saved, "iou"),
                          *max_dets = be_get_saved_option(saved, "max-dets");
    params->threshold_count = BE_MIN(thresholds->count, BE_COUNT(params->thresholds));
    memcpy(params->thresholds, thresholds->numbers, params->threshold_count * sizeof(double));
    params->max_dets = (uint32_t)fmax(0, fmin(max_dets->numbers[max_dets->count - 1], BE_UNLIMITED_DETS));
    const be_option_value *ranges = be_get_saved_option(saved, "area-ranges");
    if (ranges->count >= 2) {
        params->area_ranges[0].low = ranges->numbers[0];
        params->area_ranges[0].high = ranges->numbers[1];
    }
    for (size_t i = 0; i < report->metrics.count && evaluation->metric_count < BE_MAX_METRICS; i++) {
        const char *name = report->metrics.items[i].name;
        const be_metric_id id = (be_metric_id)(be_get_metric_info(name) - be_metric_infos);
        /* A full report also has the micro averages. */
        bool is_summary_metric = id >= BE_BINARY_METRIC_COUNT;
        for (size_t index = 0; index < BE_CLASS_METRIC_COUNT; index++)
            is_summary_metric |= strcmp(name, be_get_class_metric_name(index)) == 0;
        if (is_summary_metric)
            evaluation->metrics[evaluation->metric_count++] =
                (be_summary_metric){name, .spec = {name, .id = id}};
    }
    return true;
}

bool be_summarize_report(be_run *run, be_rank_metric *metric, be_baseline *report, boxeval_error *error) {
    run->is_report = true;
    run->types = report->types;
    run->options = report->options;
    if (report->has_note[BE_CODE_OWN_RECALL_POINTS])
        return be_fail(error, "the report's AP was sampled at custom recall points, so it cannot be ranked");
    bool ok = choose_metric_type(metric, run, error);
    for (size_t i = 0; ok && i < run->types.count; i++) {
        be_evaluation description = {};
        metric_source source = {.reader.evaluation = &description,
                                .report = be_find_type_baseline(report, run->types.items[i])};
        ok = describe_report(&description, source.report, run->types.items[i], error) &&
             summarize_type(run, i, metric, &source, error);
    }
    for (be_note_code code = BE_CODE_NONE + 1; code < BE_CODE_COUNT; code++)
        if (report->has_note[code] &&
            boxeval_get_note_severity(be_note_infos[code].name) != BOXEVAL_SEVERITY_NOTE)
            be_add_note(&run->notes, code, 1, "the report was saved with the warning %s",
                        be_note_infos[code].name);
    return ok && (be_arena_take_blocks(&run->arena, &report->arena) || be_fail_memory(error));
}

void be_run_free(be_run *run) {
    be_notes_free(&run->notes);
    be_arena_free(&run->arena);
}
