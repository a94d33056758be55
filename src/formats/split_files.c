#include "formats/split_files.h"

#include "base/error.h"
#include "base/path.h"
#include "detect/export_errors.h"
#include "detect/splits.h"
#include "formats/reader.h"

/* A directory with more files has one for each image. */
constexpr size_t MAX_UNPREFIXED_FILES = 8;

/* The start of the split's name in the file's, or NULL if this is not a JSON file with the prefix. */
static const char *skip_prefix(const char *path, const char *prefix) {
    const char *name = be_get_basename(path);
    return strncmp(name, prefix, strlen(prefix)) == 0 && be_has_content_extension(name, ".json")
               ? name + strlen(prefix)
               : NULL;
}

/* Returns COCO's prefix for the IoU type, "" for names such as train.json and val.json, or NULL. */
static const char *find_prefix(const be_listing *files, const be_options *options) {
    size_t json_count = 0, instance_count = 0, keypoint_count = 0;
    be_split_kinds kinds = {};
    for (size_t i = 0; i < files->count; i++) {
        const char *name = skip_prefix(files->paths[i], "");
        json_count += name != NULL;
        instance_count += skip_prefix(files->paths[i], "instances_") != NULL;
        keypoint_count += skip_prefix(files->paths[i], "person_keypoints_") != NULL;
        if (name && json_count <= MAX_UNPREFIXED_FILES)
            be_add_split_kind(&kinds, be_find_split_kind(name, be_get_stem_length(name)));
    }
    if (keypoint_count && (!instance_count || be_evaluates_shapes(&options->iou_types, BE_SHAPE_KEYPOINTS)))
        return "person_keypoints_";
    return instance_count                                            ? "instances_"
           : kinds.has_several && json_count <= MAX_UNPREFIXED_FILES ? ""
                                                                     : NULL;
}

bool be_choose_split_file(be_dataset *dataset, const char *directory, const be_listing *files,
                          const be_options *options, const char **path, boxeval_error *error) {
    const char *prefix = find_prefix(files, options), *requested = options->split ? options->split : "val";
    be_split_choice choice = {};
    size_t count = 0;
    *path = NULL;
    for (size_t i = 0; prefix && i < files->count; i++) {
        const char *name = skip_prefix(files->paths[i], prefix);
        if (!name || (!*prefix && !be_find_split_kind(name, be_get_stem_length(name))))
            continue;
        const char *split = be_dataset_copy_name(dataset, name, be_get_stem_length(name), error);
        if (!split || !be_dataset_add_split_name(dataset, split, error))
            return false;
        be_compare_split_name(&choice, split, i, requested);
        if (!count++ || choice.index == i) {
            *path = files->paths[i];
            dataset->split = split;
        }
    }
    /* With no single match, this lists the splits in its error. */
    return !count || choice.match_count == 1 || be_select_split(dataset, options->split, directory, error);
}
