#include "formats/reader.h"

#include "base/ascii.h"
#include "base/error.h"
#include "base/number.h"
#include "base/path.h"
#include "detect/splits.h"

static bool is_absolute(const char *path) {
    return path[0] == '/' || path[0] == '\\' || (path[0] && path[1] == ':') || strstr(path, "://");
}

uint32_t be_add_image(be_dataset *dataset, const char *name, size_t length, boxeval_error *error) {
    uint32_t index = be_intern_find(&dataset->image_keys, name, length);
    if (index != BE_NONE)
        return index;
    const char *copy = be_dataset_copy_name(dataset, name, length, error);
    if (!copy || (index = be_dataset_intern_image(dataset, name, length, error)) == BE_NONE)
        return BE_NONE;
    be_image *image = &dataset->images[index];
    /* Names appear in reports, which must not contain absolute paths. */
    *(be_path_is_image(copy) ? &image->name : &image->stem) =
        is_absolute(copy) ? be_get_basename(copy) : copy;
    image->is_declared = dataset->instances.is_ground_truth;
    return index;
}

uint32_t be_add_image_for_label_file(be_dataset *dataset, const char *file, boxeval_error *error) {
    return be_add_image(dataset, file, (size_t)(be_get_extension(file) - file), error);
}

uint32_t be_add_named_class(be_dataset *dataset, const char *name, size_t length, boxeval_error *error) {
    uint32_t index = be_intern_find(&dataset->class_keys, name, length);
    if (index < dataset->class_count)
        return index;
    const char *copy = be_dataset_copy_name(dataset, name, length, error);
    if (!copy || (index = be_dataset_intern_class(dataset, name, length, error)) == BE_NONE)
        return BE_NONE;
    dataset->classes[index] = (be_class){.name = copy, .is_declared = true};
    return index;
}

uint32_t be_add_numbered_class(be_dataset *dataset, size_t number, boxeval_error *error) {
    char key[24];
    const uint32_t index =
        be_dataset_intern_class(dataset, key, be_format(key, sizeof key, "%zu", number), error);
    if (index != BE_NONE) {
        dataset->classes[index].id = dataset->class_keys.items[index].bytes;
        dataset->classes[index].is_declared = true;
    }
    return index;
}

bool be_is_sequence_field(const char *field, const be_options *options) {
    static const char *const names[] = {BE_SEQUENCE_FIELDS};
    if (options->group_by)
        return options->group_field && be_casecmp(field, options->group_field) == 0;
    for (size_t i = 0; i < BE_COUNT(names); i++)
        if (be_casecmp(field, names[i]) == 0)
            return true;
    return false;
}

static bool set_if_unset(be_dataset *dataset, const char **field, const char *value, boxeval_error *error) {
    return *field || !*value || (*field = be_dataset_copy_name(dataset, value, strlen(value), error));
}

static bool is_group_field(const char *field, const be_options *options) {
    return options->image_field && be_casecmp(field, options->image_field) == 0;
}

bool be_is_image_field(const char *field, const be_options *options) {
    return is_group_field(field, options) || be_is_sequence_field(field, options);
}

bool be_apply_image_field(be_dataset *dataset, uint32_t image, const char *field, const char *value,
                          const be_options *options, boxeval_error *error) {
    be_image *record = &dataset->images[image];
    return (!is_group_field(field, options) || set_if_unset(dataset, &record->group, value, error)) &&
           (!be_is_sequence_field(field, options) || set_if_unset(dataset, &record->sequence, value, error));
}

static bool fail_split_selection(const be_dataset *dataset, const char *requested, size_t match_count,
                                 const char *path, boxeval_error *error) {
    be_string_buffer names = {};
    for (size_t i = 0; i < dataset->split_name_count; i++)
        be_string_appendf(&names, "%s%s", i ? ", " : "", dataset->split_names[i]);
    be_error_set(error, requested ? BOXEVAL_ERROR_USAGE : BOXEVAL_ERROR_INPUT,
                 "%s: %s \"%.60s\"; pass --split with one of: %s", path,
                 match_count ? "several splits match" : "there is no split", requested ? requested : "val",
                 be_string_get(&names));
    if (names.failed)
        (void)be_fail_memory(error);
    be_string_free(&names);
    return false;
}

bool be_select_split(be_dataset *dataset, const char *requested, const char *path, boxeval_error *error) {
    be_split_choice choice = {};
    for (size_t i = 0; i < dataset->split_name_count; i++)
        be_compare_split_name(&choice, dataset->split_names[i], i, requested);
    const size_t match_count = choice.evidence >= BE_NAME_SYNONYM ? choice.match_count : 0;
    const bool is_unique = match_count == 1 || (!requested && dataset->split_name_count == 1);
    dataset->split = is_unique ? dataset->split_names[choice.index] : NULL;
    return is_unique || fail_split_selection(dataset, requested, match_count, path, error);
}

void be_add_missing_split(be_dataset *dataset, const char *name) {
    if (be_is_train_or_val(name))
        be_examples_add(&dataset->missing_splits, name);
}

const char *be_get_requested_split(const be_input *input, const be_options *options) {
    return input->ground_truth && input->ground_truth->split ? input->ground_truth->split : options->split;
}

bool be_add_record_split(be_dataset *dataset, const char *name, boxeval_error *error) {
    for (size_t i = 0; i < dataset->split_name_count; i++)
        if (be_casecmp(dataset->split_names[i], name) == 0)
            return true;
    return be_dataset_add_split_name(dataset, name, error);
}

bool be_select_record_split(be_dataset *dataset, const be_input *input, const char *field,
                            const be_options *options, const char **split, boxeval_error *error) {
    const bool is_ground_truth = dataset->instances.is_ground_truth;
    const char *requested = be_get_requested_split(input, options);
    const bool is_sliced = is_group_field(field, options);
    *split = NULL;
    if (dataset->split_name_count < (is_ground_truth ? 1 : 2) || (is_sliced && !requested))
        return true;
    if (!is_ground_truth && !requested)
        return be_fail(
            error,
            "%s: `%s` has several splits (%.60s, %.60s), and the ground truth does not name its own; keep "
            "only the predictions for its images, and remove `%s`",
            input->source->name, field, dataset->split_names[0], dataset->split_names[1], field);
    if (!be_select_split(dataset, requested, input->source->name, error))
        return is_ground_truth || error->status == BOXEVAL_ERROR_MEMORY
                   ? false
                   : be_fail(
                         error,
                         "%s: no single value of `%s` matches the ground truth's split \"%.60s\"; give the "
                         "predictions for that split",
                         input->source->name, field, requested);
    *split = dataset->split;
    return true;
}

bool be_parse_flag(const char *text, bool *flag, boxeval_error *error) {
    static const char *const words[] = {"", "false", "no", "unspecified", "true", "yes"};
    int64_t number;
    if (be_parse_integer(text, -1, 1, &number)) {
        *flag = number == 1;
        return true;
    }
    for (size_t i = 0; i < BE_COUNT(words); i++)
        if (be_casecmp(text, words[i]) == 0) {
            *flag = i >= BE_COUNT(words) - 2;
            return true;
        }
    return be_fail(error, "\"%.60s\" is not a flag; write 0 or 1", text);
}

be_box be_compute_bounding_corners(const double *points, size_t count) {
    be_box corners = {points[0], points[1], points[0], points[1]};
    for (size_t i = 2; i + 1 < count; i += 2)
        corners = (be_box){BE_MIN(corners.x, points[i]), BE_MIN(corners.y, points[i + 1]),
                           BE_MAX(corners.w, points[i]), BE_MAX(corners.h, points[i + 1])};
    return corners;
}
