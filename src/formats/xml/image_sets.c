#include "formats/xml/image_sets.h"

#include "base/ascii.h"
#include "base/error.h"
#include "base/path.h"
#include "detect/paths/label_paths.h"
#include "detect/splits.h"

#define IMAGE_SETS "ImageSets"

typedef struct image_sets {
    be_voc_files *files;
    const char *annotation_directory, *root; /* `root` contains ImageSets */
    be_intern stems;                         /* of the XML files, then of the background images */
    size_t xml_stem_count;
    uint32_t *stem_indices; /* of each file */
    bool *is_listed;        /* for each stem: whether the last list that was read names it */
    be_listing lists;
    bool has_image_sets; /* otherwise `lists` has other files too */
    be_arena arena;
} image_sets;

/* The length of the path before its ImageSets directory, with the separator; 0 if it has none. */
static size_t find_image_sets(const char *path, size_t prefix) {
    const char *match = strstr(path + prefix - 1, "/" IMAGE_SETS "/");
    return match ? (size_t)(match - path) + 1 : 0;
}

/* Makes names start below the directory that the XML files share. */
static void use_common_directory(image_sets *sets) {
    be_voc_files *files = sets->files;
    files->prefix = SIZE_MAX;
    for (size_t i = 0; i < files->count; i++)
        files->prefix = be_get_common_directory(files->paths[0], files->paths[i], files->prefix);
    sets->annotation_directory = be_make_path(&sets->arena, "%.*s", (int)files->prefix, files->paths[0]);
}

/* The lists are beside the input directory or, if that is a dataset's root or above it, inside it. */
static bool locate_root(image_sets *sets, const be_input *input, boxeval_error *error) {
    const be_listing *listing = input->files;
    be_voc_files *files = sets->files;
    sets->annotation_directory = input->path;
    sets->root = be_get_parent_path(&sets->arena, input->path);
    size_t index = 0, length = 0;
    while (index < listing->count &&
           !(length = find_image_sets(listing->paths[index], listing->prefix_length)))
        index++;
    if (!length && (be_path_is_directory(be_make_child_path(&sets->arena, sets->root, IMAGE_SETS)) ||
                    be_count_split_paths(&sets->arena, input->path, ".txt", be_path_is_file) < 2))
        return true;
    sets->root = be_make_path(&sets->arena, "%.*s", (int)(length ? length : listing->prefix_length),
                              listing->paths[length ? index : 0]);
    const char *annotations_path = be_make_path(&sets->arena, "%sAnnotations/", sets->root);
    const bool has_annotations_directory = be_path_is_directory(annotations_path);
    sets->annotation_directory = has_annotations_directory ? annotations_path : sets->root;
    files->prefix = strlen(sets->annotation_directory);
    for (size_t i = 0; i < files->count; i++)
        if (strncmp(files->paths[i], sets->annotation_directory, files->prefix) != 0)
            return be_fail(error,
                           "%s: %s is outside the dataset at %s; give one dataset's annotation directory",
                           input->path, files->paths[i], sets->root);
    if (!has_annotations_directory)
        use_common_directory(sets);
    return true;
}

static uint32_t add_stem(image_sets *sets, const char *name) {
    return be_intern_add(&sets->stems, name, (size_t)(be_get_extension(name) - name));
}

static bool index_stems(image_sets *sets, boxeval_error *error) {
    const be_voc_files *files = sets->files;
    sets->stem_indices = be_arena_alloc(&sets->arena, files->count, sizeof *sets->stem_indices);
    bool ok = !sets->arena.failed;
    for (size_t i = 0; ok && i < files->count; i++)
        ok = (sets->stem_indices[i] = add_stem(sets, files->paths[i] + files->prefix)) != BE_NONE;
    sets->xml_stem_count = sets->stems.count;
    return ok || be_fail_memory(error);
}

/* JPEGImages is the image directory of Annotations alone. */
static bool find_backgrounds(image_sets *sets, boxeval_error *error) {
    be_voc_files *files = sets->files;
    const char *directory = be_make_child_path(&sets->arena, sets->root, "JPEGImages");
    if (!be_path_is_directory(directory) ||
        be_casecmp(be_get_basename(be_get_real_path(&sets->arena, sets->annotation_directory)),
                   "Annotations") != 0)
        return true;
    return be_list_directory(&files->images, directory, false, error) &&
           be_find_background_images(&files->backgrounds, &files->images, &sets->stems, error);
}

/* The stems that a list may name. */
static size_t count_stems(const image_sets *sets) {
    return sets->xml_stem_count + sets->files->backgrounds.count;
}

/* An entry is a stem or, in converted datasets, the path of an image or XML file. */
static uint32_t find_entry(const image_sets *sets, const char *entry) {
    const bool is_file = be_path_is_image(entry) || be_path_has_extension(entry, ".xml");
    const char *end = is_file ? be_get_extension(entry) : entry + strlen(entry);
    const char *const starts[] = {entry, be_get_basename(entry)};
    uint32_t index = be_intern_find(&sets->stems, entry, strlen(entry));
    for (size_t i = 0; index == BE_NONE && i < BE_COUNT(starts); i++)
        index = be_intern_find(&sets->stems, starts[i], (size_t)(end - starts[i]));
    return index;
}

/* Fills `is_listed`. An entry without an XML file or background image is an error only in the selected split.
 */
static bool read_list(image_sets *sets, const char *path, const be_options *options, bool *has_data,
                      boxeval_error *error) {
    memset(sets->is_listed, 0, count_stems(sets) * sizeof *sets->is_listed);
    be_window text = {};
    bool ok = be_read_file(&text, path, error);
    size_t line = 1;
    for (char *rest = text.bytes; ok && *rest; line++) {
        const char *entry = be_trim(be_split_line(&rest));
        const uint32_t index = find_entry(sets, entry);
        *has_data |= index < sets->xml_stem_count;
        if (index < count_stems(sets))
            sets->is_listed[index] = true;
        else if (*entry && options)
            ok = be_fail(error, "%s:%zu: \"%.80s\" has no XML file in %s; add the file or remove the line",
                         path, line, entry, sets->annotation_directory) ||
                 be_record_error(options->error_list, BE_CODE_MALFORMED_FILE, error);
    }
    be_window_free(&text);
    return ok;
}

/* NULL for a file that is not a list. */
static const char *get_split_name(image_sets *sets, const char *path) {
    const char *name = path + sets->lists.prefix_length;
    const size_t length = (size_t)(be_get_extension(name) - name);
    return be_path_has_extension(name, ".txt") &&
                   (sets->has_image_sets || be_find_split_word(name, length)) && be_path_is_file(path)
               ? be_make_path(&sets->arena, "%.*s", (int)length, name)
               : NULL;
}

/* A list is a split if it names an XML file. That excludes the per-class lists, whose rows are `stem flag`.
 */
static bool collect_splits(image_sets *sets, be_dataset *dataset, const char *requested,
                           boxeval_error *error) {
    const char *empty_list = NULL;
    bool has_match = false;
    for (size_t i = 0; i < sets->lists.count; i++) {
        const char *path = sets->lists.paths[i], *name = get_split_name(sets, path);
        bool has_data = false;
        if (!name)
            continue;
        if (!be_dataset_add_input_file(dataset, path, error) ||
            !read_list(sets, path, NULL, &has_data, error) ||
            (has_data && !be_dataset_add_split_name(dataset, name, error)))
            return false;
        if (!has_data && sets->has_image_sets)
            be_add_missing_split(dataset, name);
        if (be_is_requested_split(name, requested)) {
            has_match |= has_data;
            empty_list = has_data ? empty_list : path;
        }
    }
    /* Outside ImageSets, a list may be that of another directory, and only two lists divide this one. */
    if (!sets->has_image_sets && dataset->split_name_count < 2) {
        dataset->split_name_count = 0;
        return true;
    }
    if (!empty_list || has_match || !(dataset->split_name_count || requested))
        return true;
    return be_fail(error,
                   "%s: the list names no XML file in %s; fix it, or pass --split with another image set",
                   empty_list, sets->annotation_directory);
}

static bool filter_by_split(image_sets *sets, be_dataset *dataset, const be_options *options,
                            boxeval_error *error) {
    bool has_data = false;
    for (size_t i = 0; !has_data && i < sets->lists.count; i++) {
        const char *path = sets->lists.paths[i], *name = get_split_name(sets, path);
        if (name && strcmp(name, dataset->split) == 0 && !read_list(sets, path, options, &has_data, error))
            return false;
    }
    be_voc_files *files = sets->files;
    size_t count = 0;
    for (size_t i = 0; i < files->count; i++)
        if (sets->is_listed[sets->stem_indices[i]])
            files->paths[count++] = files->paths[i];
    files->count = count;
    count = 0;
    for (size_t i = 0; i < files->backgrounds.count; i++)
        if (sets->is_listed[sets->xml_stem_count + i])
            files->backgrounds.paths[count++] = files->backgrounds.paths[i];
    files->backgrounds.count = count;
    dataset->resolved_path =
        be_arena_copy_string(&dataset->arena, sets->annotation_directory, strlen(sets->annotation_directory));
    return dataset->resolved_path || be_fail_memory(error);
}

/* Lists such as train.txt do not apply to a directory that has a split's name itself. */
static bool may_have_split_lists(image_sets *sets) {
    const char *name = be_get_basename(be_get_real_path(&sets->arena, sets->annotation_directory));
    return be_count_split_paths(&sets->arena, sets->root, ".txt", be_path_is_file) > 1 &&
           !be_find_split_kind(name, strlen(name));
}

static bool select_split(image_sets *sets, be_dataset *dataset, const be_options *options,
                         boxeval_error *error) {
    const char *directory = be_make_child_path(&sets->arena, sets->root, IMAGE_SETS "/Main");
    if (!be_path_is_directory(directory))
        directory = be_make_child_path(&sets->arena, sets->root, IMAGE_SETS);
    sets->has_image_sets = be_path_is_directory(directory);
    if (!sets->has_image_sets && may_have_split_lists(sets))
        directory = sets->root;
    if (!(sets->is_listed = be_arena_alloc(&sets->arena, count_stems(sets), sizeof *sets->is_listed)))
        return be_fail_memory(error);
    if (be_path_is_directory(directory) && !(be_list_directory(&sets->lists, directory, false, error) &&
                                             collect_splits(sets, dataset, options->split, error)))
        return false;
    if (dataset->split_name_count)
        return be_select_split(dataset, options->split, directory, error) &&
               filter_by_split(sets, dataset, options, error);
    return !options->split ||
           be_fail_usage(
               error, "--split %.60s: no list in %s names an XML file in %s; omit --split to read them all",
               options->split, directory, sets->annotation_directory);
}

bool be_select_voc_files(be_voc_files *files, be_dataset *dataset, const be_input *input,
                         const be_options *options, boxeval_error *error) {
    const be_listing *listing = input->files;
    *files = (be_voc_files){.paths = be_alloc(listing->count, sizeof *files->paths),
                            .prefix = listing->prefix_length};
    if (!files->paths)
        return be_fail_memory(error);
    for (size_t i = 0; i < listing->count; i++)
        if (be_path_has_extension(listing->paths[i], ".xml"))
            files->paths[files->count++] = listing->paths[i];
        else if (be_path_has_extension(listing->paths[i], ".gz") &&
                 be_has_content_extension(listing->paths[i], ".xml"))
            return be_fail(error,
                           "%s: a directory of VOC files cannot have gzipped ones; decompress or remove it",
                           listing->paths[i]);
    if (!dataset->instances.is_ground_truth)
        return true;
    image_sets sets = {.files = files};
    bool ok = locate_root(&sets, input, error) && index_stems(&sets, error) &&
              find_backgrounds(&sets, error) && select_split(&sets, dataset, options, error);
    if (sets.arena.failed)
        ok = be_fail_memory(error);
    be_intern_free(&sets.stems);
    be_listing_free(&sets.lists);
    be_arena_free(&sets.arena);
    return ok;
}

void be_free_voc_files(be_voc_files *files) {
    free(files->paths);
    free(files->backgrounds.paths);
    be_listing_free(&files->images);
}
