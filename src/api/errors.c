#include "report/errors/errors.h"
#include "api/handles.h"
#include "api/table.h"
#include "base/error.h"
#include "base/path.h"
#include "base/thread_pool.h"
#include "charts/ap_bars.h"
#include "charts/calibration.h"
#include "charts/confusion.h"
#include "charts/delta_ap.h"
#include "charts/iou_type_label.h"
#include "charts/keypoints.h"
#include "metrics/type_lists.h"
#include "report/errors/keypoints.h"
#include "report/html/html.h"
#include "report/images/draw_directory.h"

struct boxeval_diagnosis {
    const boxeval_evaluation *evaluation;
    be_iou_types types;
    be_error_analysis analyses[BE_MAX_IOU_TYPES];
};

boxeval_diagnosis *boxeval_diagnose(const boxeval_evaluation *evaluation, boxeval_error *error) {
    BE_REUSE_THREADS();
    boxeval_diagnosis *diagnosis = calloc(1, sizeof *diagnosis);
    if (!diagnosis) {
        (void)be_fail_memory(error);
        return NULL;
    }
    diagnosis->evaluation = evaluation;
    diagnosis->types = be_list_iou_types(&evaluation->core);
    bool ok = be_check_single_protocol(evaluation, error);
    for (size_t i = 0; ok && i < diagnosis->types.count; i++)
        ok = be_analyze_errors(&diagnosis->analyses[i], be_get_type_evaluation(&evaluation->core, i), error);
    if (ok)
        return diagnosis;
    boxeval_diagnosis_free(diagnosis);
    return NULL;
}

void boxeval_diagnosis_free(boxeval_diagnosis *diagnosis) {
    for (size_t i = 0; diagnosis && i < diagnosis->types.count; i++)
        be_error_analysis_free(&diagnosis->analyses[i]);
    free(diagnosis);
}

/* Sets `*text` to the CSV, or if `text` is NULL, writes it to `path`. */
static bool export_matches(const be_evaluation *evaluation, const char *path, char **text,
                           boxeval_error *error) {
    be_error_labels labels[BE_MAX_IOU_TYPES] = {};
    bool ok = true;
    for (size_t i = 0; ok && i <= evaluation->further_type_count; i++)
        ok = be_classify_errors(&labels[i], be_get_type_evaluation(evaluation, i), -INFINITY, error);
    if (ok && text)
        ok = (*text = be_render_match_csv(evaluation, labels, error));
    else if (ok)
        ok = be_write_match_csv(path, evaluation, labels, error);
    for (size_t i = 0; i < BE_COUNT(labels); i++)
        be_error_labels_free(&labels[i]);
    return ok;
}

bool boxeval_diagnosis_write_csv(const boxeval_diagnosis *diagnosis, const char *path, boxeval_error *error) {
    return export_matches(diagnosis->evaluation->report.evaluation, path, NULL, error);
}

static char *render_browser(const boxeval_diagnosis *diagnosis, size_t max_images, boxeval_error *error) {
    be_html_model models[BE_MAX_IOU_TYPES];
    be_html_iou_type types[BE_MAX_IOU_TYPES] = {};
    for (size_t i = 0; i < diagnosis->types.count; i++) {
        const be_report *report = be_get_type_report(&diagnosis->evaluation->report, i);
        models[i] = (be_html_model){NULL, report, report->evaluation, &diagnosis->analyses[i]};
        types[i].models = &models[i];
    }
    return be_render_browser_html(types, diagnosis->types.count, max_images, error);
}

char *boxeval_diagnosis_render(const boxeval_diagnosis *diagnosis, boxeval_format format, size_t max_rows,
                               boxeval_error *error) {
    const be_report *report = &diagnosis->evaluation->report;
    if (format == BOXEVAL_FORMAT_JSON)
        return be_render_error_json(diagnosis->analyses, report, error);
    if (format == BOXEVAL_FORMAT_HTML)
        return render_browser(diagnosis, max_rows, error);
    char *text;
    if (format == BOXEVAL_FORMAT_CSV)
        return export_matches(report->evaluation, NULL, &text, error) ? text : NULL;
    return be_is_document_format(format)
               ? be_render_error_document(diagnosis->analyses, report, format, max_rows, error)
               : be_fail_unsupported_format(error);
}

char *boxeval_diagnosis_classes(const boxeval_diagnosis *diagnosis, boxeval_error *error) {
    return be_render_delta_ap_csv(diagnosis->analyses, error);
}

/* NULL if keypoints were not evaluated. */
static const be_keypoint_errors *find_keypoint_errors(const boxeval_diagnosis *diagnosis) {
    for (size_t i = 0; i < diagnosis->types.count; i++)
        if (diagnosis->analyses[i].keypoint_errors.keypoint_count)
            return &diagnosis->analyses[i].keypoint_errors;
    return NULL;
}

char *boxeval_diagnosis_render_keypoint_csv(const boxeval_diagnosis *diagnosis, boxeval_error *error) {
    const be_keypoint_errors *errors = find_keypoint_errors(diagnosis);
    if (errors)
        return be_render_keypoint_csv(errors, error);
    (void)be_fail_usage(error, "errors by keypoint need the IoU type keypoints, but the run has %s",
                        be_format_iou_types(&diagnosis->types).text);
    return NULL;
}

char *boxeval_diagnosis_hard_negatives(const boxeval_diagnosis *diagnosis, boxeval_error *error) {
    return be_render_hard_negatives(diagnosis->analyses, error);
}

bool boxeval_diagnosis_draw(const boxeval_diagnosis *diagnosis, const char *directory, size_t max_images,
                            boxeval_note_handler *on_note, void *user, boxeval_error *error) {
    const be_draw_request request = {diagnosis->analyses, diagnosis->types.count, directory,
                                     diagnosis->evaluation->report.scoring->image_directory, max_images};
    be_notes notes = {};
    const bool ok = be_write_drawn_images(&request, &notes, error);
    for (size_t i = 0; ok && on_note && i < notes.count; i++)
        on_note(user, &notes.items[i]);
    be_notes_free(&notes);
    return ok;
}

bool boxeval_is_image_path(const char *path) {
    return be_path_is_image(path);
}

static bool plot_type(const boxeval_diagnosis *diagnosis, size_t index, const char *directory,
                      const boxeval_plot_options *options, boxeval_error *error) {
    const be_error_analysis *core = &diagnosis->analyses[index];
    const char *similarity = core->evaluation->params.geometry.similarity;
    be_arena arena = {};
    be_plot plots[BE_CONFUSION_PLOT_COUNT + 4], *others = plots + BE_CONFUSION_PLOT_COUNT;
    const bool has_keypoints = core->keypoint_errors.keypoint_count;
    const size_t common_count = BE_COUNT(plots) - 1;
    const bool ok = be_build_confusion_plots(plots, &core->confusion, core->evaluation, &arena, error) &&
                    be_build_delta_ap_plot(&others[0], &core->tide, similarity, &arena, error) &&
                    be_build_class_ap_plot(&others[1], core->evaluation, &arena, error) &&
                    be_build_calibration_plot(&others[2], &core->calibration, similarity, &arena, error) &&
                    be_prefix_plot_titles(plots, common_count, core->evaluation, &arena, error) &&
                    (!index || be_suffix_plot_names(plots, common_count, core->evaluation, &arena, error)) &&
                    (!has_keypoints || be_build_keypoint_error_plot(&plots[common_count],
                                                                    &core->keypoint_errors, &arena, error)) &&
                    be_write_plots(plots, common_count + has_keypoints, directory, options,
                                   &diagnosis->evaluation->options->core.runtime, error);
    be_arena_free(&arena);
    return ok;
}

bool boxeval_diagnosis_plot(const boxeval_diagnosis *diagnosis, const char *directory,
                            const boxeval_plot_options *options, boxeval_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < diagnosis->types.count; i++)
        ok = plot_type(diagnosis, i, directory, options, error);
    return ok;
}

static be_table_request offer_tables(const boxeval_diagnosis *diagnosis, size_t type_index,
                                     const char *name) {
    const be_error_analysis *core = &diagnosis->analyses[type_index];
    const be_keypoint_errors *keypoint_errors = find_keypoint_errors(diagnosis);
    be_table_request request = {.name = name};
    if (be_offer_table(&request, "summary"))
        request.table = be_make_error_summary_table(core);
    if (be_offer_table(&request, "costs"))
        request.table = be_make_delta_ap_table(&core->tide);
    if (be_offer_table(&request, "classes"))
        request.table = be_make_error_class_table(core, false);
    if (be_offer_table(&request, "confusion_matrix"))
        request.table = be_make_confusion_table(&core->confusion, core->evaluation->eval_set);
    if (be_offer_table(&request, "confused_pairs"))
        request.table = be_make_confused_pair_table(core, SIZE_MAX);
    if (be_offer_table(&request, "calibration"))
        request.table = be_make_calibration_table(&core->calibration);
    if (be_offer_table(&request, "worst_images"))
        request.table = be_make_worst_image_table(core, SIZE_MAX);
    if (be_offer_table(&request, "wrong_labels"))
        request.table = be_make_label_issue_table(core, core->label_issues.wrong_labels, true, SIZE_MAX);
    if (be_offer_table(&request, "missing_labels"))
        request.table = be_make_label_issue_table(core, core->label_issues.missing_labels, false, SIZE_MAX);
    if (be_offer_table(&request, "hard_negatives"))
        request.table = be_make_label_issue_table(core, core->label_issues.hard_negatives, false, SIZE_MAX);
    if (keypoint_errors && be_offer_table(&request, "keypoint_errors"))
        request.table = be_make_keypoint_table(keypoint_errors, true);
    return request;
}

const char *boxeval_diagnosis_get_table_name(const boxeval_diagnosis *diagnosis, size_t index) {
    return be_get_offered_name(offer_tables(diagnosis, 0, NULL), index);
}

boxeval_table *boxeval_diagnosis_get_table(const boxeval_diagnosis *diagnosis, const char *name,
                                           boxeval_error *error) {
    const size_t index = be_parse_type_index(&diagnosis->types, &name);
    return be_release_table(offer_tables(diagnosis, index, name), error);
}
