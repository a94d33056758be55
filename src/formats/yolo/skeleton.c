#include "formats/yolo/skeleton.h"

#include "base/error.h"

static void *copy_array(be_arena *arena, const void *items, size_t count, size_t size) {
    void *copy = items ? be_arena_alloc(arena, count, size) : NULL;
    return copy ? memcpy(copy, items, count * size) : NULL;
}

static const char **copy_names(be_arena *arena, const char *const *names, size_t count) {
    const char **copy = copy_array(arena, names, count, sizeof *copy);
    for (size_t i = 0; copy && i < count; i++)
        copy[i] = be_arena_copy_string(arena, names[i], strlen(names[i]));
    return copy;
}

/* The index of a declared class is its number. */
static void declare_class_skeletons(be_dataset *dataset, const be_yolo_config *config) {
    const uint32_t count = config->skeleton.keypoint_count;
    for (size_t i = 0; i < config->class_keypoint_count; i++) {
        const be_class_keypoints *entry = &config->class_keypoints[i];
        const be_skeleton skeleton = {.keypoint_count = count,
                                      .names = copy_names(&dataset->arena, entry->names, count)};
        if (entry->class_number < dataset->class_count)
            dataset->classes[entry->class_number].skeleton =
                copy_array(&dataset->arena, &skeleton, 1, sizeof skeleton);
    }
}

bool be_declare_skeleton(be_dataset *dataset, be_row_format *format, const be_yolo_config *config,
                         const be_options *options, boxeval_error *error) {
    be_skeleton skeleton = config->skeleton;
    const size_t count = skeleton.keypoint_count;
    const bool reads_keypoints = !(options->skipped_shapes & 1U << BE_SHAPE_KEYPOINTS);
    if (reads_keypoints && config->has_invalid_sigmas)
        return be_fail(
            error,
            "`kpt_oks_sigmas` must list %zu numbers, one for each keypoint of `kpt_shape`; fix or remove it",
            count);
    be_add_note(&dataset->notes, BE_CODE_FLIP_INDICES_IGNORED,
                reads_keypoints && config->has_invalid_flip_indices,
                "`flip_idx` is not a list of %zu keypoint indices, so it is ignored", count);
    be_arena *arena = &dataset->arena;
    skeleton.names = copy_names(arena, skeleton.names, count);
    declare_class_skeletons(dataset, config);
    skeleton.sigmas = copy_array(arena, skeleton.sigmas, count, sizeof *skeleton.sigmas);
    skeleton.mirror_indices =
        copy_array(arena, skeleton.mirror_indices, count, sizeof *skeleton.mirror_indices);
    dataset->skeleton = skeleton;
    format->keypoint_stride = skeleton.values_per_keypoint;
    format->keypoint_value_count = dataset->keypoint_value_count = count * skeleton.values_per_keypoint;
    return !arena->failed || be_fail_memory(error);
}
