/* Pairing the images of a list with their label files. */
#include "base/error.h"
#include "base/limits.h"
#include "base/path.h"
#include "formats/yolo/label_pairs.h"

/* How the last line of its kind resolved. The next lines use the same mapping, so a list never mixes two
 * datasets. */
typedef struct path_mapping {
    const be_root *root; /* NULL until a line resolves */
    const char *prefix;  /* that was dropped */
} path_mapping;

typedef enum line_kind {
    LINE_ABSOLUTE,
    LINE_DOT_RELATIVE,
    LINE_RELATIVE,
    LINE_KIND_COUNT
} line_kind;

typedef struct list_reader {
    be_label_pairs *pairs;
    be_split_guard *guard;
    const char *path;
    /* The list's directory and the split's root, then the directories that training may have run in. */
    be_roots primary_roots, fallback_roots;
    path_mapping mappings[LINE_KIND_COUNT];
    bool has_mapping;
} list_reader;

be_label_pair be_pair_image(be_label_pairs *pairs, be_arena *scratch, const char *image) {
    const char *label = be_find_label_file(scratch, image);
    return (be_label_pair){be_copy_path(&pairs->arena, image),
                           label ? be_copy_path(&pairs->arena, label) : NULL, be_path_is_file(image)};
}

static void add_list_roots(list_reader *reader) {
    be_arena *arena = &reader->pairs->arena;
    const be_resolver *resolver = reader->guard->resolver;
    be_add_dataset_root(&reader->primary_roots, arena, be_get_parent_path(arena, reader->path),
                        BE_DROP_DARKNET);
    be_add_dataset_root(&reader->primary_roots, arena,
                        reader->guard->root->is_for_lists_only ? resolver->root_option
                                                               : reader->guard->root->directory,
                        BE_DROP_DARKNET);
    if (resolver->root_option) {
        be_add_dataset_root(&reader->fallback_roots, arena, resolver->root_option, BE_DROP_DARKNET);
        return;
    }
    be_add_dataset_root(&reader->fallback_roots, arena, resolver->directory, BE_DROP_DARKNET);
    be_add_root(&reader->fallback_roots, arena, be_get_parent_path(arena, resolver->directory),
                BE_DROP_ABSOLUTE);
    be_add_root(&reader->fallback_roots, arena, ".", BE_DROP_NONE);
}

/* Sets the mapping for the line's kind if it resolves from one of the roots. "./" means the list's
 * directory. */
static bool find_mapping(list_reader *reader, const be_roots *roots, const char *line, line_kind kind,
                         be_arena *scratch, be_path_match *match, boxeval_error *error) {
    const be_resolver *resolver = reader->guard->resolver;
    const be_root *match_root = NULL;
    for (const be_root *root = roots->items; root < roots->items + roots->count; root++) {
        const be_path_match next = be_match_root(scratch, root, line);
        if (!next.path)
            continue;
        if (match_root && ((kind == LINE_DOT_RELATIVE && !reader->guard->root->is_for_lists_only) ||
                           !be_find_label_file(scratch, next.path) ||
                           strcmp(be_get_data_identity(scratch, match->path),
                                  be_get_data_identity(scratch, next.path)) == 0))
            continue;
        if (match_root && be_find_label_file(scratch, match->path)) {
            if (!resolver->root_option)
                return be_fail(error,
                               "\"%s\" is ambiguous: %s or %s; write the path with a leading \"./\" from the "
                               "list's directory, or pass --root %s for the latter",
                               line, match->path, next.path, root->directory);
            if (be_is_same_directory(match_root, root))
                continue;
        }
        *match = next;
        match_root = root;
    }
    if (!match_root)
        return true;
    reader->mappings[kind] = (path_mapping){
        match_root, be_make_path(&reader->pairs->arena, "%.*s", (int)match->prefix_length, line)};
    reader->has_mapping = true;
    return be_check_split_guard(reader->guard, line, *match, error);
}

/* The mapped path of the image, or NULL if the line does not start with the mapping's prefix. */
static const char *apply_mapping(be_arena *arena, path_mapping mapping, const char *line) {
    return mapping.root && strncmp(line, mapping.prefix, strlen(mapping.prefix)) == 0
               ? be_join_root(arena, mapping.root, line, strlen(mapping.prefix))
               : NULL;
}

/* A line that does not resolve is kept unchanged. */
static bool add_line(list_reader *reader, const char *raw_line, boxeval_error *error) {
    be_label_pairs *pairs = reader->pairs;
    be_arena scratch = {};
    const char *line = be_normalize_path(&scratch, raw_line);
    const line_kind kind = be_is_absolute_path(line)         ? LINE_ABSOLUTE
                           : strlen(line) < strlen(raw_line) ? LINE_DOT_RELATIVE
                                                             : LINE_RELATIVE;
    const char *image = apply_mapping(&scratch, reader->mappings[kind], line);
    be_label_pair pair = image ? be_pair_image(pairs, &scratch, image) : (be_label_pair){};
    bool ok = true;
    /* Absolute paths of this machine have no prefix that distinguishes them from another machine's. */
    if (!image ||
        (kind == LINE_ABSOLUTE && !*reader->mappings[kind].prefix && !pair.label && !pair.image_exists)) {
        be_path_match match = {};
        ok = find_mapping(reader, &reader->primary_roots, line, kind, &scratch, &match, error) &&
             (match.path ||
              find_mapping(reader, &reader->fallback_roots, line, kind, &scratch, &match, error));
        pair = match.path ? be_pair_image(pairs, &scratch, match.path)
                          : (be_label_pair){be_copy_path(&pairs->arena, line), NULL, false};
    }
    pairs->arena.failed |= scratch.failed;
    be_arena_free(&scratch);
    return (ok || pairs->arena.failed) && be_add_pair(pairs, pair, error);
}

static void remap_unresolved_line(list_reader *reader, be_label_pair *pair) {
    for (line_kind kind = 0; kind < LINE_KIND_COUNT; kind++) {
        const char *image = (kind == LINE_ABSOLUTE) == be_is_absolute_path(pair->image)
                                ? apply_mapping(&reader->pairs->arena, reader->mappings[kind], pair->image)
                                : NULL;
        if (image) {
            pair->image = image;
            return;
        }
    }
}

/* Without any images on this machine, lines without labels are background images, unless they are the
 * majority. */
static void count_missing_images(be_label_pairs *pairs, size_t first) {
    bool has_image = false;
    size_t labeled_count = 0;
    for (size_t i = first; i < pairs->count; i++) {
        has_image |= pairs->items[i].image_exists;
        labeled_count += pairs->items[i].label != NULL;
    }
    if (!has_image && 2 * labeled_count >= pairs->count - first)
        return;
    for (const be_label_pair *pair = pairs->items + first; pair < pairs->items + pairs->count; pair++)
        if (!pair->label && !pair->image_exists)
            be_examples_add(&pairs->missing_images, be_get_basename(pair->image));
}

bool be_pair_list(be_label_pairs *pairs, const char *list, be_split_guard *guard, size_t max_lines,
                  boxeval_error *error) {
    list_reader reader = {.pairs = pairs, .guard = guard, .path = list};
    add_list_roots(&reader);
    be_window text = {};
    const size_t first = pairs->count;
    size_t unresolved_count = 0; /* of the lines before the first that resolves */
    const char *first_line = NULL;
    bool ok = be_load_text_file(&text, &(be_text_file){.path = list}, error);
    char *rest = text.bytes;
    for (size_t line_number = 1;
         ok && *rest && line_number <= max_lines && unresolved_count < BE_MAX_UNRESOLVED_LINES;
         line_number++) {
        const char *line = be_trim(be_split_line(&rest));
        if (!*line || *line == '#')
            continue;
        first_line = first_line ? first_line : line;
        if (!be_path_is_image(line) || strlen(line) > BE_MAX_NAME_BYTES) {
            be_examples_add(&pairs->skipped_lines, be_get_basename(line));
            continue;
        }
        ok = add_line(&reader, line, error) || be_fail_at(error, "%s:%zu", list, line_number);
        unresolved_count += !reader.has_mapping;
    }
    if (ok && pairs->count == first)
        ok = first_line ? be_fail(error, "%s: \"%.80s\" is not an image's path; list one image per line",
                                  list, first_line)
                        : be_fail(error, "%s: the list is empty; list one image per line", list);
    else if (ok && !reader.has_mapping)
        ok = be_fail(
            error,
            "%s: none of the %s%zu listed images, nor their label files, can be found; correct the paths, "
            "or pass the directory that they start from as --root. Tried \"%s\" from %s and %s",
            list, *rest ? "first " : "", unresolved_count, pairs->items[first].image,
            reader.primary_roots.items->directory,
            guard->resolver->root_option
                ? guard->resolver->root_option
                : "the dataset file's directory, its parent and the working directory");
    be_window_free(&text);
    for (size_t i = 0; ok && i < unresolved_count; i++)
        remap_unresolved_line(&reader, &pairs->items[first + i]);
    if (ok)
        count_missing_images(pairs, first);
    return pairs->arena.failed ? be_fail_memory(error) : ok;
}
