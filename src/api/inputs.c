#include "api/handles.h"
#include "base/error.h"
#include "base/thread_pool.h"
#include "formats/array_shapes.h"
#include "formats/arrays.h"
#include "formats/formats.h"
#include "formats/images.h"
#include "formats/open_images.h"
#include "formats/runs.h"
#include "formats/shape_probe.h"
#include "formats/shards.h"
#include "model/ignore_regions.h"

/* Most COCO ground truth has masks that a detector's predictions lack, and parsing them would slow its run.
 */
constexpr unsigned DEFERRABLE_SHAPES = 1U << BE_SHAPE_MASK | 1U << BE_SHAPE_KEYPOINTS;

static bool read_ground_truth(boxeval_data *data, const char *path, unsigned deferred_shapes,
                              boxeval_error *error) {
    be_options options = data->options->core;
    options.deferred_shapes = options.iou_types.count || options.error_list ? 0 : deferred_shapes;
    data->ground_truth = &data->own_ground_truth;
    if (!be_read_ground_truth(&data->own_ground_truth, path, &options, error))
        return false;
    be_mark_region_copies(&data->own_ground_truth);
    return true;
}

/* Reads the ground truth again if the predictions have shapes that be_probe_shape_kinds missed. */
static bool read_deferred_shapes(boxeval_data *data, boxeval_error *error) {
    const char *path = data->ground_truth->path;
    unsigned deferred_shapes = data->ground_truth->deferred_shapes;
    for (be_shape_kind kind = 0; kind < BE_SHAPE_KIND_COUNT; kind++)
        if (be_find_first_shape(&data->predictions.instances, kind) != BE_NONE)
            deferred_shapes &= ~(1U << kind);
    if (deferred_shapes == data->ground_truth->deferred_shapes)
        return true;
    be_ground_truth_free(&data->own_prepared_gt);
    be_dataset_free(&data->own_ground_truth);
    return read_ground_truth(data, path, deferred_shapes, error);
}

static bool read_paths(boxeval_data *data, be_dataset *dataset, const boxeval_input *input,
                       boxeval_error *error) {
    const be_options *options = &data->options->core;
    if (!dataset->instances.is_ground_truth) {
        be_options prediction_options = *options;
        prediction_options.ground_truth = data->ground_truth;
        return be_read_predictions(dataset, input->paths, input->path_count, &prediction_options, error);
    }
    if (input->path_count > 1)
        return be_fail_usage(error, "the ground truth takes one path, not %zu", input->path_count);
    /* boxeval_load_beside may need the path again. */
    const char *path_copy = be_arena_copy_string(&data->paths, *input->paths, strlen(*input->paths));
    return path_copy ? read_ground_truth(data, path_copy, DEFERRABLE_SHAPES & ~data->probed_shapes, error)
                     : be_fail_memory(error);
}

bool be_notify_observer(const be_dataset *dataset, const be_runtime *runtime, boxeval_error *error) {
    if (!runtime->on_input)
        return true;
    const char **files = be_alloc(
        dataset->source_file_count + dataset->input_file_count + dataset->image_count, sizeof *files);
    if (!files)
        return be_fail_memory(error);
    boxeval_input_summary summary = {.is_ground_truth = dataset->instances.is_ground_truth,
                                     .path = dataset->resolved_path ? dataset->resolved_path : dataset->path,
                                     .format = dataset->format,
                                     .split = dataset->split,
                                     .box_count = dataset->instances.count - dataset->region_copy_count,
                                     .files = files};
    for (size_t i = 0; i < dataset->source_file_count; i++)
        files[summary.file_count++] = dataset->source_files[i].path;
    for (size_t i = 0; i < dataset->input_file_count; i++)
        files[summary.file_count++] = dataset->input_files[i];
    for (size_t i = 0; i < dataset->image_count; i++) {
        const be_image *image = &dataset->images[i];
        summary.image_count += image->is_declared || !summary.is_ground_truth;
        if (image->path)
            files[summary.file_count++] = image->path;
    }
    const bool ok = runtime->on_input(runtime->input_user, &summary, error);
    free(files);
    return ok;
}

static bool read_content(be_dataset *dataset, const boxeval_input *input, const be_options *options,
                         boxeval_error *error) {
    be_source source;
    if (!be_source_open_memory(&source, dataset->path, input->json, input->json_size, error))
        return false;
    const bool ok = be_read_content(dataset, &source, options, error);
    be_source_close(&source);
    if (ok && dataset->instances.is_ground_truth)
        be_mark_region_copies(dataset);
    return ok;
}

static bool read_arrays(be_dataset *dataset, const boxeval_shape_input *input, const be_options *options,
                        bool has_inherited_options, boxeval_error *error) {
    const boxeval_arrays *arrays = input->input.arrays;
    const bool has_layout = arrays->layout && (arrays->boxes || !be_has_array_shapes(input));
    const char *layout = has_layout ? arrays->layout : "xywh";
    dataset->format = "arrays";
    if (!be_parse_layout(NULL, &dataset->layout, layout, error))
        return be_fail_at(error, "%s: layout %.80s", dataset->path, layout);
    if (has_inherited_options && has_layout && options->pred_layout &&
        options->pred_layout != dataset->layout)
        return be_fail_usage(error,
                             "%s: the arrays have the layout %.80s, but the first model was loaded with "
                             "--pred-layout %s; convert the boxes, or load this model separately",
                             dataset->path, layout, be_layouts[options->pred_layout].name);
    return be_read_arrays(dataset, input, options, error);
}

bool be_data_read(boxeval_data *data, be_dataset *dataset, const boxeval_shape_input *shape_input,
                  boxeval_error *error) {
    const boxeval_input *input = &shape_input->input;
    const be_options *options = &data->options->core;
    const bool is_ground_truth = dataset->instances.is_ground_truth,
               has_paths = input->paths && input->path_count;
    const char *name = input->name ? input->name : is_ground_truth ? "ground truth" : "predictions";
    if (has_paths + (input->json != NULL) + (input->arrays != NULL) != 1)
        return be_fail_usage(error, "%s: set exactly one of `paths`, `json` and `arrays`", name);
    if (!input->arrays && be_has_array_shapes(shape_input))
        return be_fail_usage(error, "%s: `masks`, `keypoints` and `rotated_boxes` need `arrays`", name);
    if (has_paths)
        return read_paths(data, dataset, input, error) &&
               be_notify_observer(dataset, &options->runtime, error);
    dataset->path = be_arena_copy_string(&data->paths, name, strlen(name));
    if (!dataset->path)
        return be_fail_memory(error);
    return (input->json ? read_content(dataset, input, options, error)
                        : read_arrays(dataset, shape_input, options, data->first, error)) &&
           (is_ground_truth ? be_apply_open_images_files(dataset, options, error) &&
                                  be_resolve_image_sizes(dataset, options, error)
                            : be_check_run_in_memory(dataset, options, error));
}

boxeval_data *boxeval_load_shape_inputs(const boxeval_shape_input *ground_truth,
                                        const boxeval_shape_input *predictions,
                                        const boxeval_options *options, boxeval_error *error) {
    BE_REUSE_THREADS();
    const unsigned path_inputs =
        (ground_truth->input.paths ? BE_ROLE_GT : 0U) | (predictions->input.paths ? BE_ROLE_PREDICTIONS : 0U);
    if (!be_check_path_options(options, path_inputs, error))
        return NULL;
    boxeval_data *data = be_data_new(options, error);
    if (!data)
        return NULL;
    const bool is_filled =
        be_probe_shape_kinds(predictions, &data->probed_shapes, error) &&
        be_data_read(data, &data->own_ground_truth, ground_truth, error) && be_data_prepare(data, error) &&
        be_data_read(data, &data->predictions, predictions, error) && read_deferred_shapes(data, error);
    return be_data_finish(data, is_filled, error);
}

boxeval_data *boxeval_load_inputs(const boxeval_input *ground_truth, const boxeval_input *predictions,
                                  const boxeval_options *options, boxeval_error *error) {
    return boxeval_load_shape_inputs(&(boxeval_shape_input){.input = *ground_truth},
                                     &(boxeval_shape_input){.input = *predictions}, options, error);
}

boxeval_data *boxeval_load(const char *ground_truth, const char *const *predictions, size_t prediction_count,
                           const boxeval_options *options, boxeval_error *error) {
    return boxeval_load_inputs(&(boxeval_input){.paths = &ground_truth, .path_count = 1},
                               &(boxeval_input){.paths = predictions, .path_count = prediction_count},
                               options, error);
}

boxeval_data *boxeval_load_shape_input_beside(const boxeval_data *first,
                                              const boxeval_shape_input *predictions, boxeval_error *error) {
    BE_REUSE_THREADS();
    boxeval_data *data = be_data_new(first->options, error);
    if (!data)
        return NULL;
    data->ground_truth = first->ground_truth;
    data->first = first;
    const bool is_filled =
        be_data_read(data, &data->predictions, predictions, error) && read_deferred_shapes(data, error);
    return be_data_finish(data, is_filled, error);
}

boxeval_data *boxeval_load_input_beside(const boxeval_data *first, const boxeval_input *predictions,
                                        boxeval_error *error) {
    return boxeval_load_shape_input_beside(first, &(boxeval_shape_input){.input = *predictions}, error);
}

boxeval_data *boxeval_load_beside(const boxeval_data *first, const char *const *predictions,
                                  size_t prediction_count, boxeval_error *error) {
    return boxeval_load_input_beside(
        first, &(boxeval_input){.paths = predictions, .path_count = prediction_count}, error);
}
