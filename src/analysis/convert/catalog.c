#include "analysis/convert/catalog.h"

#include "base/ascii.h"
#include "base/directory.h"
#include "base/error.h"
#include "base/number.h"
#include "base/path.h"
#include "base/unicode.h"
#include "detect/splits.h"
#include "join/context.h"

static const char *format_number(be_arena *arena, double number) {
    return be_copy_path(arena, be_format_double(number).text);
}

static size_t measure_stem(const char *name) {
    return be_path_is_image(name) ? (size_t)(be_get_extension(name) - name) : strlen(name);
}

static const char *make_file_name(be_catalog *catalog, const be_image *image) {
    if (image->name)
        return image->name;
    const char *stem = image->stem ? image->stem : image->id;
    catalog->assumed_extension_count += !image->path;
    return be_make_path(&catalog->arena, "%s%s", stem, image->path ? be_get_extension(image->path) : ".jpg");
}

/* As Ultralytics derives it: 139 for 000000000139.jpg, and text for a stem that is not a number. */
static be_catalog_id make_stem_id(be_arena *arena, const char *file_name) {
    const char *stem = be_get_basename(file_name);
    size_t length = measure_stem(stem);
    const bool is_text = !length || length > 18 || strspn(stem, "0123456789") < length;
    for (; !is_text && length > 1 && *stem == '0'; length--)
        stem++;
    return (be_catalog_id){be_arena_copy_string(arena, stem, length), is_text};
}

/* Only the ground truth's own images decide, so that predictions on others change no id. */
static bool are_stem_ids_usable(be_catalog *catalog) {
    const size_t count = catalog->eval_set->object_source->image_count;
    be_intern ids = {};
    bool is_usable = true;
    for (size_t i = 0; is_usable && i < count; i++) {
        const be_catalog_id id = catalog->image_ids[i];
        const uint32_t index = be_intern_add(&ids, id.value, strlen(id.value));
        catalog->arena.failed |= index == BE_NONE;
        is_usable = index == i && !(id.is_text && catalog->has_ground_truth);
    }
    be_intern_free(&ids);
    return is_usable;
}

static void identify_images(be_catalog *catalog) {
    const be_eval_set *eval_set = catalog->eval_set;
    for (size_t i = 0; i < eval_set->image_count && !catalog->arena.failed; i++) {
        const be_image *image = &eval_set->images[i];
        catalog->file_names[i] = make_file_name(catalog, image);
        catalog->has_new_image_ids |= !image->id;
        catalog->image_ids[i] = image->id ? (be_catalog_id){image->id, image->id_is_text}
                                          : make_stem_id(&catalog->arena, catalog->file_names[i]);
    }
    if (catalog->arena.failed || !catalog->has_new_image_ids || are_stem_ids_usable(catalog))
        return;
    for (size_t i = 0; i < eval_set->image_count; i++)
        catalog->image_ids[i] = (be_catalog_id){.value = format_number(&catalog->arena, (double)i + 1)};
}

static void identify_classes(be_catalog *catalog) {
    const be_eval_set *eval_set = catalog->eval_set;
    const bool has_indices = eval_set->gt_dataset->class_id_kind == BE_CLASS_ID_INDEX;
    bool has_ids = !has_indices;
    for (size_t i = 0; i < eval_set->class_count; i++)
        has_ids &= eval_set->classes[i].id != NULL;
    catalog->has_new_class_ids = !has_ids;
    for (size_t i = 0; i < eval_set->class_count; i++) {
        const be_class *category = &eval_set->classes[i];
        int64_t index;
        const bool has_index =
            has_indices && category->id &&
            be_parse_integer(category->id, catalog->class_index_count, BE_MAX_CLASSES, &index);
        catalog->class_indices[i] = has_index ? (uint32_t)index : catalog->class_index_count;
        catalog->class_index_count = catalog->class_indices[i] + 1;
        if (has_ids)
            catalog->class_ids[i] = (be_catalog_id){category->id, category->id_is_text};
        else if (has_index || catalog->has_ground_truth)
            catalog->class_ids[i].value = format_number(&catalog->arena, catalog->class_index_count);
    }
}

bool be_make_catalog(be_catalog *catalog, const be_eval_set *eval_set, size_t gt_class_count,
                     bool has_ground_truth, boxeval_error *error) {
    const be_selection classes = eval_set->object_source->classes;
    *catalog = (be_catalog){.eval_set = eval_set,
                            .has_ground_truth = has_ground_truth,
                            .listed_class_count = classes.map ? classes.count : gt_class_count};
    be_arena *arena = &catalog->arena;
    catalog->image_ids = be_arena_alloc(arena, eval_set->image_count, sizeof *catalog->image_ids);
    catalog->file_names = be_arena_alloc(arena, eval_set->image_count, sizeof *catalog->file_names);
    catalog->class_ids = be_arena_alloc_zero(arena, eval_set->class_count, sizeof *catalog->class_ids);
    catalog->class_indices = be_arena_alloc(arena, eval_set->class_count, sizeof *catalog->class_indices);
    if (!arena->failed) {
        identify_images(catalog);
        identify_classes(catalog);
    }
    return !arena->failed || be_fail_memory(error);
}

/* Drops a drive, a root, "." and "..". Readers skip hidden files, so a leading dot becomes '_'. */
static const char *make_relative_stem(be_arena *arena, const char *file_name) {
    char *stem = be_arena_copy_string(arena, file_name, measure_stem(file_name));
    if (!stem)
        return NULL;
    const char *cursor = stem + (*stem && stem[1] == ':' && stem[2] && strchr("/\\", stem[2]) ? 2 : 0);
    char *end = stem;
    while (*cursor) {
        const size_t length = strcspn(cursor, "/\\");
        const bool is_last = !cursor[length];
        if (is_last || strspn(cursor, ".") < length) {
            memmove(end, cursor, length);
            if (*end == '.')
                *end = '_';
            end += length;
            *end = is_last ? '\0' : '/';
            end += !is_last;
        }
        cursor += length + !is_last;
    }
    *end = '\0';
    return end == stem || end[-1] == '/' ? be_make_path(arena, "%s_", stem) : stem;
}

/* Readers take such a directory for a split or for a dataset's structure, and skip its siblings. */
static bool has_layout_directory(const char *stem) {
    static const char *const names[] = {"labels/", "images/", "annotations/", "JPEGImages/", "labelTxt/"};
    for (const char *slash; (slash = strchr(stem, '/')); stem = slash + 1) {
        if (be_find_split_kind(stem, (size_t)(slash - stem)))
            return true;
        for (size_t i = 0; i < BE_COUNT(names); i++)
            if (be_ncasecmp(stem, names[i], strlen(names[i])) == 0)
                return true;
    }
    return false;
}

static bool check_distinct_stems(const be_catalog *catalog, boxeval_error *error) {
    const be_eval_set *eval_set = catalog->eval_set;
    be_intern stems = {};
    bool ok = true;
    for (size_t i = 0; ok && i < eval_set->image_count; i++) {
        /* Windows and macOS ignore the case of file names, and datasets are copied there. */
        char *key = be_casefold(catalog->stems[i]);
        const uint32_t index = key ? be_intern_add(&stems, key, strlen(key)) : BE_NONE;
        free(key);
        if (index == BE_NONE)
            ok = be_fail_memory(error);
        else if (index != i)
            ok = be_fail(error,
                         "%s: the images \"%s\" and \"%s\" would share the label file \"%s\"; rename one, or "
                         "convert to coco",
                         eval_set->gt_dataset->path, catalog->file_names[index], catalog->file_names[i],
                         catalog->stems[i]);
    }
    be_intern_free(&stems);
    return ok;
}

bool be_make_output_stems(be_catalog *catalog, boxeval_error *error) {
    const size_t count = catalog->eval_set->image_count;
    const char **stems = catalog->stems = be_arena_alloc(&catalog->arena, count, sizeof *stems);
    if (!stems)
        return be_fail_memory(error);
    size_t common_length = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        if (!(stems[i] = make_relative_stem(&catalog->arena, catalog->file_names[i])))
            return be_fail_memory(error);
        common_length = be_get_common_directory(stems[0], stems[i], BE_MIN(common_length, strlen(stems[i])));
    }
    if (catalog->arena.failed)
        return be_fail_memory(error);
    /* The images that --images excludes may need those directories to be told apart. */
    if (catalog->eval_set->object_source->images.map)
        common_length = 0;
    bool is_flattened = false;
    for (size_t i = 0; i < count; i++)
        is_flattened |= has_layout_directory(stems[i] += common_length);
    for (size_t i = 0; is_flattened && i < count; i++)
        for (char *slash = (char *)stems[i]; (slash = strchr(slash, '/'));)
            *slash = '_';
    return check_distinct_stems(catalog, error);
}
