#include "formats/text/text.h"

#include "base/error.h"
#include "base/path.h"
#include "formats/text/dota.h"
#include "formats/text/files.h"
#include "formats/text/label_files.h"
#include "formats/text/unread_files.h"
#include "formats/yolo/run_task.h"
#include "formats/yolo/yolo.h"

/* A directory without files is a run that detected nothing. */
bool be_is_text(const be_input *input) {
    if (input->source)
        return be_has_content_extension(input->path, ".txt");
    for (size_t i = 0; i < input->files->count; i++)
        if (be_is_label_file(input->files->paths[i]))
            return true;
    return !input->files->count;
}

static size_t get_keypoint_count(const be_dataset *ground_truth) {
    const uint32_t row = be_find_first_shape(&ground_truth->instances, BE_SHAPE_KEYPOINTS);
    const be_keypoints *keypoints = row == BE_NONE ? NULL : be_get_keypoints(&ground_truth->instances, row);
    return keypoints && keypoints->count ? keypoints->count : ground_truth->skeleton.keypoint_count;
}

static bool read_files(be_dataset *dataset, const be_input *input, const be_text_file *files, size_t count,
                       const be_options *options, boxeval_error *error) {
    const be_dataset *ground_truth = input->ground_truth;
    be_row_format format = {};
    if (ground_truth)
        format = (be_row_format){.keypoint_value_count = ground_truth->keypoint_value_count,
                                 .keypoint_stride = ground_truth->skeleton.values_per_keypoint,
                                 .expected_keypoint_count = get_keypoint_count(ground_truth)};
    return (dataset->instances.is_ground_truth || be_find_run_task(input, &format.task, error)) &&
           be_read_text_files(dataset, files, count, format, options, error);
}

static uint32_t add_image(be_dataset *dataset, const char *name, boxeval_error *error) {
    return be_add_image(dataset, name, be_get_stem_length(name), error);
}

static bool read_one_file(be_dataset *dataset, const be_input *input, const be_options *options,
                          boxeval_error *error) {
    const be_text_file file = {input->path, add_image(dataset, be_get_basename(input->path), error),
                               input->source};
    return file.image != BE_NONE && read_files(dataset, input, &file, 1, options, error);
}

/* `files` has capacity for every path. */
static bool list_dumps(be_dataset *predictions, const be_listing *listing, be_text_file *files, size_t *count,
                       boxeval_error *error) {
    const char **path_by_image =
        be_alloc_zero(predictions->image_count + listing->count, sizeof *path_by_image);
    bool ok = path_by_image || be_fail_memory(error);
    for (size_t i = 0; ok && i < listing->count; i++) {
        const char *path = listing->paths[i];
        if (!be_is_label_file(path))
            continue;
        const uint32_t image = add_image(predictions, path + listing->prefix_length, error);
        ok = image == BE_NONE
                 ? be_fail_at(error, "%s", path)
                 : !path_by_image[image] || be_fail(error, "%s and %s are dumps of one image; remove one",
                                                    path_by_image[image], path);
        if (ok) {
            path_by_image[image] = path;
            files[(*count)++] = (be_text_file){path, image, NULL};
        }
    }
    free(path_by_image);
    return ok;
}

static bool read_dumps(be_dataset *predictions, const be_input *input, const be_options *options,
                       boxeval_error *error) {
    be_text_file *files = be_alloc(input->files->count, sizeof *files);
    size_t count = 0;
    const bool ok = (files || be_fail_memory(error)) &&
                    list_dumps(predictions, input->files, files, &count, error) &&
                    (count == input->files->count ||
                     be_check_unread_files(predictions, input, be_is_label_file, error)) &&
                    read_files(predictions, input, files, count, options, error);
    free(files);
    return ok;
}

bool be_read_text(be_dataset *dataset, const be_input *input, const be_options *options,
                  boxeval_error *error) {
    bool is_dota;
    if (!be_detect_dota(input, &is_dota, error))
        return false;
    if (is_dota)
        return be_read_dota(dataset, input, options, error);
    const bool ok = input->source ? read_one_file(dataset, input, options, error)
                    : dataset->instances.is_ground_truth
                        ? be_read_label_directory(dataset, input, options, error)
                        : read_dumps(dataset, input, options, error);
    if (dataset->layout == BE_LAYOUT_CXCYWHN)
        dataset->format = "yolo";
    return ok;
}
