/* Pairing a directory of images with its directory of labels. */
#include "base/error.h"
#include "base/path.h"
#include "base/unicode.h"
#include "formats/text/label_files.h"
#include "formats/yolo/label_pairs.h"

/* Label files by their path below the directory, without the extension: as written, and case-folded. */
typedef struct label_index {
    const be_listing *labels;
    be_intern stems, folded;
    uint32_t *file_by_stem, *file_by_folded_stem;
    bool *is_paired; /* for each file of the listing; true also for those that are not label files */
    bool failed;
    const char *duplicate; /* a label file whose stem an earlier one has */
    be_arena arena;
} label_index;

static void add_key(label_index *index, be_intern *keys, uint32_t *files, const char *path, size_t file) {
    const size_t previous_count = keys->count;
    const uint32_t key = path ? be_intern_add(keys, path, be_get_stem_length(path)) : BE_NONE;
    index->failed |= key == BE_NONE;
    if (key == previous_count)
        files[key] = (uint32_t)file;
}

static bool index_labels(label_index *index) {
    const be_listing *labels = index->labels;
    index->file_by_stem = be_arena_alloc(&index->arena, labels->count, sizeof(uint32_t));
    index->file_by_folded_stem = be_arena_alloc(&index->arena, labels->count, sizeof(uint32_t));
    index->is_paired = be_arena_alloc(&index->arena, labels->count, sizeof(bool));
    for (size_t i = 0; i < labels->count && !index->arena.failed; i++) {
        index->is_paired[i] = !be_is_label_file(labels->paths[i]);
        if (index->is_paired[i])
            continue;
        const size_t stem_count = index->stems.count;
        add_key(index, &index->stems, index->file_by_stem, labels->paths[i] + labels->prefix_length, i);
        if (index->stems.count == stem_count)
            index->duplicate = labels->paths[i];
    }
    return !index->failed && !index->arena.failed;
}

static void index_unpaired(label_index *index) {
    for (size_t i = 0; i < index->labels->count; i++)
        if (!index->is_paired[i]) {
            char *folded = be_casefold(index->labels->paths[i] + index->labels->prefix_length);
            add_key(index, &index->folded, index->file_by_folded_stem, folded, i);
            free(folded);
        }
}

static uint32_t find_key(const be_intern *keys, const uint32_t *files, const char *path) {
    const uint32_t key = path ? be_intern_find(keys, path, be_get_stem_length(path)) : BE_NONE;
    return key == BE_NONE ? BE_NONE : files[key];
}

/* `image` is a path below the directory, which may contain "images" and "labels" directories itself. */
static uint32_t find_label(label_index *index, const char *image, bool ignores_case) {
    const char *mirrored_path =
        strchr(image, '/') ? be_replace_directory(&index->arena, image, "images", "labels") : NULL;
    const char *const candidates[] = {mirrored_path, image};
    uint32_t file = BE_NONE;
    for (size_t i = !mirrored_path; i < BE_COUNT(candidates) && file == BE_NONE; i++) {
        char *folded = ignores_case ? be_casefold(candidates[i]) : NULL;
        index->failed |= ignores_case && !folded;
        file = ignores_case ? find_key(&index->folded, index->file_by_folded_stem, folded)
                            : find_key(&index->stems, index->file_by_stem, candidates[i]);
        free(folded);
    }
    return file;
}

/* Exact names are matched first. The rest may differ in case or Unicode normalization, as on Windows and
 * macOS. */
static void attach_labels(be_label_pairs *pairs, size_t first, size_t prefix_length, label_index *index,
                          bool ignores_case) {
    for (be_label_pair *pair = pairs->items + first; pair < pairs->items + pairs->count; pair++) {
        const uint32_t file =
            pair->label ? BE_NONE : find_label(index, pair->image + prefix_length, ignores_case);
        if (file != BE_NONE) {
            pair->label = be_copy_path(&pairs->arena, index->labels->paths[file]);
            index->is_paired[file] = true;
        }
    }
}

static bool add_orphan_labels(be_label_pairs *pairs, const char *image_directory, const label_index *index,
                              bool has_images, boxeval_error *error) {
    for (size_t i = 0; i < index->labels->count; i++) {
        if (index->is_paired[i])
            continue;
        const char *path = index->labels->paths[i], *relative_path = path + index->labels->prefix_length;
        if (has_images)
            be_examples_add(&pairs->orphan_labels, relative_path);
        if (has_images && !pairs->keeps_orphan_labels)
            continue;
        const char *stem =
            be_make_path(&pairs->arena, "%.*s", (int)be_get_stem_length(relative_path), relative_path);
        if (!be_add_pair(pairs,
                         (be_label_pair){be_make_child_path(&pairs->arena, image_directory, stem),
                                         be_copy_path(&pairs->arena, path), false},
                         error))
            return false;
    }
    return true;
}

bool be_pair_directories(be_label_pairs *pairs, const char *image_directory, const be_listing *images,
                         const be_listing *labels, boxeval_error *error) {
    const size_t first = pairs->count;
    for (size_t i = 0; i < images->count; i++)
        if (be_path_is_image(images->paths[i]) &&
            !be_add_pair(pairs, (be_label_pair){be_copy_path(&pairs->arena, images->paths[i]), NULL, true},
                         error))
            return false;
    const bool has_images = pairs->count > first;
    pairs->omits_backgrounds |= !has_images;
    label_index index = {.labels = labels};
    bool ok = index_labels(&index);
    if (ok && has_images) {
        attach_labels(pairs, first, images->prefix_length, &index, false);
        index_unpaired(&index);
        if (index.folded.count)
            attach_labels(pairs, first, images->prefix_length, &index, true);
    }
    ok = ((ok && !index.failed && !index.arena.failed && !pairs->arena.failed) || be_fail_memory(error)) &&
         (!index.duplicate ||
          be_fail(error, "%s: another label file has the same stem; remove one of them", index.duplicate)) &&
         add_orphan_labels(pairs, image_directory, &index, has_images, error);
    be_intern_free(&index.stems);
    be_intern_free(&index.folded);
    be_arena_free(&index.arena);
    return ok;
}
