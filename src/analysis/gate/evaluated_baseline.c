#include "analysis/gate/evaluated_baseline.h"

#include "analysis/gate/metric_values.h"
#include "base/error.h"

/* The metrics that a report has overall, or for each class. */
typedef struct metric_list {
    const be_metric_spec *specs[BE_MAX_METRICS + BE_DETECTOR_METRIC_COUNT];
    size_t count;
} metric_list;

static metric_list list_metrics(const be_evaluation *evaluation, bool is_full, bool is_per_class) {
    metric_list list = {};
    const be_metric_spec *spec;
    for (size_t i = 0; (spec = be_get_gate_metric(evaluation, i)); i++)
        if (is_full || be_is_always_saved(be_get_metric_name(spec), is_per_class))
            list.specs[list.count++] = spec;
    return list;
}

static bool compute_metrics(be_saved_metrics *metrics, const metric_list *list, be_metric_reader *reader,
                            uint32_t class_index, be_arena *arena, boxeval_error *error) {
    *metrics = (be_saved_metrics){be_arena_alloc(arena, list->count, sizeof *metrics->items), list->count};
    if (!metrics->items)
        return be_fail_memory(error);
    for (size_t i = 0; i < list->count; i++) {
        double value;
        if (!be_read_metric(reader, list->specs[i], class_index, &value, error))
            return false;
        metrics->items[i] =
            (be_saved_metric){be_get_metric_name(list->specs[i]), isfinite(value) ? value : NAN};
    }
    return true;
}

static bool compute_results(be_baseline *baseline, const be_evaluation *evaluation, bool is_full,
                            boxeval_error *error) {
    const be_eval_set *eval_set = evaluation->eval_set;
    be_arena *arena = &baseline->arena;
    baseline->confidence = evaluation->confidence;
    baseline->class_count = eval_set->class_count;
    baseline->classes = be_arena_alloc(arena, baseline->class_count, sizeof *baseline->classes);
    if (!baseline->classes)
        return be_fail_memory(error);
    const metric_list overall_list = list_metrics(evaluation, is_full, false),
                      class_list = list_metrics(evaluation, is_full, true);
    be_metric_reader reader = {.evaluation = evaluation};
    bool ok = compute_metrics(&baseline->metrics, &overall_list, &reader, BE_OVERALL, arena, error);
    for (uint32_t c = 0; ok && c < baseline->class_count; c++) {
        be_baseline_class *saved = &baseline->classes[c];
        saved->name = be_get_class_label(&eval_set->classes[c]);
        saved->object_count = be_get_object_count(evaluation, c);
        ok = compute_metrics(&saved->metrics, &class_list, &reader, c, arena, error);
    }
    be_metric_reader_free(&reader);
    return ok;
}

bool be_make_baseline(be_baseline *baseline, const be_baseline_source *source, boxeval_error *error) {
    const be_evaluation *evaluation = source->evaluation;
    *baseline = (be_baseline){.name = source->name, .types = be_list_iou_types(evaluation)};
    if (!be_save_options(&baseline->options, evaluation, source->options, &baseline->arena) ||
        !be_add_further_baselines(baseline))
        return be_fail_memory(error);
    for (size_t i = 0; i < source->notes->count; i++)
        baseline->has_note[be_find_note_code(source->notes->items[i].code)] = true;
    bool ok = compute_results(baseline, evaluation, source->is_full, error);
    for (size_t i = 0; ok && i < evaluation->further_type_count; i++)
        ok = compute_results(&baseline->further_types[i], evaluation->further_types[i], source->is_full,
                             error);
    for (size_t i = 0; i < baseline->types.count && source->slices[i]; i++)
        (i ? &baseline->further_types[i - 1] : baseline)->slices = *source->slices[i];
    return ok;
}
