/* Predictions whose image or class the ground truth lacks. */
#include <math.h>

#include "base/directory.h"
#include "base/path.h"
#include "detect/image_keys.h"
#include "detect/paths/label_paths.h"
#include "detect/splits.h"
#include "formats/formats.h"
#include "join/context.h"
#include "join/image_finder.h"
#include "join/order.h"

be_unknown_rows be_find_unknown_rows(be_join_context *join, bool by_class, const bool *is_unknown) {
    const be_dataset *dataset = join->predictions;
    const uint32_t *keys = by_class ? dataset->instances.class_index : dataset->instances.image;
    const size_t key_count = by_class ? dataset->class_count : dataset->image_count;
    const bool is_score_known =
        !dataset->score_may_be_first || dataset->score_column || join->options->score_column || by_class;
    const double min_score = is_score_known ? join->options->min_score : NAN;
    be_unknown_rows unknown_rows = {};
    if (!memchr(is_unknown, true, key_count))
        return unknown_rows;
    bool *is_seen = be_arena_alloc_zero(&join->scratch, key_count, sizeof *is_seen);
    for (size_t row = 0; row < dataset->instances.count; row++) {
        const uint32_t key = keys[row];
        if (!is_unknown[key] ||
            be_get_row_score(&dataset->instances, row, join->formats[BE_INPUT_PRED].score_first) < min_score)
            continue;
        if (!unknown_rows.row_count++)
            unknown_rows.first_row = row;
        if (!is_seen || is_seen[key])
            continue;
        is_seen[key] = true;
        be_examples_add(&unknown_rows.examples, by_class ? be_get_class_label(&dataset->classes[key])
                                                : join->is_joined_by_id
                                                    ? dataset->images[key].id
                                                    : be_get_image_label(&dataset->images[key]));
    }
    return unknown_rows;
}

static bool does_split_fit(const be_join_context *join, const char *path, const char *split) {
    const be_dataset *predictions = join->predictions;
    be_options options = *join->options;
    options.split = split;
    options.error_list = NULL;
    be_dataset other = {};
    boxeval_error unused;
    bool fits = be_read_ground_truth(&other, path, &options, &unused);
    be_image_finder finder = {.images = other.images, .count = other.image_count};
    size_t known_count = 0, missing_count = 0;
    for (size_t i = 0; fits && i < predictions->image_count; i++)
        if (be_has_predictions(join, i))
            ++*(be_find_image_file(&finder, &predictions->images[i]).image == BE_NONE ? &missing_count
                                                                                      : &known_count);
    fits = fits && (other.omits_backgrounds ? known_count > missing_count : !missing_count);
    be_image_finder_free(&finder);
    be_dataset_free(&other);
    return fits;
}

static bool is_training_split(const char *split) {
    return split && strncmp(split, "train", strlen("train")) == 0;
}

/* The other splits that have the predicted images. A pipe cannot be read again. */
static be_examples find_fitting_splits(const be_join_context *join, bool skip_training) {
    const be_dataset *gt = join->gt->dataset;
    be_examples splits = {};
    if (!be_path_is_directory(gt->path) && !be_path_is_file(gt->path))
        return splits;
    for (size_t i = 0; i < gt->split_name_count; i++)
        if (!(gt->split && strcmp(gt->split, gt->split_names[i]) == 0) &&
            !(skip_training && is_training_split(gt->split_names[i])) &&
            does_split_fit(join, gt->path, gt->split_names[i]))
            be_examples_add(&splits, gt->split_names[i]);
    return splits;
}

/* For a ground truth that was given as one split's directory or file, such as labels/val. */
static const char *find_sibling_split(be_join_context *join) {
    for (size_t from = 0; from < BE_SPLIT_COUNT; from++)
        for (size_t to = 0; to < BE_SPLIT_COUNT; to++) {
            const char *path = be_replace_directory(&join->scratch, join->gt->dataset->path,
                                                    be_split_names[from], be_split_names[to]);
            if (path && from != to && (be_path_is_directory(path) || be_path_is_file(path)) &&
                does_split_fit(join, path, NULL))
                return path;
        }
    return NULL;
}

static bool detect_superset(be_join_context *join, const be_unknown_rows *unknown_rows, bool *is_superset) {
    bool *is_predicted = be_arena_alloc_zero(&join->scratch, join->gt->image_count, sizeof *is_predicted);
    const be_overlap_sample *sample = be_sample_predictions(join, join->image_map);
    if (!is_predicted || !sample)
        return be_fail_memory(join->error);
    for (size_t i = 0; i < join->predictions->image_count; i++)
        if (be_is_valid_index(join->image_map[i]) && be_has_predictions(join, i))
            is_predicted[join->image_map[i]] = true;
    size_t predicted_count = 0, unpredicted_count = 0;
    for (size_t i = 0; i < join->gt->image_count; i++)
        if (join->gt->spans[i].count)
            ++*(is_predicted[i] ? &predicted_count : &unpredicted_count);
    *is_superset = be_is_image_superset(predicted_count, unpredicted_count, unknown_rows->examples.count) &&
                   be_may_overlap(sample, join->formats);
    return true;
}

/* Labeling tools write no file for an image without objects. A VOC split lists its images. */
static bool has_file_per_labeled_image(const be_dataset *gt) {
    return strcmp(gt->format, "voc") == 0
               ? !gt->split
               : strcmp(gt->format, "labelme") == 0 ||
                     (strcmp(gt->format, "createml") == 0 && gt->source_file_count > 1);
}

static bool reject_unknown(be_join_context *join, const be_unknown_rows *unknown_rows) {
    const be_image *example = join->eval_set->image_count ? join->eval_set->images : NULL;
    const be_dataset *gt = join->gt->dataset;
    bool is_superset;
    if (!detect_superset(join, unknown_rows, &is_superset))
        return false;
    /* Dropping predictions hides false positives on background images, or leaves only the training images. */
    const bool may_omit_backgrounds = gt->omits_backgrounds || has_file_per_labeled_image(gt);
    const bool is_training_default = is_training_split(gt->split) && !join->options->split;
    const bool suggests_dropping = is_superset && !may_omit_backgrounds && !is_training_default;
    const be_examples splits = find_fitting_splits(join, suggests_dropping);
    const char *sibling = splits.count ? NULL : find_sibling_split(join);
    char advice[640];
    if (splits.count == 1)
        be_format(advice, sizeof advice, "they fit the %s split: pass --split %s", splits.text, splits.text);
    else if (splits.count)
        be_format(advice, sizeof advice,
                  "their names fit several splits (%s): give --split the one that the model ran on",
                  splits.text);
    else if (sibling)
        be_format(advice, sizeof advice, "they fit another split: give %s as the ground truth", sibling);
    else if (is_training_default)
        be_format(advice, sizeof advice,
                  "only the %.80s split was read. Add a validation split that lists the images to evaluate",
                  gt->split);
    else
        be_format(advice, sizeof advice, "its own are like \"%.80s\". Check that both inputs %s%s%s",
                  !example                               ? ""
                  : join->is_joined_by_id && example->id ? example->id
                                                         : be_get_image_label(example),
                  is_superset ? "cover the same images" : "cover the same images and use the same image keys",
                  may_omit_backgrounds ? ". Give background images empty labels, and remove the predictions "
                                         "on images outside the test set"
                                       : "",
                  suggests_dropping ? ", or pass --ignore-unknown to drop these predictions" : "");
    (void)be_fail(join->error, "%zu prediction%s on %zu image%s that the ground truth does not list (%s); %s",
                  unknown_rows->row_count, unknown_rows->row_count == 1 ? " is" : "s are",
                  unknown_rows->examples.count, be_pluralize(unknown_rows->examples.count),
                  unknown_rows->examples.text, advice);
    if (be_record_or_fail_at(join, join->predictions, unknown_rows->first_row, BE_CODE_UNKNOWN_IMAGES))
        return true;
    if (!suggests_dropping || splits.count || sibling || !join->error)
        return false;
    join->deferred_error = *join->error;
    return true;
}

static bool may_be_backgrounds(const be_join_context *join, const be_unknown_rows *unknown_rows) {
    size_t known_count = 0;
    for (size_t i = 0; i < join->predictions->image_count; i++) {
        if (join->sequence_images && join->sequence_images[i] == BE_NONE && be_has_predictions(join, i))
            return false; /* a whole sequence is unknown */
        known_count += join->image_map[i] != BE_NONE && be_has_predictions(join, i);
    }
    return join->gt->dataset->omits_backgrounds &&
           be_are_background_images(known_count, unknown_rows->examples.count);
}

static bool add_backgrounds(be_join_context *join, const bool *is_unknown,
                            const be_unknown_rows *unknown_rows) {
    const be_dataset *predictions = join->predictions;
    be_eval_set *eval_set = join->eval_set;
    be_image *images = be_arena_alloc(&join->scratch, predictions->image_count, sizeof *images);
    size_t count = 0;
    for (size_t i = 0; images && i < predictions->image_count; i++)
        if (is_unknown[i]) {
            const be_image *image = &predictions->images[i];
            const bool has_size = be_has_image_size(image);
            images[count++] = (be_image){image->id, image->name, image->stem,
                                         .width = has_size ? image->width : join->options->image_width,
                                         .height = has_size ? image->height : join->options->image_height};
            if (join->sequence_images) {
                images[count - 1].sequence = join->gt->images[join->sequence_images[i]].sequence;
                images[count - 1].group = join->gt->images[join->sequence_images[i]].group;
            }
        }
    const uint32_t *ranks = images ? be_order_images(&join->scratch, images, count, BE_ORDER_ALL) : NULL;
    if (!ranks || !be_unshare_images(join, count))
        return be_fail_memory(join->error);
    for (size_t i = 0, index = 0; i < predictions->image_count; i++)
        if (is_unknown[i]) {
            join->image_map[i] = (uint32_t)eval_set->image_count + ranks[index];
            eval_set->images[join->image_map[i]] = images[index++];
        }
    eval_set->image_count += count;
    be_add_note(
        &eval_set->notes, BE_CODE_BACKGROUND_IMAGES, unknown_rows->examples.count,
        "%zu predicted image%s no labels (%s) and count%s as background, where every prediction is a false "
        "positive",
        unknown_rows->examples.count, unknown_rows->examples.count == 1 ? " has" : "s have",
        unknown_rows->examples.text, unknown_rows->examples.count == 1 ? "s" : "");
    return true;
}

bool be_handle_unknown_images(be_join_context *join, const bool *is_unknown) {
    const be_unknown_rows unknown_rows = be_find_unknown_rows(join, false, is_unknown);
    if (unknown_rows.row_count && !join->options->ignore_unknown)
        return may_be_backgrounds(join, &unknown_rows) ? add_backgrounds(join, is_unknown, &unknown_rows)
                                                       : reject_unknown(join, &unknown_rows);
    be_add_note(&join->eval_set->notes, BE_CODE_UNKNOWN_IMAGES, unknown_rows.row_count,
                "dropped %zu prediction%s on %zu image%s that the ground truth does not list (%s)",
                unknown_rows.row_count, be_pluralize(unknown_rows.row_count), unknown_rows.examples.count,
                be_pluralize(unknown_rows.examples.count), unknown_rows.examples.text);
    return true;
}
