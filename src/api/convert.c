#include "analysis/convert/lone_predictions.h"
#include "api/handles.h"
#include "base/error.h"
#include "base/path.h"
#include "base/thread_pool.h"
#include "formats/images.h"
#include "report/convert/export.h"
#include "report/images/image_directory.h"

struct boxeval_conversion {
    boxeval_data *data;
    bool are_predictions;
    be_catalog catalog;
    be_notes notes;
};

/* Reads without telling the observer, since the content may turn out to be the other kind. */
static bool try_reading(boxeval_data *data, be_dataset *dataset, const boxeval_shape_input *input,
                        boxeval_error *error) {
    be_runtime *runtime = &data->options->core.runtime;
    boxeval_input_observer *const observer = runtime->on_input;
    runtime->on_input = NULL;
    const bool ok = be_data_read(data, dataset, input, error);
    runtime->on_input = observer;
    return ok;
}

static void reset_dataset(be_dataset *dataset, bool is_ground_truth) {
    be_dataset_free(dataset);
    *dataset = (be_dataset){.instances.is_ground_truth = is_ground_truth};
}

static bool copy_error(boxeval_error *error, const boxeval_error *source) {
    *error = *source;
    return false;
}

static bool fail_ambiguous(const char *path, boxeval_error *error) {
    return be_fail_usage(error,
                         "%s can be read as labels, or as predictions with scores; pass --as labels, or "
                         "--as predictions to keep the scores",
                         path);
}

/* For an input that was read as labels. Only a format whose reader does not count scores is opened again, and
 * that stops at the first row without one. */
static bool check_unscored(boxeval_data *data, const boxeval_shape_input *input, const char *path,
                           boxeval_error *error) {
    be_dataset *labels = &data->own_ground_truth;
    const size_t count = labels->scored_row_count;
    if (labels->counts_scores) {
        be_add_note(&labels->notes, BE_CODE_FIELDS_NOT_WRITTEN, count,
                    "the input is read as labels, so the score of %zu row%s is not written", count,
                    be_pluralize(count));
        return !count || count < labels->instances.count - labels->copy_count || fail_ambiguous(path, error);
    }
    if (labels->class_id_kind == BE_CLASS_ID_INDEX && labels->classes_declared)
        return true;
    const bool is_read = try_reading(data, &data->predictions, input, error);
    const bool has_scores = is_read && data->predictions.instances.count;
    reset_dataset(&data->predictions, false);
    return has_scores ? fail_ambiguous(path, error) : is_read || be_is_rejection(error);
}

static bool detect_content(boxeval_conversion *conversion, const boxeval_shape_input *input,
                           boxeval_error *error) {
    boxeval_data *data = conversion->data;
    const be_runtime *runtime = &data->options->core.runtime;
    const char *path = input->input.paths && input->input.path_count ? *input->input.paths : NULL;
    if (!path || strcmp(path, "-") == 0 || be_is_pipe(path))
        return be_fail_usage(error, "%s can be read only once; pass --as labels or --as predictions",
                             path ? path : "the input");
    data->options->core.needs_score_count = true;
    boxeval_error label_error, prediction_error;
    if (try_reading(data, &data->own_ground_truth, input, &label_error))
        return (check_unscored(data, input, path, &prediction_error) ||
                copy_error(error, &prediction_error)) &&
               be_notify_observer(&data->own_ground_truth, runtime, error);
    if (!be_is_rejection(&label_error))
        return copy_error(error, &label_error);
    reset_dataset(&data->own_ground_truth, true);
    conversion->are_predictions = true;
    if (try_reading(data, &data->predictions, input, &prediction_error))
        return be_notify_observer(&data->predictions, runtime, error);
    return !be_is_rejection(&prediction_error) || strcmp(label_error.message, prediction_error.message) == 0
               ? copy_error(error, &prediction_error)
               : be_fail(error, "as labels: %s. As predictions: %s", label_error.message,
                         prediction_error.message);
}

static bool read_inputs(boxeval_conversion *conversion, const boxeval_shape_input *input,
                        const boxeval_shape_input *ground_truth, boxeval_content content,
                        boxeval_error *error) {
    boxeval_data *data = conversion->data;
    if (ground_truth && content == BOXEVAL_CONTENT_LABELS)
        return be_fail_usage(error, "--ground-truth gives ids to predictions; remove it, or --as labels");
    if (!ground_truth && content == BOXEVAL_CONTENT_AUTO)
        return detect_content(conversion, input, error);
    conversion->are_predictions = content != BOXEVAL_CONTENT_LABELS;
    return (!ground_truth || be_data_read(data, &data->own_ground_truth, ground_truth, error)) &&
           be_data_read(data, conversion->are_predictions ? &data->predictions : &data->own_ground_truth,
                        input, error);
}

static bool find_images(be_dataset *dataset, const char *path, boxeval_error *error) {
    const be_eval_set images = {.images = dataset->images, .image_count = dataset->image_count};
    be_image_directory directory = {};
    bool ok = be_open_image_directory(&directory, path, error);
    for (uint32_t i = 0; ok && i < dataset->image_count; i++) {
        const char *image_path = be_find_image_in_directory(&directory, &images, i);
        dataset->images[i].path = image_path ? be_copy_path(&dataset->arena, image_path) : NULL;
    }
    ok = ok && ((!directory.files.failed && !dataset->arena.failed) || be_fail_memory(error));
    be_image_directory_free(&directory);
    return ok;
}

/* For predictions alone, since the join takes a pair of datasets. */
static bool make_ground_truth(boxeval_data *data, boxeval_error *error) {
    be_options *options = &data->options->core;
    be_dataset *ground_truth = &data->own_ground_truth;
    if (options->class_map)
        return be_fail_usage(error, "--class-map needs --ground-truth, whose classes it maps to");
    if (options->has_frame_offset)
        return be_fail_usage(error, "--frame-offset needs --ground-truth, whose frames it aligns with");
    options->class_map = data->predictions.class_id_kind == BE_CLASS_ID_NONE ? "names" : "id";
    return be_derive_ground_truth(ground_truth, &data->predictions, error) &&
           be_resolve_image_sizes(ground_truth, options, error);
}

static bool load_conversion(boxeval_conversion *conversion, const boxeval_shape_input *input,
                            const boxeval_shape_input *ground_truth, boxeval_content content,
                            boxeval_error *error) {
    boxeval_data *data = conversion->data;
    data->options->core.allow_no_objects = data->options->core.allows_missing_annotations = true;
    if (data->options->core.image_directory)
        data->options->core.find_images = find_images;
    data->probed_shapes = ~0U; /* so that no kind is deferred */
    if (!read_inputs(conversion, input, ground_truth, content, error))
        return false;
    const bool has_ground_truth = ground_truth || !conversion->are_predictions;
    return (has_ground_truth || make_ground_truth(data, error)) && be_data_join(data, error) &&
           (has_ground_truth || be_check_row_reading(&data->eval_set, &data->options->core, error)) &&
           be_make_catalog(&conversion->catalog, &data->eval_set, data->prepared_gt->class_count,
                           has_ground_truth, error);
}

static void reset_notes(boxeval_conversion *conversion) {
    be_notes_free(&conversion->notes);
    be_notes_merge(&conversion->notes, &conversion->data->eval_set.notes, NULL);
}

boxeval_conversion *boxeval_conversion_new(const boxeval_shape_input *input,
                                           const boxeval_shape_input *ground_truth, boxeval_content content,
                                           const boxeval_options *options, boxeval_error *error) {
    BE_REUSE_THREADS();
    if (!be_check_applied_options(options, BE_STAGE_LOADING | BE_STAGE_RUNNING | BE_STAGE_HTML, "convert",
                                  error))
        return NULL;
    boxeval_conversion *conversion = calloc(1, sizeof *conversion);
    if (!conversion) {
        (void)be_fail_memory(error);
        return NULL;
    }
    conversion->data = be_data_new(options, error);
    if (conversion->data && load_conversion(conversion, input, ground_truth, content, error)) {
        reset_notes(conversion);
        if (!conversion->notes.arena.failed || be_fail_memory(error))
            return conversion;
    }
    boxeval_conversion_free(conversion);
    return NULL;
}

void boxeval_conversion_free(boxeval_conversion *conversion) {
    if (!conversion)
        return;
    be_notes_free(&conversion->notes);
    be_arena_free(&conversion->catalog.arena);
    boxeval_data_free(conversion->data);
    free(conversion);
}

static bool check_not_input(void *path, const boxeval_input_summary *input, boxeval_error *error) {
    for (size_t i = 0; i < input->file_count; i++)
        if (be_is_same_file(path, input->files[i]))
            return be_fail_usage(error, "writing %s would overwrite the input %s; choose another output path",
                                 (const char *)path, input->files[i]);
    return true;
}

bool boxeval_conversion_write(boxeval_conversion *conversion, const char *format, const char *path,
                              boxeval_error *error) {
    const boxeval_data *data = conversion->data;
    const be_runtime guard = {.on_input = check_not_input, .input_user = (void *)path};
    reset_notes(conversion);
    return (!be_is_same_file(path, path) || (be_notify_observer(&data->own_ground_truth, &guard, error) &&
                                             be_notify_observer(&data->predictions, &guard, error))) &&
           be_write_export(&conversion->catalog, conversion->are_predictions, format, path,
                           &data->options->core, &conversion->notes, error);
}

const boxeval_note *boxeval_conversion_notes(const boxeval_conversion *conversion, size_t *count) {
    *count = conversion->notes.count;
    return conversion->notes.items;
}
