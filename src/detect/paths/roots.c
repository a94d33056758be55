#include "detect/paths/roots.h"

#include <string.h>

#include "base/directory.h"
#include "base/limits.h"
#include "base/os.h"
#include "base/path.h"
#include "detect/paths/label_paths.h"
#include "detect/splits.h"
#include "detect/thresholds.h"

bool be_is_same_directory(const be_root *a, const be_root *b) {
    return strcmp(a->real_directory, b->real_directory) == 0;
}

void be_add_root(be_roots *roots, be_arena *arena, const char *directory, be_drop_mode mode) {
    if (!be_path_is_directory(directory))
        return;
    const be_root root = {directory, be_get_real_path(arena, directory), mode, false};
    for (size_t i = 0; i < roots->count; i++)
        if (roots->items[i].mode == mode && be_is_same_directory(&roots->items[i], &root))
            return;
    if (roots->count == BE_MAX_ROOTS)
        roots->is_truncated = true;
    else
        roots->items[roots->count++] = root;
}

void be_add_dataset_root(be_roots *roots, be_arena *arena, const char *directory, be_drop_mode mode) {
    be_add_root(roots, arena, directory, mode);
    be_add_root(roots, arena, directory, BE_DROP_ABSOLUTE);
}

const char *be_normalize_path(be_arena *arena, const char *path) {
    char *copy = be_copy_path(arena, path);
    if (!copy)
        return "";
    for (char *cursor = copy; (cursor = strchr(cursor, '\\'));)
        *cursor = '/';
    while (strncmp(copy, "./", 2) == 0 && copy[2])
        copy += 2 + strspn(copy + 2, "/");
    return copy;
}

bool be_is_absolute_path(const char *path) {
    return *path == '/' || strncmp(path, "~/", 2) == 0 || (*path && strncmp(path + 1, ":/", 2) == 0);
}

size_t be_get_dropped_prefix_length(const be_root *root, const char *declared_path) {
    if (root->mode < BE_DROP_RELATIVE)
        return 0;
    if (strncmp(declared_path, "../", 3) == 0)
        return strncmp(declared_path + 3, "..", 2) == 0 ? 0 : 3;
    /* The path starts from an ancestor of the root, and leads back into the root. */
    for (const char *slash = root->real_directory; (slash = strchr(slash, '/')); slash++) {
        const size_t length = strlen(slash + 1);
        if (length && strlen(declared_path) > length && declared_path[length] == '/' &&
            memcmp(declared_path, slash + 1, length) == 0)
            return length + 1;
    }
    return root->mode == BE_DROP_DARKNET && strncmp(declared_path, "data/", 5) == 0 ? 5 : 0;
}

const char *be_join_root(be_arena *arena, const be_root *root, const char *declared_path,
                         size_t prefix_length) {
    const char *rest = declared_path + prefix_length;
    return be_is_absolute_path(rest) ? be_make_path(arena, "%s", rest)
                                     : be_make_child_path(arena, root->directory, rest);
}

static const char *find_labels(be_arena *arena, const char *path) {
    return be_path_is_image(path) ? be_find_label_file(arena, path) : be_find_label_directory(arena, path);
}

const char *be_get_data_identity(be_arena *arena, const char *path) {
    const char *labels = find_labels(arena, path);
    return be_get_real_path(arena, labels ? labels : path);
}

static be_path_match match_prefix(be_arena *arena, const be_root *root, const char *declared_path,
                                  size_t prefix_length) {
    be_arena scratch = {};
    const char *path = be_join_root(&scratch, root, declared_path, prefix_length);
    const bool exists = be_os_get_file_type(path) != BE_FILE_UNKNOWN || find_labels(&scratch, path);
    const be_path_match match = {exists ? be_copy_path(arena, path) : NULL, prefix_length};
    arena->failed |= scratch.failed;
    be_arena_free(&scratch);
    return match;
}

/* A split's name in the last two components is kept: without it, "val/images" could be any split's images. */
static size_t get_max_prefix(const char *declared_path) {
    size_t end = be_path_is_image(declared_path) ? (size_t)(be_get_basename(declared_path) - declared_path)
                                                 : strlen(declared_path);
    for (size_t component = 0; component < BE_SPLIT_PATH_COMPONENTS; component++) {
        while (end && declared_path[end - 1] == '/')
            end--;
        size_t start = end;
        while (start && declared_path[start - 1] != '/')
            start--;
        if (be_find_split_word(declared_path + start, strcspn(declared_path + start, "./")))
            return start;
        end = start;
    }
    return strlen(declared_path);
}

/* The longest suffix that exists below the root. A prefix that exists locally is not from another machine,
 * unless it is a top-level directory such as /content or /data. */
static be_path_match match_foreign_path(be_arena *arena, const be_root *root, const char *declared_path) {
    const size_t max_prefix = get_max_prefix(declared_path);
    size_t length = 0;
    for (size_t depth = 0; depth < BE_MAX_DIRECTORY_DEPTH; depth++) {
        length += strcspn(declared_path + length, "/");
        length += strspn(declared_path + length, "/");
        if (!declared_path[length] || length > max_prefix)
            break;
        const char *prefix = be_make_path(arena, "%.*s", (int)length, declared_path);
        if (be_path_is_directory(prefix)) {
            if (strcmp(be_get_real_path(arena, prefix), root->real_directory) == 0)
                break;
            if (depth > BE_MAX_GENERIC_DIRECTORY_DEPTH)
                continue;
        }
        const be_path_match match = match_prefix(arena, root, declared_path, length);
        if (match.path)
            return match;
    }
    return (be_path_match){};
}

be_path_match be_match_root(be_arena *arena, const be_root *root, const char *declared_path) {
    if (!*declared_path)
        return (be_path_match){};
    if (!be_is_absolute_path(declared_path))
        return match_prefix(arena, root, declared_path, be_get_dropped_prefix_length(root, declared_path));
    const be_path_match match = match_prefix(arena, root, declared_path, 0);
    return match.path || root->mode == BE_DROP_NONE ? match : match_foreign_path(arena, root, declared_path);
}
