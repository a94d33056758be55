#include "charts/ranking.h"
#include "analysis/gate/saved_report.h"
#include "api/handles.h"
#include "api/inheritance.h"
#include "api/table.h"
#include "base/error.h"
#include "base/os.h"
#include "base/thread_pool.h"
#include "report/rank/ranking.h"

/* For each reading of the ground truth, which may defer shapes: its run, and the next with predictions. */
constexpr size_t MAX_RETAINED_RUNS = 2 * (1 + (size_t)BE_SHAPE_KIND_COUNT);

struct boxeval_ranking {
    boxeval_options *options;
    boxeval_shape_input ground_truth;
    bool has_ground_truth, has_evaluation, skips_curves, is_failed, is_finished;
    /* Each later run is loaded beside the last of these, whose ground truth and class mapping it shares. */
    boxeval_data *retained_runs[MAX_RETAINED_RUNS];
    size_t retained_count;
    /* Runs without predictions have no IoU types of their own, so they are scored last. */
    const char **empty_labels;
    size_t empty_count, empty_capacity;
    be_leaderboard board;
    be_ranking_report report;
};

static const boxeval_shape_input no_predictions = {.input = {.json = "[]", .json_size = 2}};

static bool validate_options(const boxeval_options *options, boxeval_error *error) {
    constexpr unsigned stages = BE_STAGE_LOADING | BE_STAGES_AFTER_LOADING;
    return be_check_applied_options(options, stages, "rank", error) &&
           (!options->core.image_directory ||
            be_fail_usage(error, "rank does not use --image-dir; omit the option")) &&
           (options->core.resamples || (!options->core.group_by && !boxeval_options_get(options, "seed")) ||
            be_fail_usage(error, "--group-by and --seed control the bootstrap, which --resamples 0 skips"));
}

boxeval_ranking *boxeval_ranking_new(const boxeval_shape_input *ground_truth, const char *metric,
                                     const boxeval_options *options, boxeval_error *error) {
    boxeval_ranking *ranking = calloc(1, sizeof *ranking);
    if (!ranking) {
        (void)be_fail_memory(error);
        return NULL;
    }
    ranking->has_ground_truth = ground_truth != NULL;
    ranking->ground_truth = ground_truth ? *ground_truth : (boxeval_shape_input){};
    ranking->report.board = &ranking->board;
    ranking->options = boxeval_options_copy(options, error);
    if (ranking->options && validate_options(ranking->options, error)) {
        boxeval_options_skip_error_analysis(ranking->options);
        ranking->report.title = ranking->options->core.title;
        metric = metric ? metric : be_get_class_metric_name(BE_CLASS_MAP);
        ranking->board.metric.request =
            be_arena_copy_string(&ranking->options->arena, metric, strlen(metric));
        if (ranking->board.metric.request || be_fail_memory(error))
            return ranking;
    }
    boxeval_ranking_free(ranking);
    return NULL;
}

static void release_retained_runs(boxeval_ranking *ranking) {
    while (ranking->retained_count)
        boxeval_data_free(ranking->retained_runs[--ranking->retained_count]);
}

void boxeval_ranking_free(boxeval_ranking *ranking) {
    if (!ranking)
        return;
    release_retained_runs(ranking);
    be_leaderboard_free(&ranking->board);
    boxeval_options_free(ranking->options);
    free((void *)ranking->empty_labels);
    free(ranking);
}

void boxeval_ranking_skip_curves(boxeval_ranking *ranking) {
    ranking->skips_curves = true;
}

void boxeval_ranking_show_classes(boxeval_ranking *ranking) {
    ranking->report.shows_classes = true;
}

/* An error in --by concerns no single run. */
static bool fail_in_run(const char *label, boxeval_error *error) {
    return be_is_rejection(error) && strncmp(error->message, "--by ", 5) != 0 &&
           be_fail_at(error, "%.100s", label);
}

static bool add_evaluation(boxeval_ranking *ranking, const char *label, const boxeval_evaluation *evaluation,
                           const boxeval_options *options, bool shares_ground_truth, boxeval_error *error) {
    const be_evaluated_run run = {&evaluation->core, &options->core, &evaluation->notes, shares_ground_truth,
                                  !ranking->skips_curves};
    return be_check_single_protocol(evaluation, error) &&
           (be_add_evaluated_run(&ranking->board, label, &run, error) || fail_in_run(label, error));
}

static bool score_run(boxeval_ranking *ranking, const char *label, const boxeval_data *data,
                      boxeval_error *error) {
    be_type_request request = {.types = data->eval_set.iou_types};
    const char *name = ranking->board.metric.request;
    const be_iou_type *named_type = be_parse_type_prefix(&name);
    if (named_type)
        be_add_iou_type(&request.required, named_type);
    boxeval_evaluation *evaluation = be_evaluate_types(data, ranking->options, &request, error);
    const bool ok = (evaluation || fail_in_run(label, error)) &&
                    add_evaluation(ranking, label, evaluation, evaluation->options, true, error);
    boxeval_evaluation_free(evaluation);
    return ok;
}

static const boxeval_data *get_last_retained(const boxeval_ranking *ranking) {
    return ranking->retained_count ? ranking->retained_runs[ranking->retained_count - 1] : NULL;
}

/* Of the predictions, later joins read only the count. */
static void retain_ground_truth(boxeval_ranking *ranking, boxeval_data *data) {
    be_instances *predictions = &data->eval_set.predictions;
    const size_t count = predictions->count;
    be_instances_free(predictions);
    predictions->count = count;
    ranking->retained_runs[ranking->retained_count++] = data;
}

static bool add_predictions(boxeval_ranking *ranking, const char *label,
                            const boxeval_shape_input *predictions, boxeval_error *error) {
    if (!ranking->has_ground_truth)
        return be_fail_usage(
            error, "%.100s is not a saved report, so it needs the ground truth; give that first", label);
    const boxeval_data *first = get_last_retained(ranking);
    boxeval_data *data =
        first ? boxeval_load_shape_input_beside(first, predictions, error)
              : boxeval_load_shape_inputs(&ranking->ground_truth, predictions, ranking->options, error);
    if (!data)
        return false;
    be_os_trim_heap();
    const bool is_empty = !data->eval_set.predictions.count;
    const bool ok =
        is_empty ? BE_RESERVE(ranking->empty_labels, ranking->empty_capacity, ranking->empty_count + 1) ||
                       be_fail_memory(error)
                 : score_run(ranking, label, data, error);
    if (ok && is_empty)
        ranking->empty_labels[ranking->empty_count++] = label;
    if (!first || data->ground_truth != first->ground_truth ||
        (!is_empty && !first->eval_set.predictions.count))
        retain_ground_truth(ranking, data);
    else
        boxeval_data_free(data);
    be_os_trim_heap();
    return ok;
}

static bool add_report(boxeval_ranking *ranking, const char *label, const char *path, boxeval_error *error) {
    be_source source;
    if (!be_source_open(&source, path, error))
        return false;
    be_baseline report;
    const bool ok = be_read_baseline(&report, &source, error) &&
                    (be_add_saved_run(&ranking->board, label, &report, error) || fail_in_run(label, error));
    be_baseline_free(&report);
    be_source_close(&source);
    return ok;
}

static bool check_unfinished(const boxeval_ranking *ranking, boxeval_error *error) {
    return (!ranking->is_failed && !ranking->is_finished) ||
           be_fail_usage(error, "the ranking is finished, or an earlier call failed on it; create a new one");
}

static bool start_run(boxeval_ranking *ranking, const char **label, boxeval_error *error) {
    return check_unfinished(ranking, error) &&
           ((*label = be_reserve_label(&ranking->board, *label)) || be_fail_memory(error));
}

bool boxeval_ranking_add_run(boxeval_ranking *ranking, const char *label, const boxeval_shape_input *run,
                             boxeval_error *error) {
    BE_REUSE_THREADS();
    const char *const *paths = run->input.paths;
    bool is_report = false;
    const bool ok =
        start_run(ranking, &label, error) &&
        (!paths || run->input.path_count != 1 || boxeval_probe_report(*paths, &is_report, error)) &&
        (is_report ? add_report(ranking, label, *paths, error) : add_predictions(ranking, label, run, error));
    ranking->is_failed |= !ok && !ranking->is_finished;
    return ok;
}

bool boxeval_ranking_add_evaluation(boxeval_ranking *ranking, const char *label,
                                    const boxeval_evaluation *evaluation, boxeval_error *error) {
    boxeval_options *options = NULL;
    ranking->has_evaluation = true;
    const bool ok =
        start_run(ranking, &label, error) &&
        be_check_fixed_options(ranking->options, BE_STAGE_RESAMPLING | BE_STAGE_RUNNING | BE_STAGE_HTML,
                               evaluation->options, error) &&
        (options = be_merge_options(ranking->options, evaluation->options, error)) &&
        be_check_group_field(options, evaluation->data->options, error) &&
        add_evaluation(ranking, label, evaluation, options, false, error);
    boxeval_options_free(options);
    ranking->is_failed |= !ok && !ranking->is_finished;
    return ok;
}

/* The ground truth with no predictions, and with the shapes of the other runs' IoU types. */
static boxeval_data *load_without_predictions(const boxeval_ranking *ranking, boxeval_error *error) {
    const be_iou_types *types = &ranking->board.types;
    const boxeval_data *first = get_last_retained(ranking);
    unsigned shapes = 0;
    for (size_t i = 0; i < types->count; i++)
        shapes |= types->items[i] == &be_bbox_iou_type ? 0 : 1U << types->items[i]->shape_kind;
    if (first && !(first->ground_truth->deferred_shapes & shapes))
        return boxeval_load_shape_input_beside(first, &no_predictions, error);
    return boxeval_options_set(ranking->options, "iou-type", be_format_iou_types(types).text, error)
               ? boxeval_load_shape_inputs(&ranking->ground_truth, &no_predictions, ranking->options, error)
               : NULL;
}

static bool score_empty_runs(boxeval_ranking *ranking, boxeval_error *error) {
    boxeval_data *data = load_without_predictions(ranking, error);
    bool ok = data != NULL;
    if (ok && ranking->board.types.count)
        data->eval_set.iou_types = ranking->board.types;
    for (size_t i = 0; ok && i < ranking->empty_count; i++)
        ok = score_run(ranking, ranking->empty_labels[i], data, error);
    boxeval_data_free(data);
    return ok;
}

/* If no predictions were loaded, nothing has read the ground truth. The runs' settings fill in the omitted
 * options. */
static bool check_ground_truth(boxeval_ranking *ranking, boxeval_error *error) {
    be_leaderboard *board = &ranking->board;
    const be_run *report = &board->runs[board->reference_index];
    const be_baseline baseline = {.name = report->label, .options = report->options, .types = report->types};
    be_string_buffer inherited = {};
    be_run run = {};
    const bool is_inherited =
        be_inherit_iou_types(ranking->options, &baseline, &(be_iou_types){}, &inherited, error) &&
        be_inherit_options(ranking->options, &baseline, false, &inherited, error);
    boxeval_data *data = is_inherited ? boxeval_load_shape_inputs(&ranking->ground_truth, &no_predictions,
                                                                  ranking->options, error)
                                      : NULL;
    boxeval_evaluation *evaluation = data ? boxeval_evaluate(data, ranking->options, error) : NULL;
    if (evaluation)
        run.types = be_list_iou_types(&evaluation->core);
    const bool ok =
        evaluation &&
        (be_save_options(&run.options, &evaluation->core, &evaluation->options->core, &run.arena) ||
         be_fail_memory(error)) &&
        (be_check_comparable_run(board, &run, error) || fail_in_run("the ground truth", error));
    be_run_free(&run);
    boxeval_evaluation_free(evaluation);
    boxeval_data_free(data);
    be_string_free(&inherited);
    return ok;
}

static bool check_unused_inputs(boxeval_ranking *ranking, boxeval_error *error) {
    if (ranking->retained_count || !ranking->board.run_count ||
        (ranking->has_evaluation && !ranking->has_ground_truth))
        return true;
    return ranking->has_ground_truth
               ? check_ground_truth(ranking, error)
               : be_check_applied_options(ranking->options,
                                          BE_STAGE_RESAMPLING | BE_STAGE_RUNNING | BE_STAGE_HTML,
                                          "a ranking of only saved reports", error);
}

bool boxeval_ranking_finish(boxeval_ranking *ranking, boxeval_error *error) {
    if (!check_unfinished(ranking, error))
        return false;
    ranking->is_finished = (!ranking->empty_count || score_empty_runs(ranking, error)) &&
                           check_unused_inputs(ranking, error) &&
                           be_order_runs(&ranking->board, ranking->options->core.resamples, error);
    ranking->is_failed = !ranking->is_finished;
    release_retained_runs(ranking);
    return ranking->is_finished;
}

static bool check_finished(const boxeval_ranking *ranking, boxeval_error *error) {
    return ranking->is_finished ||
           be_fail_usage(error, "the ranking has no result until boxeval_ranking_finish succeeds");
}

const char *boxeval_ranking_get_label(const boxeval_ranking *ranking, size_t index) {
    return ranking->is_finished && index < ranking->board.run_count ? ranking->board.ranked_runs[index]->label
                                                                    : NULL;
}

const boxeval_note *boxeval_ranking_notes(const boxeval_ranking *ranking, size_t *count) {
    *count = ranking->board.notes.count;
    return ranking->board.notes.items;
}

char *boxeval_ranking_render(const boxeval_ranking *ranking, boxeval_format format, boxeval_error *error) {
    if (!check_finished(ranking, error))
        return NULL;
    return format == BOXEVAL_FORMAT_HTML ? be_render_ranking_page(&ranking->report, error)
                                         : be_render_ranking(&ranking->report, format, error);
}

bool boxeval_ranking_plot(const boxeval_ranking *ranking, const char *directory,
                          const boxeval_plot_options *options, boxeval_error *error) {
    be_arena arena = {};
    be_plot plots[BE_MAX_RANKING_PLOTS];
    const size_t count =
        check_finished(ranking, error) ? be_build_ranking_plots(plots, &ranking->board, &arena, error) : 0;
    const bool ok =
        count && be_write_plots(plots, count, directory, options, &ranking->options->core.runtime, error);
    be_arena_free(&arena);
    return ok;
}

static be_table_request offer_tables(const boxeval_ranking *ranking, const char *name) {
    be_table_request request = {.name = name};
    if (be_offer_table(&request, "runs"))
        request.table = be_make_run_table(&ranking->board, false);
    if (be_offer_table(&request, "classes"))
        request.table = be_make_run_class_table(&ranking->board);
    if (be_offer_table(&request, "notes"))
        request.table = be_make_note_table(&ranking->board.notes);
    return request;
}

const char *boxeval_ranking_get_table_name(const boxeval_ranking *ranking, size_t index) {
    return be_get_offered_name(offer_tables(ranking, NULL), index);
}

boxeval_table *boxeval_ranking_get_table(const boxeval_ranking *ranking, const char *name,
                                         boxeval_error *error) {
    return check_finished(ranking, error) ? be_release_table(offer_tables(ranking, name), error) : NULL;
}
