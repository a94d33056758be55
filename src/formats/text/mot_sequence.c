#include "formats/text/mot_sequence.h"

#include "base/ascii.h"
#include "base/error.h"
#include "base/number.h"
#include "base/path.h"
#include "formats/class_names.h"

bool be_has_mot_name(const char *path, bool is_ground_truth) {
    const char *name = be_get_basename(path), *stem = is_ground_truth ? "gt" : "det";
    return be_get_stem_length(name) == strlen(stem) && be_ncasecmp(name, stem, strlen(stem)) == 0 &&
           be_has_content_extension(name, ".txt");
}

static bool apply_setting(be_mot_sequence *sequence, be_arena *arena, const char *directory, const char *key,
                          const char *value, boxeval_error *error) {
    int64_t number;
    const bool is_length = be_casecmp(key, "seqLength") == 0;
    double *size = be_casecmp(key, "imWidth") == 0    ? &sequence->width
                   : be_casecmp(key, "imHeight") == 0 ? &sequence->height
                                                      : NULL;
    if (be_casecmp(key, "imDir") == 0)
        sequence->image_directory = be_make_child_path(arena, directory, value);
    else if (be_casecmp(key, "imExt") == 0)
        sequence->image_extension = be_make_path(arena, "%s", value);
    if (!is_length && !size)
        return true;
    if (!be_parse_integer(value, 1, BE_MAX_FRAMES, &number))
        return be_fail(error, "%s is \"%.60s\"; write an integer from 1 to %d", key, value, BE_MAX_FRAMES);
    if (size)
        *size = (double)number;
    else
        sequence->frame_count = (size_t)number;
    return true;
}

static bool read_settings(be_mot_sequence *sequence, be_dataset *dataset, const char *directory,
                          boxeval_error *error) {
    const char *path = be_make_child_path(&dataset->arena, directory, "seqinfo.ini");
    if (!be_path_is_file(path))
        return true;
    be_window text = {};
    bool ok = be_dataset_add_input_file(dataset, path, error) && be_read_file(&text, path, error);
    char *rest = text.bytes;
    for (size_t line_number = 1; ok && *rest; line_number++) {
        char *line = be_split_line(&rest), *separator = strchr(line, '=');
        if (!separator)
            continue;
        *separator = '\0';
        ok = apply_setting(sequence, &dataset->arena, directory, be_trim(line), be_trim(separator + 1),
                           error) ||
             be_fail_at(error, "%s:%zu", path, line_number);
    }
    be_window_free(&text);
    if (!sequence->image_directory || !sequence->image_extension ||
        !be_path_is_directory(sequence->image_directory))
        sequence->image_directory = NULL;
    return ok;
}

static bool read_class_names(be_mot_sequence *sequence, be_dataset *dataset, const char *directory,
                             boxeval_error *error) {
    const char *path = be_make_child_path(&dataset->arena, directory, "labels.txt");
    return !be_path_is_file(path) || (be_dataset_add_input_file(dataset, path, error) &&
                                      be_read_class_names(path, NULL, &dataset->arena, &sequence->class_names,
                                                          &sequence->class_count, error));
}

bool be_read_mot_sequence(be_mot_sequence *sequence, be_dataset *dataset, const char *path,
                          boxeval_error *error) {
    be_arena *arena = &dataset->arena;
    const char *parent = be_get_parent_path(arena, path),
               *parent_name = be_get_basename(be_get_real_path(arena, parent));
    const bool is_nested = be_casecmp(parent_name, "gt") == 0 || be_casecmp(parent_name, "det") == 0;
    const bool has_generic_name = be_has_mot_name(path, true) || be_has_mot_name(path, false);
    const char *directory = is_nested ? be_get_parent_path(arena, parent) : parent;
    /* In a directory `gt` of SEQUENCE.txt files, there is no seqinfo.ini. */
    const bool is_in_sequence =
        has_generic_name ||
        (is_nested && be_path_is_file(be_make_child_path(arena, directory, "seqinfo.ini")));
    const char *name = be_get_basename(is_in_sequence ? be_get_real_path(arena, directory) : path);
    *sequence = (be_mot_sequence){
        .name = be_dataset_copy_name(dataset, name, is_in_sequence ? strlen(name) : be_get_stem_length(name),
                                     error)};
    if (!sequence->name)
        return be_fail_at(error, "%s", path);
    return (!is_in_sequence || !dataset->instances.is_ground_truth ||
            (read_settings(sequence, dataset, directory, error) &&
             read_class_names(sequence, dataset, parent, error))) &&
           (!arena->failed || be_fail_memory(error));
}

uint32_t be_add_frame(be_dataset *dataset, const be_mot_sequence *sequence, size_t frame,
                      const be_options *options, boxeval_error *error) {
    char name[BE_MAX_NAME_BYTES + 32];
    const size_t image_count = dataset->image_count;
    const uint32_t index =
        be_add_image(dataset, name, be_format(name, sizeof name, "%s/%06zu", sequence->name, frame), error);
    if (index != image_count)
        return index;
    be_image *image = &dataset->images[index];
    image->width = sequence->width;
    image->height = sequence->height;
    if (sequence->image_directory)
        image->path = be_make_path(&dataset->arena, "%s/%06zu%s", sequence->image_directory, frame,
                                   sequence->image_extension);
    const bool ok =
        (index < BE_MAX_FRAMES || be_fail(error, "more than %d frames, which is the limit", BE_MAX_FRAMES)) &&
        (!dataset->arena.failed || be_fail_memory(error)) &&
        be_apply_image_field(dataset, index, "sequence", sequence->name, options, error) &&
        be_apply_image_field(dataset, index, "id", name, options, error);
    return ok ? index : BE_NONE;
}
