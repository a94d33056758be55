#include "api/handles.h"
#include "api/html.h"
#include "api/table.h"
#include "base/error.h"
#include "base/thread_pool.h"
#include "charts/ap_bars.h"
#include "charts/breakdown.h"
#include "charts/confusion.h"
#include "charts/curves.h"
#include "charts/iou_type_label.h"
#include "metrics/curves.h"
#include "metrics/metric_names.h"
#include "metrics/type_lists.h"
#include "protocols/protocols.h"
#include "protocols/resolve_params.h"
#include "report/errors/errors.h"
#include "report/eval/intervals.h"

static bool evaluate_iou_type(boxeval_evaluation *evaluation, const be_iou_type *iou_type,
                              boxeval_error *error) {
    const be_options *options = &evaluation->options->core;
    const be_eval_set *eval_set = &evaluation->data->eval_set;
    if (!be_evaluate_protocol(&evaluation->core, eval_set, iou_type, options->protocol, options, error))
        return false;
    be_notes_append(&evaluation->notes, &eval_set->notes);
    be_add_protocol_notes(&evaluation->notes, &evaluation->core, options);
    evaluation->report = (be_report){.evaluation = &evaluation->core,
                                     .loading = &evaluation->data->options->core,
                                     .scoring = options,
                                     .notes = &evaluation->notes};
    if (options->protocol && strcmp(options->protocol, BE_ALL_PROTOCOLS) == 0) {
        evaluation->report.protocol_comparison = &evaluation->protocol_comparison;
        if (!be_compare_protocols(&evaluation->protocol_comparison, &evaluation->core, options, error))
            return false;
    }
    const be_options *loading = evaluation->report.loading;
    if (loading->slice) {
        evaluation->report.slices = &evaluation->slices;
        if (!be_evaluate_slices(&evaluation->slices, &evaluation->core, loading, &evaluation->notes,
                                &evaluation->core.arena, error))
            return false;
    }
    return !evaluation->notes.arena.failed || be_fail_memory(error);
}

static void free_iou_type(boxeval_evaluation *evaluation) {
    be_bootstrap_free(&evaluation->intervals);
    be_evaluation_free(&evaluation->core);
    be_notes_free(&evaluation->notes);
    free(evaluation);
}

/* A type that only the default added is skipped, with a warning, if its input is unusable. */
static bool add_further_type(boxeval_evaluation *primary, const be_iou_type *iou_type, bool is_required,
                             boxeval_error *error) {
    boxeval_evaluation *evaluation = malloc(sizeof *evaluation);
    if (!evaluation)
        return be_fail_memory(error);
    *evaluation = (boxeval_evaluation){.data = primary->data, .options = primary->options};
    boxeval_error type_error;
    if (evaluate_iou_type(evaluation, iou_type, &type_error)) {
        const size_t index = primary->core.further_type_count++;
        primary->further_types[index] = evaluation;
        primary->core.further_types[index] = &evaluation->core;
        primary->report.further_types[index] = &evaluation->report;
        be_notes_merge(&primary->notes, &evaluation->notes, iou_type->name);
        return true;
    }
    free_iou_type(evaluation);
    const be_options *options = &primary->options->core;
    const bool is_requested =
        is_required || options->iou_types.count || (iou_type == &be_keypoints_iou_type && options->sigmas);
    if (is_requested || !be_is_rejection(&type_error)) {
        *error = type_error;
        return false;
    }
    be_remove_error_path(primary->data->ground_truth, &type_error);
    be_remove_error_path(&primary->data->predictions, &type_error);
    be_add_note(&primary->notes, BE_CODE_IOU_TYPE_SKIPPED, 1, "%s was not evaluated: %s", iou_type->name,
                type_error.message);
    return true;
}

static bool run_evaluation(boxeval_evaluation *evaluation, const be_type_request *request,
                           boxeval_error *error) {
    be_options *options = &evaluation->options->core;
    const double confidence = options->confidence;
    bool ok = true;
    for (size_t i = 0; ok && i < request->types.count; i++) {
        const be_iou_type *iou_type = request->types.items[i];
        options->confidence = request->sets_confidences ? request->confidences[i] : confidence;
        ok = i ? add_further_type(evaluation, iou_type, be_has_iou_type(&request->required, iou_type), error)
               : evaluate_iou_type(evaluation, iou_type, error);
    }
    options->confidence = confidence;
    return ok && (!evaluation->notes.arena.failed || be_fail_memory(error));
}

static bool copy_recalls(boxeval_options *options, const double *recalls, size_t count,
                         boxeval_error *error) {
    bool ok = count && count <= BE_MAX_RECALL_POINTS;
    for (size_t i = 0; ok && i < count; i++)
        ok = recalls[i] >= (i ? recalls[i - 1] : 0) && recalls[i] <= 1;
    if (!ok)
        return be_fail_usage(error, "`recalls` must have 1 to %d recall points, ascending from 0 to 1",
                             BE_MAX_RECALL_POINTS);
    double *copy = be_arena_alloc(&options->arena, count, sizeof *copy);
    if (!copy)
        return be_fail_memory(error);
    options->core.recalls = memcpy(copy, recalls, count * sizeof *copy);
    options->core.recall_count = count;
    return true;
}

static boxeval_evaluation *create_evaluation(const boxeval_data *data, const boxeval_options *options,
                                             const be_type_request *request, const double *recalls,
                                             size_t count, boxeval_error *error) {
    BE_REUSE_THREADS();
    if (!be_check_fixed_options(options, BE_STAGES_AFTER_LOADING, data->options, error))
        return NULL;
    boxeval_evaluation *evaluation = calloc(1, sizeof *evaluation);
    if (!evaluation) {
        (void)be_fail_memory(error);
        return NULL;
    }
    evaluation->data = data;
    evaluation->options = be_merge_options(options, data->options, error);
    if (evaluation->options && be_check_group_field(evaluation->options, data->options, error) &&
        (!recalls || copy_recalls(evaluation->options, recalls, count, error)) &&
        run_evaluation(evaluation, request, error))
        return evaluation;
    boxeval_evaluation_free(evaluation);
    return NULL;
}

boxeval_evaluation *be_evaluate_types(const boxeval_data *data, const boxeval_options *options,
                                      const be_type_request *request, boxeval_error *error) {
    return create_evaluation(data, options, request, NULL, 0, error);
}

boxeval_evaluation *boxeval_evaluate_at_recalls(const boxeval_data *data, const boxeval_options *options,
                                                const double *recalls, size_t count, boxeval_error *error) {
    return create_evaluation(data, options, &(be_type_request){.types = data->eval_set.iou_types}, recalls,
                             count, error);
}

boxeval_evaluation *boxeval_evaluate(const boxeval_data *data, const boxeval_options *options,
                                     boxeval_error *error) {
    return boxeval_evaluate_at_recalls(data, options, NULL, 0, error);
}

void boxeval_evaluation_free(boxeval_evaluation *evaluation) {
    if (!evaluation)
        return;
    for (size_t i = 0; i < evaluation->core.further_type_count; i++)
        free_iou_type(evaluation->further_types[i]);
    boxeval_options *options = evaluation->options;
    boxeval_data *data = evaluation->owned_data;
    free_iou_type(evaluation);
    boxeval_options_free(options);
    boxeval_data_free(data);
}

const char *boxeval_get_iou_type_name(const boxeval_evaluation *evaluation, size_t index) {
    const be_evaluation *core = be_get_type_evaluation(&evaluation->core, index);
    return core ? core->params.iou_type->name : NULL;
}

const boxeval_evaluation *boxeval_find_iou_type(const boxeval_evaluation *evaluation, const char *name) {
    for (size_t i = 0; i < evaluation->core.further_type_count; i++)
        if (strcmp(evaluation->core.further_types[i]->params.iou_type->name, name) == 0)
            return evaluation->further_types[i];
    return strcmp(evaluation->core.params.iou_type->name, name) == 0 ? evaluation : NULL;
}

double boxeval_metric(const boxeval_evaluation *evaluation, const char *name) {
    const be_evaluation *core = be_split_metric_name(&evaluation->core, &name);
    const be_summary_metric *metric = be_find_typed_metric(core, name);
    return metric ? metric->value : NAN;
}

const char *boxeval_metric_name(const boxeval_evaluation *evaluation, size_t index) {
    return index < evaluation->core.metric_count ? evaluation->core.metrics[index].name : NULL;
}

size_t boxeval_class_count(const boxeval_evaluation *evaluation) {
    return evaluation->core.eval_set->class_count;
}

boxeval_class boxeval_class_at(const boxeval_evaluation *evaluation, size_t index) {
    const be_class *category = &evaluation->core.eval_set->classes[index];
    const be_class_counts *counts = be_get_class_counts(&evaluation->core, index);
    const be_class_metrics *metrics = &evaluation->core.classes[index];
    return (boxeval_class){
        .id = category->id,
        .name = be_get_class_label(category),
        .images = counts->image_count,
        .objects = counts->object_counts[BE_AREA_ALL],
        .predictions = counts->prediction_count,
        .map = metrics->ap,
        .map50 = metrics->ap50,
        .map75 = metrics->ap75,
        .precision = metrics->rates.precision,
        .recall = metrics->rates.recall,
        .f1 = metrics->rates.f1,
        .tp = metrics->tp,
        .fp = metrics->fp,
        .fn = metrics->fn,
    };
}

const boxeval_note *boxeval_notes(const boxeval_evaluation *evaluation, size_t *count) {
    *count = evaluation->notes.count;
    return evaluation->notes.items;
}

static char *render_full_report(const be_report *primary, boxeval_error *error) {
    const size_t type_count = primary->evaluation->further_type_count + 1;
    be_report reports[BE_MAX_IOU_TYPES] = {};
    be_operating_metrics operating[BE_MAX_IOU_TYPES] = {};
    bool ok = be_check_boxes_kept(primary->evaluation->eval_set, error);
    for (size_t i = 0; ok && i < type_count; i++) {
        reports[i] = *be_get_type_report(primary, i);
        reports[i].operating = &operating[i];
        if (i)
            reports[0].further_types[i - 1] = &reports[i];
        ok = be_compute_operating_metrics(&operating[i], reports[i].evaluation, error);
    }
    char *text = ok ? be_render_report(reports, BOXEVAL_FORMAT_FULL_JSON, error) : NULL;
    for (size_t i = 0; i < type_count; i++)
        be_operating_metrics_free(&operating[i]);
    return text;
}

char *boxeval_render(const boxeval_evaluation *evaluation, boxeval_format format, boxeval_error *error) {
    if (format == BOXEVAL_FORMAT_HTML)
        return be_make_html_report((const be_report *[]){&evaluation->report}, NULL, error);
    if (format == BOXEVAL_FORMAT_FULL_JSON)
        return render_full_report(&evaluation->report, error);
    return be_render_report(&evaluation->report, format, error);
}

/* The confusion matrix, and the slices if there are any. */
static bool plot_tables(const boxeval_evaluation *evaluation, const char *directory,
                        const boxeval_plot_options *options, be_arena *arena, boxeval_error *error) {
    const be_evaluation *core = &evaluation->core;
    const be_slices *slices = evaluation->report.slices;
    be_confusion confusion;
    be_plot plots[BE_CONFUSION_PLOT_COUNT + 1];
    const size_t count = BE_CONFUSION_PLOT_COUNT + (slices != NULL);
    return be_count_confusion(&confusion, core, arena, error) &&
           be_build_confusion_plots(plots, &confusion, core, arena, error) &&
           (!slices ||
            be_build_slice_ap_plot(&plots[BE_CONFUSION_PLOT_COUNT], slices,
                                   be_get_slice_estimates(&evaluation->report), core, arena, error)) &&
           be_prefix_plot_titles(plots, count, core, arena, error) &&
           be_write_plots(plots, count, directory, options, &evaluation->options->core.runtime, error);
}

bool boxeval_plot(const boxeval_evaluation *evaluation, const char *directory,
                  const boxeval_plot_options *options, boxeval_error *error) {
    BE_REUSE_THREADS();
    be_arena arena = {};
    bool ok = be_check_boxes_kept(evaluation->core.eval_set, error);
    for (size_t i = 0; ok && i <= evaluation->core.further_type_count; i++) {
        const be_evaluation *core = be_get_type_evaluation(&evaluation->core, i);
        be_curves curves;
        ok = be_plot_breakdowns(core, directory, options, &evaluation->options->core.runtime, error) &&
             be_sample_plotted_curves(&curves, core, &arena, error) &&
             be_plot_curves(&curves, core, directory, options, &evaluation->options->core.runtime, error);
    }
    ok = ok && plot_tables(evaluation, directory, options, &arena, error);
    be_arena_free(&arena);
    return ok;
}

bool boxeval_check_plot_options(const boxeval_plot_options *options, boxeval_error *error) {
    return be_check_plot_options(options, error);
}

bool be_check_single_protocol(const boxeval_evaluation *evaluation, boxeval_error *error) {
    if (!be_check_boxes_kept(evaluation->core.eval_set, error))
        return false;
    return !evaluation->report.protocol_comparison ||
           be_fail_usage(
               error,
               "this analysis needs one protocol at a time; set --protocol to a name other than \"all\"");
}

/* These two analyses run only for their table, and fail only if memory runs out. */
static be_report_table compute_confusion_table(const be_evaluation *core) {
    be_arena arena = {};
    be_confusion confusion;
    be_report_table table = {.arena.failed = true};
    if (be_count_confusion(&confusion, core, &arena, &(boxeval_error){}))
        table = be_make_confusion_table(&confusion, core->eval_set);
    be_arena_free(&arena);
    return table;
}

static be_report_table compute_match_table(const be_evaluation *core) {
    be_error_labels labels = {};
    be_report_table table = {.arena.failed = true};
    if (be_classify_errors(&labels, core, -INFINITY, &(boxeval_error){}))
        table = be_make_match_table(core, &labels, 0, core->eval_set->image_count);
    be_error_labels_free(&labels);
    return table;
}

static be_table_request offer_tables(const boxeval_evaluation *evaluation, const char *name) {
    const be_evaluation *core = &evaluation->core;
    const be_report *report = &evaluation->report;
    be_table_request request = {.name = name};
    if (be_offer_table(&request, "metrics"))
        request.table = be_make_metric_table(core);
    if (be_offer_table(&request, "classes"))
        request.table = be_make_class_table(core, false);
    if (be_offer_table(&request, "notes"))
        request.table = be_make_note_table(report->notes);
    const bool has_all_overlaps = be_check_all_overlaps(core->eval_set, &(boxeval_error){});
    if (has_all_overlaps && be_offer_table(&request, "confusion_matrix"))
        request.table = compute_confusion_table(core);
    if (has_all_overlaps && be_offer_table(&request, "matches"))
        request.table = compute_match_table(core);
    if (report->slices && be_offer_table(&request, "slices"))
        request.table = be_make_slice_table(report->slices, be_get_slice_estimates(report));
    if (report->slices && be_offer_table(&request, "slice_summary"))
        request.table = be_make_slice_summary_table(report->slices, NULL);
    if (report->intervals && be_offer_table(&request, "intervals"))
        request.table = be_make_interval_table(report->intervals, 0, core);
    if (report->protocol_comparison && be_offer_table(&request, "protocols"))
        request.table = be_make_protocol_table(report->protocol_comparison);
    if (report->protocol_comparison && be_offer_table(&request, "protocol_steps"))
        request.table = be_make_protocol_step_table(report->protocol_comparison);
    return request;
}

const char *boxeval_evaluation_get_table_name(const boxeval_evaluation *evaluation, size_t index) {
    return be_get_offered_name(offer_tables(evaluation, NULL), index);
}

boxeval_table *boxeval_evaluation_get_table(const boxeval_evaluation *evaluation, const char *name,
                                            boxeval_error *error) {
    return be_release_table(offer_tables(evaluation, name), error);
}
