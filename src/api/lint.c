#include "report/lint/lint.h"
#include "api/handles.h"
#include "api/table.h"
#include "base/error.h"
#include "base/thread_pool.h"

/* The loading and checking of one split. */
typedef struct split_run {
    boxeval_data *data;
    be_error_list error_list;
    be_lint core;
} split_run;

struct boxeval_lint {
    split_run **runs;
    size_t run_count, run_capacity;
    be_lint_result result;
};

static size_t count_errors(const be_error_list *error_list) {
    size_t total = 0;
    for (size_t i = 0; i < error_list->count; i++)
        total += error_list->items[i].count;
    return total;
}

/* If one input is unreadable, the other is still checked. */
static bool read_input(split_run *run, be_dataset *dataset, const boxeval_shape_input *input, bool *is_read,
                       boxeval_error *error) {
    const size_t previous_error_count = count_errors(&run->error_list);
    *is_read = be_data_read(run->data, dataset, input, error);
    dataset->has_removed_records |= count_errors(&run->error_list) > previous_error_count;
    return *is_read || be_record_error(&run->error_list, BE_CODE_UNUSABLE_INPUT, error);
}

static bool join_inputs(split_run *run, bool with_predictions, boxeval_error *error) {
    boxeval_data *data = run->data;
    if (!with_predictions)
        be_dataset_free(&data->predictions);
    run->core.predictions = with_predictions ? &data->predictions : NULL;
    if (!be_data_join(data, error))
        return be_record_error(&run->error_list, BE_CODE_UNUSABLE_INPUT, error);
    run->core.eval_set = &data->eval_set;
    return true;
}

static bool load_inputs(split_run *run, const boxeval_shape_input *ground_truth,
                        const boxeval_shape_input *predictions, boxeval_error *error) {
    boxeval_data *data = run->data;
    data->options->core.error_list = &run->error_list;
    run->core.ground_truth = data->ground_truth;
    bool has_ground_truth, has_predictions = false;
    return read_input(run, &data->own_ground_truth, ground_truth, &has_ground_truth, error) &&
           (!predictions || read_input(run, &data->predictions, predictions, &has_predictions, error)) &&
           (!has_ground_truth || join_inputs(run, has_predictions, error));
}

static bool run_checks(split_run *run, boxeval_error *error) {
    be_lint *core = &run->core;
    be_findings_add_error_list(&core->findings, &run->error_list);
    if (core->eval_set) {
        if (!be_lint_lists(core))
            return be_fail_memory(error);
        be_lint_boxes(core);
        if (!be_lint_iou_types(core, &run->data->options->core, error))
            return false;
    } else {
        be_findings_add_notes(&core->findings, &run->data->eval_set.notes);
    }
    return !core->findings.arena.failed || be_fail_memory(error);
}

/* `split` is NULL for the split that the options select. */
static bool lint_split(boxeval_lint *lint, const char *split, const boxeval_shape_input *ground_truth,
                       const boxeval_shape_input *predictions, const boxeval_options *options,
                       boxeval_error *error) {
    split_run *run =
        BE_RESERVE(lint->runs, lint->run_capacity, lint->run_count + 1) ? calloc(1, sizeof *run) : NULL;
    if (!run)
        return be_fail_memory(error);
    lint->runs[lint->run_count++] = run;
    run->data = be_data_new(options, error);
    if (!run->data)
        return false;
    if (split) {
        /* What --images names is in the first split. */
        run->data->options->core.images = NULL;
        run->data->options->core.split = split;
    }
    const bool ok = load_inputs(run, ground_truth, predictions, error) && run_checks(run, error);
    run->core.split = split ? split : run->data->ground_truth->split;
    /* If the arena failed, `error` contains the input error that could not be recorded. */
    return run->error_list.arena.failed ? be_fail_memory(error) : ok;
}

static bool lint_other_splits(boxeval_lint *lint, const boxeval_shape_input *ground_truth,
                              const boxeval_options *options, boxeval_error *error) {
    const be_dataset *first = lint->runs[0]->data->ground_truth;
    const char *path =
        ground_truth->input.paths && ground_truth->input.path_count ? *ground_truth->input.paths : NULL;
    for (size_t i = 0; i < first->split_name_count; i++) {
        const char *name = first->split_names[i];
        if (first->split && strcmp(name, first->split) == 0)
            continue;
        if (path && (strcmp(path, "-") == 0 || be_is_pipe(path)))
            return be_fail_usage(error,
                                 "%s: a pipe cannot be read again for each split; pass a file, or select one "
                                 "split with --split",
                                 path);
        if (!lint_split(lint, name, ground_truth, NULL, options, error))
            return false;
    }
    return true;
}

static bool combine_splits(boxeval_lint *lint, size_t first_run, boxeval_error *error) {
    be_lint_result *result = &lint->result;
    result->splits = be_alloc(lint->run_count, sizeof *result->splits);
    if (!result->splits)
        return be_fail_memory(error);
    for (size_t i = first_run; i < lint->run_count; i++) {
        const be_lint *split = &lint->runs[i]->core;
        result->splits[result->split_count++] = *split;
        be_findings_merge(&result->findings, &split->findings, lint->run_count > 1 ? split->split : NULL);
    }
    if (!be_lint_split_overlap(result, error))
        return false;
    be_findings_sort(&result->findings);
    return !result->findings.arena.failed || be_fail_memory(error);
}

static bool lint_dataset(boxeval_lint *lint, const boxeval_shape_input *ground_truth,
                         const boxeval_shape_input *predictions, const boxeval_options *options,
                         boxeval_error *error) {
    const bool has_split_option = boxeval_options_get(options, "split");
    const bool ok = lint_split(lint, NULL, ground_truth, predictions, options, error);
    const be_dataset *first =
        lint->run_count && lint->runs[0]->data ? lint->runs[0]->data->ground_truth : NULL;
    /* Without predictions, lint needs no default among the splits. */
    const bool lacks_default = first && first->split_name_count && !first->split && !has_split_option &&
                               !predictions && (ok || error->status == BOXEVAL_ERROR_USAGE);
    if (first && first->missing_splits.count && !has_split_option)
        be_add_finding(&lint->result.findings, BE_CHECK_MISSING_SPLITS, first, BE_NONE, "%s",
                       first->missing_splits.text);
    return (ok || lacks_default) &&
           (has_split_option || lint_other_splits(lint, ground_truth, options, error)) &&
           combine_splits(lint, lacks_default, error);
}

boxeval_lint *boxeval_lint_shape_inputs(const boxeval_shape_input *ground_truth,
                                        const boxeval_shape_input *predictions,
                                        const boxeval_options *options, boxeval_error *error) {
    BE_REUSE_THREADS();
    if (!be_check_applied_options(options, BE_STAGE_LOADING | BE_STAGE_SCORING | BE_STAGE_RUNNING, "lint",
                                  error))
        return NULL;
    boxeval_lint *lint = calloc(1, sizeof *lint);
    if (!lint) {
        (void)be_fail_memory(error);
        return NULL;
    }
    if (lint_dataset(lint, ground_truth, predictions, options, error))
        return lint;
    boxeval_lint_free(lint);
    return NULL;
}

boxeval_lint *boxeval_lint_inputs(const boxeval_input *ground_truth, const boxeval_input *predictions,
                                  const boxeval_options *options, boxeval_error *error) {
    return boxeval_lint_shape_inputs(&(boxeval_shape_input){.input = *ground_truth},
                                     predictions ? &(boxeval_shape_input){.input = *predictions} : NULL,
                                     options, error);
}

boxeval_lint *boxeval_lint_new(const char *ground_truth, const char *const *predictions,
                               size_t prediction_count, const boxeval_options *options,
                               boxeval_error *error) {
    const boxeval_input shards = {.paths = predictions, .path_count = prediction_count};
    return boxeval_lint_inputs(&(boxeval_input){.paths = &ground_truth, .path_count = 1},
                               prediction_count ? &shards : NULL, options, error);
}

void boxeval_lint_free(boxeval_lint *lint) {
    if (!lint)
        return;
    for (size_t i = 0; i < lint->run_count; i++) {
        be_findings_free(&lint->runs[i]->core.findings);
        be_error_list_free(&lint->runs[i]->error_list);
        boxeval_data_free(lint->runs[i]->data);
        free(lint->runs[i]);
    }
    be_findings_free(&lint->result.findings);
    free(lint->result.splits);
    free(lint->runs);
    free(lint);
}

void boxeval_lint_allow(boxeval_lint *lint, const char *code) {
    be_findings *findings = &lint->result.findings;
    for (size_t i = 0; i < findings->count; i++)
        if (strcmp(findings->items[i].code, code) == 0)
            findings->items[i].severity = BOXEVAL_SEVERITY_NOTE;
    be_findings_sort(findings);
}

const boxeval_finding *boxeval_lint_findings(const boxeval_lint *lint, size_t *count) {
    *count = lint->result.findings.count;
    return lint->result.findings.items;
}

char *boxeval_lint_render(const boxeval_lint *lint, boxeval_format format, boxeval_error *error) {
    return be_render_lint(&lint->result, format, error);
}

static be_table_request offer_tables(const boxeval_lint *lint, const char *name) {
    const be_lint_result *result = &lint->result;
    be_table_request request = {.name = name};
    if (be_offer_table(&request, "findings"))
        request.table = be_make_finding_table(&result->findings);
    if (be_offer_table(&request, "examples"))
        request.table = be_make_example_table(&result->findings);
    if (be_offer_table(&request, "splits"))
        request.table = be_make_split_table(result);
    if (be_offer_table(&request, "classes"))
        request.table = be_make_lint_class_table(result->splits, result->split_count, BE_LINT_WITH_SPLIT);
    return request;
}

const char *boxeval_lint_get_table_name(const boxeval_lint *lint, size_t index) {
    return be_get_offered_name(offer_tables(lint, NULL), index);
}

boxeval_table *boxeval_lint_get_table(const boxeval_lint *lint, const char *name, boxeval_error *error) {
    return be_release_table(offer_tables(lint, name), error);
}
