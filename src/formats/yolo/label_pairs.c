#include "formats/yolo/label_pairs.h"

#include "base/error.h"
#include "base/path.h"
#include "formats/reader.h"
#include "formats/text/files.h"
#include "formats/yolo/path_aliases.h"

bool be_add_pair(be_label_pairs *pairs, be_label_pair pair, boxeval_error *error) {
    if (pairs->arena.failed || !BE_RESERVE(pairs->items, pairs->capacity, pairs->count + 1))
        return be_fail_memory(error);
    pairs->items[pairs->count++] = pair;
    return true;
}

/* The length of the directory prefix that all images share. Names start below it, as YOLO's flattened dump
 * names do. */
static size_t get_common_prefix_length(const char *const *paths, size_t count) {
    size_t length = SIZE_MAX;
    for (size_t i = 0; i < count; i++)
        length = be_get_common_directory(paths[0], paths[i], length);
    return length;
}

/* `paths` are those of the pairs' images, in one spelling. `ground_truth` has no images yet. */
static bool add_named_images(be_dataset *ground_truth, const be_label_pairs *pairs, const char *const *paths,
                             be_text_file *files, size_t *file_count, boxeval_error *error) {
    const size_t prefix_length = get_common_prefix_length(paths, pairs->count);
    be_examples repeated = {};
    for (const be_label_pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
        const char *name = paths[pair - pairs->items] + prefix_length;
        const size_t previous_count = ground_truth->image_count;
        const uint32_t index = be_add_image(ground_truth, name, strlen(name), error);
        if (index == BE_NONE)
            return be_fail_at(error, "%s", pair->image);
        /* An alias of the image's directory may have no label directory, so any spelling supplies the label.
         */
        be_text_file *file = &files[index];
        if (index == previous_count || !file->path)
            *file = (be_text_file){pair->label, index, NULL};
        if (index < previous_count) {
            be_examples_add(&repeated, be_get_image_label(&ground_truth->images[index]));
            continue;
        }
        if (pair->image_exists &&
            !(ground_truth->images[index].path = be_copy_path(&ground_truth->arena, pair->image)))
            return be_fail_memory(error);
    }
    for (size_t i = 0; i < ground_truth->image_count; i++)
        if (files[i].path)
            files[(*file_count)++] = files[i];
    be_add_note(&ground_truth->notes, BE_CODE_REPEATED_IMAGES, repeated.count,
                "%zu image%s listed again (%s); each counts once", repeated.count,
                be_pluralize(repeated.count), repeated.text);
    return true;
}

static bool add_images(be_dataset *ground_truth, const be_label_pairs *pairs, be_text_file *files,
                       size_t *file_count, boxeval_error *error) {
    const char **paths = be_alloc(pairs->count, sizeof *paths);
    if (!paths)
        return be_fail_memory(error);
    for (size_t i = 0; i < pairs->count; i++)
        paths[i] = pairs->items[i].image;
    be_arena arena = {};
    const bool ok = (be_unify_image_paths(paths, pairs->count, &arena) || be_fail_memory(error)) &&
                    add_named_images(ground_truth, pairs, paths, files, file_count, error);
    be_arena_free(&arena);
    free(paths);
    return ok;
}

static void add_pairing_notes(be_dataset *ground_truth, const be_label_pairs *pairs) {
    const be_examples *orphans = &pairs->orphan_labels, *missing = &pairs->missing_images;
    be_add_note(&ground_truth->notes, BE_CODE_LABELS_WITHOUT_IMAGES, orphans->count,
                "%zu label file%s without an image (%s); %s", orphans->count, be_pluralize(orphans->count),
                orphans->text,
                pairs->keeps_orphan_labels ? "each counts as an image, of unknown size"
                                           : "excluded, as in YOLO's val");
    be_add_note(&ground_truth->notes, BE_CODE_MISSING_IMAGES, missing->count,
                "%zu listed image%s with neither a file nor labels (%s); counted as background",
                missing->count, be_pluralize(missing->count), missing->text);
    const be_examples *skipped = &pairs->skipped_lines;
    be_add_note(&ground_truth->notes, BE_CODE_SKIPPED_LIST_LINES, skipped->count,
                "%zu line%s of the image list without an image extension (%s); skipped", skipped->count,
                be_pluralize(skipped->count), skipped->text);
}

bool be_read_pairs(be_dataset *ground_truth, const be_label_pairs *pairs, be_row_format format,
                   const be_options *options, boxeval_error *error) {
    ground_truth->omits_backgrounds = pairs->omits_backgrounds;
    add_pairing_notes(ground_truth, pairs);
    be_text_file *files = be_alloc(pairs->count, sizeof *files);
    size_t count = 0;
    const bool ok = (files || be_fail_memory(error)) &&
                    (!pairs->count || add_images(ground_truth, pairs, files, &count, error)) &&
                    be_read_text_files(ground_truth, files, count, format, options, error);
    free(files);
    return ok;
}

void be_label_pairs_free(be_label_pairs *pairs) {
    free(pairs->items);
    be_arena_free(&pairs->arena);
    *pairs = (be_label_pairs){};
}
