#include "charts/comparison.h"
#include "api/handles.h"
#include "api/html.h"
#include "api/table.h"
#include "base/error.h"
#include "base/thread_pool.h"
#include "base/unicode.h"
#include "charts/breakdown.h"
#include "charts/iou_type_label.h"
#include "geometry/mask/view.h"
#include "metrics/metric_names.h"
#include "metrics/type_lists.h"
#include "report/eval/intervals.h"

static_assert(BOXEVAL_MOST_MODELS == BE_MAX_MODELS, "the public header states the limit");

#define DEFAULT_MAX_DOCUMENT_ROWS 10
#define DEFAULT_MAX_JSON_ROWS 1000

struct boxeval_comparison {
    boxeval_options *options;
    be_iou_types types; /* those that all models have, in the first model's order */
    be_comparison cores[BE_MAX_IOU_TYPES];
    be_comparison_report reports[BE_MAX_IOU_TYPES];
    be_notes notes;
    be_arena labels;
};

bool boxeval_add_intervals(boxeval_evaluation *evaluation, boxeval_error *error) {
    BE_REUSE_THREADS();
    if (!be_check_boxes_kept(evaluation->core.eval_set, error))
        return false;
    const size_t type_count = evaluation->core.further_type_count + 1;
    for (size_t i = 0; i < type_count; i++) {
        boxeval_evaluation *type = i ? evaluation->further_types[i - 1] : evaluation;
        const be_evaluation *core = &type->core;
        type->report.intervals = NULL;
        be_bootstrap_free(&type->intervals);
        if (!be_run_bootstrap(&type->intervals, &core, 1, &evaluation->options->core, error) ||
            !be_resample_slices(&type->intervals, &core, &type->report.slices,
                                &evaluation->options->core.runtime, error))
            return false;
        be_notes_merge(&evaluation->notes, &type->intervals.notes, NULL);
        type->report.intervals = &type->intervals;
    }
    return !evaluation->notes.arena.failed || be_fail_memory(error);
}

boxeval_table *boxeval_compute_intervals(const boxeval_evaluation *evaluation, const boxeval_options *options,
                                         boxeval_error *error) {
    BE_REUSE_THREADS();
    const be_evaluation *core = &evaluation->core;
    be_bootstrap bootstrap = {};
    boxeval_table *table = NULL;
    if (be_check_boxes_kept(core->eval_set, error) &&
        be_run_bootstrap(&bootstrap, &core, 1, &(options ? options : evaluation->options)->core, error))
        table = be_release_table(
            (be_table_request){.is_found = true, .table = be_make_interval_table(&bootstrap, 0, core)},
            error);
    be_bootstrap_free(&bootstrap);
    return table;
}

static void merge_notes(boxeval_comparison *comparison, const boxeval_evaluation *const *evaluations,
                        const char *const *labels, size_t count) {
    for (size_t model = 0; model < count; model++)
        for (size_t i = 0; i < evaluations[model]->notes.count; i++) {
            const boxeval_note *note = &evaluations[model]->notes.items[i];
            size_t shared_count = 0;
            while (shared_count < count && be_has_note(&evaluations[shared_count]->notes, note))
                shared_count++;
            if (shared_count < count)
                be_add_note(&comparison->notes, be_find_note_code(note->code), note->count, "%s: %s",
                            labels[model], note->message);
            else if (!model)
                be_add_note(&comparison->notes, be_find_note_code(note->code), note->count, "%s",
                            note->message);
        }
}

static bool choose_shared_types(boxeval_comparison *comparison, const boxeval_evaluation *const *evaluations,
                                const char *const *labels, size_t count, boxeval_error *error) {
    be_iou_types shared = be_list_iou_types(&evaluations[0]->core);
    for (size_t model = 1; model < count; model++) {
        const be_iou_types types = be_list_iou_types(&evaluations[model]->core), previous = shared;
        shared = be_intersect_iou_types(&previous, &types);
        if (!shared.count)
            return be_fail_usage(
                error,
                "the models share no IoU type: %.100s has %s, and the models before it have %s; "
                "select one that all can be scored by with --iou-type",
                labels[model], be_format_iou_types(&types).text, be_format_iou_types(&previous).text);
    }
    for (size_t model = 0; model < count; model++) {
        const be_iou_types types = be_list_iou_types(&evaluations[model]->core),
                           unshared = be_subtract_iou_types(&types, &shared);
        be_add_note(&comparison->notes, BE_CODE_IOU_TYPE_SKIPPED, unshared.count,
                    "%s: %s is not compared, because the models share only %s", labels[model],
                    be_format_iou_types(&unshared).text, be_format_iou_types(&shared).text);
    }
    comparison->types = shared;
    return true;
}

/* The default of --pred-area depends on each file, and changes the metrics by size of identical masks. */
static bool check_same_prediction_area(const be_evaluation *const *cores, const char *const *labels,
                                       size_t count, boxeval_error *error) {
    be_pred_area first_area = BE_PRED_AREA_AUTO;
    for (size_t model = 0, first = 0; model < count; model++) {
        const be_eval_set *eval_set = cores[model]->eval_set;
        if (cores[model]->params.iou_type->shape_kind != BE_SHAPE_MASK || !eval_set->sizes_known ||
            !eval_set->predictions.count)
            continue;
        const be_pred_area area = be_get_mask_state(eval_set)->prediction_area;
        if (!first_area) {
            first_area = area;
            first = model;
        }
        if (area != first_area)
            return be_fail_usage(
                error,
                "--pred-area is %s for %.100s but %s for %.100s, so their metrics by size are not "
                "comparable (" BE_PRED_AREA_ADVICE ")",
                be_get_pred_area_name(first_area), labels[first], be_get_pred_area_name(area), labels[model]);
    }
    return true;
}

static bool compare_type(boxeval_comparison *comparison, size_t index,
                         const boxeval_evaluation *const *evaluations, const char *const *labels,
                         size_t count, boxeval_error *error) {
    be_comparison *core = &comparison->cores[index];
    be_comparison_report *report = &comparison->reports[index];
    *report = (be_comparison_report){.comparison = core,
                                     .notes = &comparison->notes,
                                     .max_document_rows = DEFAULT_MAX_DOCUMENT_ROWS,
                                     .max_json_rows = DEFAULT_MAX_JSON_ROWS,
                                     .types = comparison->types};
    const be_evaluation *cores[BE_MAX_MODELS];
    const be_slices *slices[BE_MAX_MODELS];
    for (size_t model = 0; model < count; model++) {
        report->models[model] =
            &boxeval_find_iou_type(evaluations[model], comparison->types.items[index]->name)->report;
        cores[model] = report->models[model]->evaluation;
        slices[model] = report->models[model]->slices;
    }
    if (!check_same_prediction_area(cores, labels, count, error) ||
        !be_compare_models(core, cores, labels, count, &comparison->options->core, error) ||
        !be_compare_model_slices(core, slices, &comparison->options->core.runtime, error))
        return false;
    be_notes_merge(&comparison->notes, &core->bootstrap.notes,
                   index ? comparison->types.items[index]->name : NULL);
    return true;
}

static const char *make_unique_label(const char *const *labels, size_t model, be_arena *arena) {
    size_t number = 1;
    for (size_t earlier = 0; earlier < model; earlier++)
        number += strcmp(labels[earlier], labels[model]) == 0;
    const size_t size = strlen(labels[model]) + sizeof " (100)";
    char *label = be_arena_alloc(arena, size, 1);
    if (!label)
        return NULL;
    const size_t length = be_format(label, size, "%s", labels[model]);
    if (number > 1)
        be_format(label + length, size - length, " (%zu)", number);
    be_make_printable(label);
    return label;
}

/* Without --conf each model has its own best confidence, so the evaluations' parameters cannot show this. */
static bool check_same_options(const boxeval_comparison *comparison, const boxeval_options *options,
                               const boxeval_evaluation *const *evaluations, size_t count,
                               boxeval_error *error) {
    const double first_confidence = evaluations[0]->options->core.confidence;
    bool ok = true;
    for (size_t model = 1; ok && model < count; model++) {
        const double confidence = evaluations[model]->options->core.confidence;
        if (confidence != first_confidence && !(isnan(confidence) && isnan(first_confidence)))
            return be_fail_usage(
                error, "the models were evaluated with different --conf; use the same value for all");
        boxeval_options *merged = be_merge_options(options, evaluations[model]->options, error);
        ok = merged && be_check_same_resampling(merged, comparison->options, error);
        boxeval_options_free(merged);
    }
    return ok;
}

static bool compare_evaluations(boxeval_comparison *comparison, const boxeval_evaluation *const *evaluations,
                                const char *const *input_labels, size_t count, const boxeval_options *options,
                                boxeval_error *error) {
    if (count < 2 || count > BE_MAX_MODELS)
        return be_fail_usage(error, "a comparison takes 2 to %d models, not %zu", BE_MAX_MODELS, count);
    const char *labels[BE_MAX_MODELS];
    for (size_t model = 0; model < count; model++) {
        if (!be_check_single_protocol(evaluations[model], error) ||
            !be_check_fixed_options(options, BE_STAGE_RESAMPLING | BE_STAGE_RUNNING,
                                    evaluations[model]->options, error))
            return false;

        labels[model] = make_unique_label(input_labels, model, &comparison->labels);
    }
    if (comparison->labels.failed)
        return be_fail_memory(error);
    comparison->options = be_merge_options(options, evaluations[0]->options, error);
    if (!comparison->options || !check_same_options(comparison, options, evaluations, count, error) ||
        !be_check_group_field(comparison->options, evaluations[0]->data->options, error) ||
        !choose_shared_types(comparison, evaluations, labels, count, error))
        return false;
    merge_notes(comparison, evaluations, labels, count);
    for (size_t i = 0; i < comparison->types.count; i++)
        if (!compare_type(comparison, i, evaluations, labels, count, error))
            return false;
    return !comparison->notes.arena.failed || be_fail_memory(error);
}

boxeval_comparison *boxeval_compare(const boxeval_evaluation *const *evaluations, const char *const *labels,
                                    size_t count, const boxeval_options *options, boxeval_error *error) {
    BE_REUSE_THREADS();
    boxeval_comparison *comparison = calloc(1, sizeof *comparison);
    if (!comparison) {
        (void)be_fail_memory(error);
        return NULL;
    }
    if (compare_evaluations(comparison, evaluations, labels, count, options, error))
        return comparison;
    boxeval_comparison_free(comparison);
    return NULL;
}

void boxeval_comparison_free(boxeval_comparison *comparison) {
    if (!comparison)
        return;
    for (size_t i = 0; i < comparison->types.count; i++)
        be_comparison_free(&comparison->cores[i]);
    be_notes_free(&comparison->notes);
    be_arena_free(&comparison->labels);
    boxeval_options_free(comparison->options);
    free(comparison);
}

boxeval_change boxeval_comparison_change(const boxeval_comparison *comparison, size_t model,
                                         const char *metric) {
    const be_comparison *core = &comparison->cores[be_parse_type_index(&comparison->types, &metric)];
    const be_evaluation *first = core->evaluations[0];
    const be_summary_metric *summary_metric = be_find_typed_metric(first, metric);
    if (!summary_metric || !model || model >= core->model_count)
        return (boxeval_change){NAN, NAN, NAN, NAN, NULL};
    const be_change *change = &core->bootstrap.models[model].metrics[summary_metric - first->metrics].change;
    return (boxeval_change){change->delta, change->low, change->high, change->p_value,
                            be_get_change_status_name(change->status)};
}

void boxeval_comparison_limit_lists(boxeval_comparison *comparison, size_t max_rows) {
    for (size_t i = 0; i < comparison->types.count; i++)
        comparison->reports[i].max_document_rows = comparison->reports[i].max_json_rows = max_rows;
}

const boxeval_note *boxeval_comparison_notes(const boxeval_comparison *comparison, size_t *count) {
    *count = comparison->notes.count;
    return comparison->notes.items;
}

char *boxeval_comparison_render(const boxeval_comparison *comparison, boxeval_format format,
                                boxeval_error *error) {
    if (format == BOXEVAL_FORMAT_HTML)
        return be_make_html_report(comparison->reports->models, comparison->reports, error);
    return be_render_comparison(comparison->reports, format, error);
}

bool boxeval_comparison_plot(const boxeval_comparison *comparison, const char *directory,
                             const boxeval_plot_options *options, boxeval_error *error) {
    be_arena arena = {};
    bool ok = true;
    for (size_t i = 0; ok && i < comparison->types.count; i++) {
        size_t count;
        be_plot *plots = be_build_comparison_plots(&comparison->cores[i], &arena, &count, error);
        ok = plots &&
             be_plot_comparison_breakdowns(&comparison->cores[i], !i, directory, options,
                                           &comparison->options->core.runtime, error) &&
             (!i || be_suffix_plot_names(plots, count, comparison->cores[i].evaluations[0], &arena, error)) &&
             be_write_plots(plots, count, directory, options, &comparison->options->core.runtime, error);
    }
    be_arena_free(&arena);
    return ok;
}

static be_table_request offer_tables(const boxeval_comparison *comparison, const char *name) {
    const be_comparison *core = &comparison->cores[name ? be_parse_type_index(&comparison->types, &name) : 0];
    be_table_request request = {.name = name};
    if (be_offer_table(&request, "models"))
        request.table = be_make_model_table(core);
    if (be_offer_table(&request, "changes"))
        request.table = be_make_change_table(core, BE_ALL_MODELS);
    if (be_offer_table(&request, "classes"))
        request.table = be_make_compared_class_table(core, BE_ALL_MODELS);
    if (be_has_slices(core) && be_offer_table(&request, "slices"))
        request.table = be_make_slice_change_table(core, BE_ALL_MODELS);
    if (be_offer_table(&request, "gained"))
        request.table = be_make_changed_object_table(core, BE_ALL_MODELS, false, SIZE_MAX);
    if (be_offer_table(&request, "lost"))
        request.table = be_make_changed_object_table(core, BE_ALL_MODELS, true, SIZE_MAX);
    if (be_offer_table(&request, "worse_images"))
        request.table = be_make_worse_image_table(core, BE_ALL_MODELS, SIZE_MAX);
    if (be_offer_table(&request, "notes"))
        request.table = be_make_note_table(&comparison->notes);
    return request;
}

const char *boxeval_comparison_get_table_name(const boxeval_comparison *comparison, size_t index) {
    return be_get_offered_name(offer_tables(comparison, NULL), index);
}

boxeval_table *boxeval_comparison_get_table(const boxeval_comparison *comparison, const char *name,
                                            boxeval_error *error) {
    return be_release_table(offer_tables(comparison, name), error);
}
