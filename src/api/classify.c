#include "analysis/classify/score_type.h"
#include "api/handles.h"
#include "api/table.h"
#include "base/error.h"
#include "base/localized_number.h"
#include "base/thread_pool.h"
#include "charts/classification.h"
#include "formats/classifier/arrays.h"
#include "formats/classifier/vpl.h"
#include "report/classify/classification.h"
#include "report/writers/document.h"

struct boxeval_classification {
    be_runtime runtime;
    bool vpl;
    be_classification_data table;
    be_classification core;
};

static bool check_input(const boxeval_classifier_input *input, const boxeval_classify_request *request,
                        boxeval_error *error) {
    if (!input->text == !input->arrays || request->path || request->counts)
        return be_fail_usage(error,
                             "set exactly one of `text` and `arrays`, and neither `path` nor `counts`");
    return !input->arrays ||
           !(request->vpl || request->truth || request->predicted || request->score ||
             request->count_column) ||
           be_fail_usage(error,
                         "`vpl`, `truth`, `predicted`, `score` and `count_column` do not apply to arrays");
}

static bool check_request(const boxeval_classify_request *request, bool has_input, boxeval_error *error) {
    if (!has_input && !request->path == !request->counts)
        return be_fail_usage(error, "specify either a table or --counts TP,FN,FP,TN");
    const bool needs_table = request->truth || request->predicted || request->score || request->positive ||
                             request->threshold || request->goal.target || request->score_type ||
                             request->count_column;
    if (needs_table && (request->counts || request->vpl))
        return be_fail_usage(
            error,
            "--%s has no columns, labels or scores to select; --truth, --predicted, --score, "
            "--score-type, --count-column, --positive, --threshold and --target need a table",
            request->counts ? "counts" : "vpl");
    return !(request->threshold && request->goal.target) ||
           be_fail_usage(error, "--target and --threshold each set the threshold; specify only one");
}

static be_table_task make_task(boxeval_classification *result, const boxeval_classify_request *request,
                               bool is_score_chosen) {
    return (be_table_task){&result->table, request->positive, is_score_chosen, result->runtime.threads,
                           BE_SCORE_TYPE_AUTO};
}

static bool classify_arrays(boxeval_classification *result, const boxeval_classify_request *request,
                            const boxeval_classifier_arrays *arrays, const char *name, boxeval_error *error) {
    be_table_task task = make_task(result, request, arrays->score_count == 1);
    return be_parse_score_type(&task.score_type, request->score_type, error) &&
           ((be_read_classifier_arrays(&result->table, arrays, error) &&
             be_classify_table(&result->core, &task, error)) ||
            be_fail_at(error, "%s", name));
}

static bool classify_source(boxeval_classification *result, const boxeval_classify_request *request,
                            const be_source *source, boxeval_error *error) {
    if (request->vpl) {
        size_t cases[2][2];
        return be_read_vpl(cases, source, error) &&
               be_compute_binary_classification(&result->core, "1", "0",
                                                (be_counts){.tp = (double)cases[1][1],
                                                            .fp = (double)cases[0][1],
                                                            .fn = (double)cases[1][0],
                                                            .tn = (double)cases[0][0]},
                                                error);
    }
    const be_column_choice choice = {request->truth, request->predicted, request->score,
                                     request->exact_labels, request->count_column};
    be_table_task task = make_task(result, request, request->score != NULL);
    return be_parse_score_type(&task.score_type, request->score_type, error) &&
           be_read_classification_data(&result->table, source, &choice, error) &&
           (be_classify_table(&result->core, &task, error) || be_fail_at(error, "%s", source->name));
}

/* `input` is NULL if the request has a path or counts. */
static bool run_classification(boxeval_classification *result, const boxeval_classifier_input *input,
                               const boxeval_classify_request *request, boxeval_error *error) {
    result->vpl = request->vpl;
    result->core.threshold = NAN;
    if ((input && !check_input(input, request, error)) || !check_request(request, input != NULL, error) ||
        !be_parse_objective(&result->core.objective, &request->goal, false, error))
        return false;
    if (request->threshold && !be_parse_localized_number(request->threshold, '.', &result->core.threshold))
        return be_fail_usage(error, "--threshold %.80s: expected a number, such as 0.5", request->threshold);
    if (request->counts) {
        be_counts counts;
        return be_parse_counts(&counts, request->counts, error) &&
               be_compute_binary_classification(&result->core, "positive", "negative", counts, error);
    }
    const char *name = input && input->name ? input->name : "classifier input";
    if (input && input->arrays)
        return classify_arrays(result, request, input->arrays, name, error);
    be_source source;
    if (!(input ? be_source_open_memory(&source, name, input->text, input->text_size, error)
                : be_source_open(&source, request->path, error)))
        return false;
    const bool ok = classify_source(result, request, &source, error);
    be_source_close(&source);
    return ok;
}

boxeval_classification *boxeval_classify_input(const boxeval_classifier_input *input,
                                               const boxeval_classify_request *request,
                                               const boxeval_options *options, boxeval_error *error) {
    BE_REUSE_THREADS();
    if (!be_check_applied_options(options, BE_STAGE_RUNNING, "classify", error))
        return NULL;
    boxeval_classification *result = calloc(1, sizeof *result);
    if (!result) {
        (void)be_fail_memory(error);
        return NULL;
    }
    result->runtime = options ? options->core.runtime : be_get_default_runtime();
    if (run_classification(result, input, request ? request : &(boxeval_classify_request){}, error))
        return result;
    boxeval_classification_free(result);
    return NULL;
}

boxeval_classification *boxeval_classify(const boxeval_classify_request *request,
                                         const boxeval_options *options, boxeval_error *error) {
    return boxeval_classify_input(NULL, request, options, error);
}

void boxeval_classification_free(boxeval_classification *classification) {
    if (classification) {
        be_classification_free(&classification->core);
        be_classification_data_free(&classification->table);
    }
    free(classification);
}

double boxeval_classification_metric(const boxeval_classification *classification, const char *name) {
    for (size_t i = 0; i < BE_CLASSIFIER_METRIC_COUNT; i++)
        if (strcmp(be_metric_infos[be_classifier_metrics[i]].name, name) == 0)
            return classification->core.metrics.values[be_classifier_metrics[i]];
    return strcmp(name, "threshold") == 0 ? classification->core.threshold : NAN;
}

const boxeval_note *boxeval_classification_notes(const boxeval_classification *classification,
                                                 size_t *count) {
    *count = classification->core.notes.count;
    return classification->core.notes.items;
}

char *boxeval_classification_render(const boxeval_classification *classification, boxeval_format format,
                                    boxeval_error *error) {
    if (classification->vpl && (format == BOXEVAL_FORMAT_TEXT || format == BOXEVAL_FORMAT_COLOUR_TEXT))
        return be_render_vpl(&classification->core, error);
    return be_render_classification(&classification->core, format, error);
}

bool boxeval_classification_plot(const boxeval_classification *classification, const char *directory,
                                 const boxeval_plot_options *options, boxeval_error *error) {
    return be_plot_classification(&classification->core, directory, options, &classification->runtime, error);
}

static be_table_request offer_tables(const boxeval_classification *classification, const char *name) {
    const be_classification *core = &classification->core;
    be_table_request request = {.name = name};
    if (be_offer_table(&request, "summary"))
        request.table = be_make_classifier_summary_table(core);
    if (be_offer_table(&request, "metrics"))
        request.table = be_make_classifier_metric_table(core);
    if (be_offer_table(&request, "classes"))
        request.table = be_make_classifier_class_table(core, false);
    if (be_offer_table(&request, "averages"))
        request.table = be_make_classifier_class_table(core, true);
    if (be_offer_table(&request, "confusion_matrix"))
        request.table = be_make_classifier_confusion_table(core);
    if (be_offer_table(&request, "notes"))
        request.table = be_make_note_table(&core->notes);
    return request;
}

const char *boxeval_classification_get_table_name(const boxeval_classification *classification,
                                                  size_t index) {
    return be_get_offered_name(offer_tables(classification, NULL), index);
}

boxeval_table *boxeval_classification_get_table(const boxeval_classification *classification,
                                                const char *name, boxeval_error *error) {
    return be_release_table(offer_tables(classification, name), error);
}
