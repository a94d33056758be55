/* --images and --classes, which restrict both inputs. */
#include "base/directory.h"
#include "base/path.h"
#include "base/source.h"
#include "base/text.h"
#include "join/class_finder.h"
#include "join/image_finder.h"

typedef struct selector {
    be_join_context *join;
    const char *option, *noun;
    uint32_t (*find)(void *finder, const char *entry);
    void *finder;
    uint32_t *map; /* for each image or class of the evaluation set; BE_NONE unless selected */
} selector;

static uint32_t find_class(void *finder, const char *entry) {
    return be_find_class(finder, entry);
}

static uint32_t find_image(void *finder, const char *entry) {
    return be_find_typed_image(finder, entry);
}

static bool select_entry(const selector *filter, const char *entry) {
    const uint32_t index = filter->find(filter->finder, entry);
    if (be_is_valid_index(index))
        filter->map[index] = 0;
    return be_is_valid_index(index) ||
           be_fail_usage(filter->join->error, "%s: the ground truth has %s %s with the name or id \"%s\"%s",
                         filter->option, index == BE_NONE ? "no" : "more than one", filter->noun, entry,
                         index == BE_NONE && be_path_has_extension(entry, ".txt")
                             ? ", and no such file exists"
                         : filter->find == find_class && filter->join->options->merge ? " after --merge"
                                                                                      : "");
}

static bool select_from_file(const selector *filter, const char *path) {
    be_source source;
    if (!be_open_cached(&source, filter->join->options->streams, path, filter->join->error))
        return false;
    be_window text = {};
    bool ok = be_window_load(&text, &source, 0, SIZE_MAX, filter->join->error);
    be_source_close(&source);
    size_t entry_count = 0;
    for (char *rest = text.bytes, *line; ok && (line = be_split_line(&rest));) {
        const char *entry = be_trim(line);
        entry_count += *entry != '\0';
        ok = !*entry || select_entry(filter, entry);
    }
    be_window_free(&text);
    return ok && (entry_count || be_fail_usage(filter->join->error, "%s: %s is empty; list one %s a line",
                                               filter->option, path, filter->noun));
}

static bool select_from_list(const selector *filter, const char *list) {
    char *rest = be_arena_copy_string(&filter->join->scratch, list, strlen(list));
    if (!rest)
        return be_fail_memory(filter->join->error);
    /* Entries on separate lines, as in a baseline, may contain commas and spaces. */
    const bool has_lines = strchr(list, '\n');
    for (char *entry; (entry = has_lines ? be_split_line(&rest) : be_split_field(&rest, ','));)
        if (!select_entry(filter, has_lines ? entry : be_trim(entry)))
            return false;
    return true;
}

/* A single entry takes precedence, since a class name may contain a comma or also name a file. */
static bool select_entries(const selector *filter, const char *value) {
    if (strchr(value, '\n'))
        return select_from_list(filter, value);
    const bool is_single_entry = !strchr(value, ',') || filter->find == find_class;
    if (is_single_entry && filter->find(filter->finder, value) != BE_NONE)
        return select_entry(filter, value);
    const bool is_file = be_value_names_file(value) && !be_path_is_image(value);
    return is_file ? select_from_file(filter, value) : select_from_list(filter, value);
}

static bool resolve_selection(selector *filter, const char *value, size_t count, be_selection *result) {
    filter->map = be_new_index_map(&filter->join->eval_set->arena, count);
    if (!filter->map)
        return be_fail_memory(filter->join->error);
    if (!select_entries(filter, value))
        return false;
    for (uint32_t i = 0, index = 0; i < count; i++)
        if (filter->map[i] != BE_NONE)
            filter->map[i] = index++;
    *result = (be_selection){filter->map, count};
    return true;
}

/* Copies the selected records to `output`, which may be `records`, and returns their count. */
static size_t copy_selected(be_selection selected, const void *records, size_t size, void *output) {
    size_t count = 0;
    for (size_t i = 0; i < selected.count; i++)
        if (selected.map[i] != BE_NONE)
            memmove((char *)output + count++ * size, (const char *)records + i * size, size);
    return count;
}

/* An entry can name a record that the predictions added, so the first model's selection applies only if
 * neither model added any to the ground truth's `gt_count`. */
static bool is_reusable(be_selection first, size_t count, size_t gt_count) {
    return first.count == gt_count && count == gt_count;
}

static bool resolve_images(be_join_context *join) {
    const be_eval_set *eval_set = join->eval_set;
    if (join->first &&
        is_reusable(join->first->object_source->images, eval_set->image_count, join->gt->image_count)) {
        join->image_selection = join->first->object_source->images;
        return true;
    }
    be_image_finder finder = {
        .images = eval_set->images, .count = eval_set->image_count, .directories_given = true};
    selector filter = {join, "--images", "image", find_image, &finder, NULL};
    const bool ok =
        resolve_selection(&filter, join->options->images, eval_set->image_count, &join->image_selection);
    be_image_finder_free(&finder);
    return finder.failed ? be_fail_memory(join->error) : ok;
}

static bool select_images(be_join_context *join) {
    be_eval_set *eval_set = join->eval_set;
    if (!resolve_images(join))
        return false;
    const be_image *images = eval_set->images;
    /* Only the pages that are written become resident. */
    if (images == join->gt->images)
        eval_set->images = be_arena_alloc(&eval_set->arena, eval_set->image_count, sizeof *images);
    if (!eval_set->images)
        return be_fail_memory(join->error);
    eval_set->image_count = copy_selected(join->image_selection, images, sizeof *images, eval_set->images);
    be_update_index_map(join->image_map, join->predictions->image_count, join->image_selection);
    return true;
}

static bool record_classes(be_join_context *join, be_class_finder *finder) {
    be_eval_set *eval_set = join->eval_set;
    eval_set->selected_classes = be_arena_alloc(&eval_set->arena, eval_set->class_count, sizeof(char *));
    for (uint32_t i = 0; !eval_set->arena.failed && i < eval_set->class_count; i++)
        if (join->class_selection.map[i] != BE_NONE)
            eval_set->selected_classes[eval_set->selected_class_count++] =
                be_format_class_entry(finder, eval_set, i, "");
    return !eval_set->arena.failed || be_fail_memory(join->error);
}

static bool resolve_classes(be_join_context *join) {
    be_eval_set *eval_set = join->eval_set;
    if (join->first && !join->options->merge &&
        is_reusable(join->first->object_source->classes, eval_set->class_count, join->gt->class_count)) {
        join->class_selection = join->first->object_source->classes;
        eval_set->selected_classes = join->first->selected_classes;
        eval_set->selected_class_count = join->first->selected_class_count;
        return true;
    }
    be_class_finder finder;
    selector filter = {join, "--classes", "class", find_class, &finder, NULL};
    const bool ok =
        be_class_finder_open(&finder, join) &&
        resolve_selection(&filter, join->options->classes, eval_set->class_count, &join->class_selection) &&
        record_classes(join, &finder);
    return be_class_finder_close(&finder, join->error) && ok;
}

static bool select_classes(be_join_context *join) {
    be_eval_set *eval_set = join->eval_set;
    const size_t list_length = join->class_list_length;
    const be_selection merged = join->class_selection;
    if (!resolve_classes(join) || (list_length && !be_unshare_images(join, 0)))
        return false;
    eval_set->class_count =
        copy_selected(join->class_selection, eval_set->classes, sizeof *eval_set->classes, eval_set->classes);
    be_update_index_map(join->class_map, join->predictions->class_count, join->class_selection);
    eval_set->class_lists = be_map_class_lists(&eval_set->arena, eval_set->images, eval_set->image_count,
                                               eval_set->class_lists, list_length, join->class_selection.map);
    if (merged.map) {
        uint32_t *map = be_new_index_map(&eval_set->arena, merged.count);
        for (size_t i = 0; map && i < merged.count; i++)
            map[i] = join->class_selection.map[merged.map[i]];
        join->class_selection = (be_selection){map, merged.count};
    }
    return !eval_set->arena.failed || be_fail_memory(join->error);
}

bool be_apply_filters(be_join_context *join) {
    return (!join->options->images || select_images(join)) &&
           (!join->options->classes || select_classes(join));
}
