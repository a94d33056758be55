#include "report/thresholds/thresholds.h"

#include "api/handles.h"
#include "api/table.h"
#include "base/error.h"
#include "base/thread_pool.h"
#include "charts/nms_sweep.h"
#include "charts/thresholds.h"

struct boxeval_thresholds {
    be_iou_types types;
    be_thresholds cores[BE_MAX_IOU_TYPES];
    be_notes own_notes, all_notes;
    be_evaluation selection; /* of `types`, for the report's metadata */
    be_report report;
    const boxeval_evaluation *evaluation;
    boxeval_evaluation *own_evaluation; /* after a sweep: at the best NMS IoU */
    be_nms_sweep sweep;
};

void boxeval_options_allow_no_objects(boxeval_options *options) {
    options->core.allow_no_objects = true;
}

bool boxeval_check_thresholds_goal(const boxeval_goal *goal, boxeval_error *error) {
    be_objective parsed;
    return be_parse_objective(&parsed, goal, true, error);
}

/* A threshold holds only for the type that it was chosen by. A type that only the default added is skipped if
 * the file lacks it. */
static bool keep_saved_types(boxeval_thresholds *thresholds, const be_thresholds_file *file, bool is_explicit,
                             boxeval_error *error) {
    const be_iou_types shared = be_intersect_iou_types(&thresholds->types, &file->types),
                       unsaved = be_subtract_iou_types(&thresholds->types, &file->types);
    const be_type_names saved_names = be_format_iou_types(&file->types),
                        unsaved_names = be_format_iou_types(&unsaved);
    if (!shared.count || (is_explicit && unsaved.count))
        return be_fail_usage(
            error,
            "%s: the thresholds were chosen for the IoU type %s, not %s; choose them again with "
            "--iou-type %s, or count at one of them with --conf",
            file->sections->path, saved_names.text, unsaved_names.text,
            be_format_iou_types(&thresholds->types).text);
    be_add_note(&thresholds->own_notes, BE_CODE_IOU_TYPE_SKIPPED, unsaved.count,
                "%s is not reported, because the thresholds were chosen only for %s", unsaved_names.text,
                saved_names.text);
    thresholds->types = shared;
    return true;
}

/* `file` may be NULL. */
static bool find_thresholds(boxeval_thresholds *thresholds, const boxeval_evaluation *evaluation,
                            const be_objective *objective, const be_thresholds_file *file,
                            boxeval_error *error) {
    const be_iou_types *types = &thresholds->types;
    thresholds->evaluation = evaluation;
    thresholds->types = be_list_iou_types(&evaluation->core);
    if (file && !keep_saved_types(thresholds, file, evaluation->options->core.iou_types.count, error))
        return false;
    for (size_t i = 0; i < types->count; i++) {
        if (!be_find_thresholds(
                &thresholds->cores[i], be_find_type_evaluation(&evaluation->core, types->items[i]), objective,
                file ? &file->sections[be_find_type_index(&file->types, types->items[i])] : NULL, error))
            return false;
        be_notes_merge(&thresholds->own_notes, &thresholds->cores[i].notes, i ? types->items[i]->name : NULL);
    }
    be_notes_append(&thresholds->all_notes, &evaluation->notes);
    be_notes_append(&thresholds->all_notes, &thresholds->own_notes);
    thresholds->selection = be_select_iou_types(&evaluation->core, types);
    thresholds->report = (be_report){.evaluation = &thresholds->selection,
                                     .loading = evaluation->report.loading,
                                     .scoring = evaluation->report.scoring,
                                     .notes = &thresholds->all_notes};
    return !thresholds->all_notes.arena.failed || be_fail_memory(error);
}

/* The caller frees `file` also on failure. */
static bool read_file(be_thresholds_file *file, const boxeval_options *options, const char *path,
                      boxeval_error *error) {
    *file = (be_thresholds_file){};
    be_source source;
    if (!be_open_cached(&source, options->core.streams, path, error))
        return false;
    const bool ok = be_read_thresholds_file(file, &source, error);
    be_source_close(&source);
    return ok;
}

static bool apply_file(boxeval_thresholds *thresholds, const boxeval_evaluation *evaluation,
                       const be_objective *objective, const char *path, boxeval_error *error) {
    be_thresholds_file file;
    const bool ok = read_file(&file, evaluation->options, path, error) &&
                    find_thresholds(thresholds, evaluation, objective, &file, error);
    be_thresholds_file_free(&file);
    return ok;
}

bool boxeval_inherit_thresholds_options(boxeval_options *options, const char *saved_path,
                                        boxeval_error *error) {
    if ((strcmp(saved_path, "-") == 0 || be_is_pipe(saved_path)) &&
        !be_cache_stream(&options->core.streams, &options->arena, saved_path, error))
        return false;
    be_thresholds_file file;
    bool ok = read_file(&file, options, saved_path, error);
    const be_saved_thresholds *saved = file.sections;
    if (ok && saved->nms_iou && !options->core.nms_count)
        ok = boxeval_options_set(options, "nms", be_format_double(saved->nms_iou).text, error);
    be_string_buffer merges = {};
    for (size_t i = 0; ok && !options->core.merge && i < saved->merge_count; i++)
        be_string_appendf(&merges, "%s\n", saved->merges[i]);
    if (merges.failed)
        ok = be_fail_memory(error);
    else if (merges.length)
        ok =
            boxeval_options_set(options, "merge", merges.bytes, error) || be_fail_at(error, "%s", saved_path);
    be_string_free(&merges);
    be_thresholds_file_free(&file);
    return ok;
}

static bool sweep_nms(boxeval_thresholds *thresholds, const boxeval_data *data, boxeval_options *options,
                      const be_objective *objective, boxeval_error *error) {
    be_nms_sweep *sweep = &thresholds->sweep;
    if (options->core.nms_count > 1 &&
        !(be_sweep_nms(sweep, &data->eval_set, &options->core, objective, error) &&
          boxeval_options_set(options, "nms", be_format_double(sweep->steps[sweep->best_index].iou).text,
                              error)))
        return false;
    const boxeval_evaluation *evaluation = thresholds->own_evaluation =
        boxeval_evaluate(data, options, error);
    return evaluation && be_check_single_protocol(evaluation, error) &&
           find_thresholds(thresholds, evaluation, objective, NULL, error);
}

boxeval_thresholds *boxeval_find_nms_thresholds(const boxeval_data *data, const boxeval_options *options,
                                                const boxeval_goal *goal, boxeval_error *error) {
    BE_REUSE_THREADS();
    boxeval_thresholds *thresholds = calloc(1, sizeof *thresholds);
    boxeval_options *merged = be_merge_options(options, data->options, error);
    be_objective parsed;
    const bool ok = merged && (thresholds || be_fail_memory(error)) &&
                    be_parse_objective(&parsed, goal, true, error) &&
                    sweep_nms(thresholds, data, merged, &parsed, error);
    boxeval_options_free(merged);
    if (ok)
        return thresholds;
    boxeval_thresholds_free(thresholds);
    return NULL;
}

const boxeval_evaluation *boxeval_thresholds_get_evaluation(const boxeval_thresholds *thresholds) {
    return thresholds->evaluation;
}

boxeval_thresholds *boxeval_find_thresholds(const boxeval_evaluation *evaluation, const boxeval_goal *goal,
                                            const char *saved_path, boxeval_error *error) {
    BE_REUSE_THREADS();
    boxeval_thresholds *thresholds = calloc(1, sizeof *thresholds);
    be_objective parsed;
    if ((thresholds || be_fail_memory(error)) && be_parse_objective(&parsed, goal, true, error) &&
        be_check_single_protocol(evaluation, error) &&
        (saved_path ? apply_file(thresholds, evaluation, &parsed, saved_path, error)
                    : find_thresholds(thresholds, evaluation, &parsed, NULL, error)))
        return thresholds;
    boxeval_thresholds_free(thresholds);
    return NULL;
}

void boxeval_thresholds_free(boxeval_thresholds *thresholds) {
    if (thresholds) {
        for (size_t i = 0; i < thresholds->types.count; i++)
            be_thresholds_free(&thresholds->cores[i]);
        be_notes_free(&thresholds->own_notes);
        be_notes_free(&thresholds->all_notes);
        boxeval_evaluation_free(thresholds->own_evaluation);
    }
    free(thresholds);
}

/* Removes a prefix like "segm." from `*name`. */
static const be_thresholds *select_type(const boxeval_thresholds *thresholds, const char **name) {
    return &thresholds->cores[*name ? be_parse_type_index(&thresholds->types, name) : 0];
}

static double get_value_by_name(const be_metric_row *row, const be_lrp *lrp, const char *name) {
    for (size_t i = 0; i < BE_LRP_VALUE_COUNT; i++)
        if (strcmp(name, be_lrp_names[i]) == 0)
            return lrp->values[i];
    const be_metric_spec *spec = be_find_detector_metric(name, strcmp);
    return spec ? be_get_row_metric(row, spec) : strcmp(name, "confidence") == 0 ? row->confidence : NAN;
}

double boxeval_thresholds_metric(const boxeval_thresholds *thresholds, const char *name) {
    const be_thresholds *core = select_type(thresholds, &name);
    const double nms_iou = core->curves.evaluation->eval_set->nms_iou;
    return nms_iou && strcmp(name, "nms") == 0
               ? nms_iou
               : get_value_by_name(&core->overall.micro, &core->mean_lrp, name);
}

double boxeval_thresholds_class_metric(const boxeval_thresholds *thresholds, size_t index, const char *name) {
    const be_thresholds *core = select_type(thresholds, &name);
    return get_value_by_name(&core->per_class.classes[index], &core->class_lrps[index], name);
}

const boxeval_note *boxeval_thresholds_notes(const boxeval_thresholds *thresholds, size_t *count) {
    *count = thresholds->own_notes.count;
    return thresholds->own_notes.items;
}

char *boxeval_thresholds_render(const boxeval_thresholds *thresholds, boxeval_format format,
                                boxeval_error *error) {
    return be_render_thresholds(thresholds->cores, &thresholds->sweep, &thresholds->report, format, error);
}

bool boxeval_thresholds_plot(const boxeval_thresholds *thresholds, const char *directory,
                             const boxeval_plot_options *options, boxeval_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < thresholds->types.count; i++)
        ok = be_plot_thresholds(&thresholds->cores[i], !i, directory, options, error);
    return ok && (!thresholds->sweep.step_count ||
                  be_plot_nms_sweep(&thresholds->sweep, thresholds->cores, directory, options, error));
}

static be_table_request offer_tables(const boxeval_thresholds *thresholds, const char *name) {
    const be_thresholds *core = select_type(thresholds, &name);
    be_table_request request = {.name = name};
    if (be_offer_table(&request, "averages"))
        request.table = be_make_threshold_average_table(core);
    if (be_offer_table(&request, "classes"))
        request.table = be_make_threshold_class_table(core, true);
    if (be_offer_table(&request, "classes_at_overall"))
        request.table = be_make_threshold_class_table(core, false);
    if (be_offer_table(&request, "notes"))
        request.table = be_make_note_table(thresholds->report.notes);
    if (be_offer_table(&request, "lrp"))
        request.table = be_make_lrp_table(core);
    if (thresholds->sweep.step_count && core == thresholds->cores && be_offer_table(&request, "nms_sweep"))
        request.table = be_make_nms_table(&thresholds->sweep, &core->objective);
    return request;
}

const char *boxeval_thresholds_get_table_name(const boxeval_thresholds *thresholds, size_t index) {
    return be_get_offered_name(offer_tables(thresholds, NULL), index);
}

boxeval_table *boxeval_thresholds_get_table(const boxeval_thresholds *thresholds, const char *name,
                                            boxeval_error *error) {
    return be_release_table(offer_tables(thresholds, name), error);
}
