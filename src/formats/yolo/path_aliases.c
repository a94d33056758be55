#include "formats/yolo/path_aliases.h"

#include <string.h>

#include "base/directory.h"
#include "base/intern.h"
#include "base/os.h"
#include "base/output.h"
#include "base/path.h"
#include "base/unicode.h"
#include "detect/paths/label_paths.h"

typedef struct path_map {
    be_intern keys;
    const char **values; /* indexed like `keys` */
    size_t capacity;
} path_map;

/* Both map to a directory's first spelling, which is empty or ends in '/'. */
typedef struct directory_aliases {
    path_map by_spelling, by_identity;
    be_arena *arena;
} directory_aliases;

/* The value of `key`, which becomes `value` if the key is new. A failure sets arena->failed. */
static const char *insert_path(path_map *map, const char *key, size_t length, const char *value,
                               be_arena *arena) {
    const size_t previous_count = map->keys.count;
    const uint32_t index = BE_RESERVE(map->values, map->capacity, previous_count + 1)
                               ? be_intern_add(&map->keys, key, length)
                               : BE_NONE;
    if (index == BE_NONE) {
        arena->failed = true;
        return value;
    }
    if (index == previous_count)
        map->values[index] = value;
    return map->values[index];
}

static const char *find_path(const path_map *map, const char *key, size_t length) {
    const uint32_t index = be_intern_find(&map->keys, key, length);
    return map->values && index != BE_NONE ? map->values[index] : NULL;
}

static void free_path_map(path_map *map) {
    be_intern_free(&map->keys);
    free(map->values);
}

/* Links to one image directory that have different label directories are distinct. NULL if `directory` does
 * not exist. */
static const char *get_directory_identity(be_arena *scratch, const char *directory) {
    char real_path[BE_PATH_CAPACITY];
    directory = *directory ? directory : ".";
    if (!be_os_get_real_path(directory, real_path))
        return NULL;
    const char *labels = be_find_label_directory(scratch, directory);
    return be_make_path(scratch, "%s//%s", real_path, labels ? be_get_real_path(scratch, labels) : "");
}

/* The first spelling of the directory in the first `length` bytes of `path`, or NULL if it does not exist.
 * `parent` is the first spelling of the first `parent_length` bytes. */
static const char *add_directory(directory_aliases *aliases, const char *path, size_t length,
                                 const char *parent, size_t parent_length) {
    be_arena scratch = {};
    const char *identity =
        get_directory_identity(&scratch, be_make_path(&scratch, "%.*s", (int)length, path));
    const char *spelling = NULL;
    if (identity) {
        const char *name = path + parent_length;
        spelling = be_make_path(aliases->arena, "%s%.*s", parent, (int)(length - parent_length), name);
        const char *first =
            insert_path(&aliases->by_identity, identity, strlen(identity), spelling, aliases->arena);
        /* ".." stays, so that image names do not depend on the working directory. */
        spelling = insert_path(&aliases->by_spelling, path, length,
                               strncmp(name, "../", 3) == 0 ? spelling : first, aliases->arena);
    }
    aliases->arena->failed |= scratch.failed;
    be_arena_free(&scratch);
    return spelling;
}

/* Resolves the ancestors too, so that sibling directories get a common prefix. */
static const char *unify_directory(directory_aliases *aliases, const char *path, size_t directory_length) {
    const char *parent = "";
    size_t parent_length = 0;
    for (size_t length = be_os_get_root_length(path); length <= directory_length;
         length += strcspn(path + length, "/") + 1) {
        const char *spelling = find_path(&aliases->by_spelling, path, length);
        if (!spelling)
            spelling = add_directory(aliases, path, length, parent, parent_length);
        if (!spelling)
            break;
        parent = spelling;
        parent_length = length;
    }
    return be_make_path(aliases->arena, "%s%.*s", parent, (int)(directory_length - parent_length),
                        path + parent_length);
}

static void unify_directories(const char **paths, size_t count, be_arena *arena) {
    directory_aliases aliases = {.arena = arena};
    path_map image_directories = {};
    for (size_t i = 0; i < count && !arena->failed; i++) {
        const char *path = paths[i], *slash = strrchr(path, '/');
        const size_t length = slash ? (size_t)(slash + 1 - path) : 0;
        const char *directory = find_path(&image_directories, path, length);
        if (!directory)
            directory =
                insert_path(&image_directories, path, length, unify_directory(&aliases, path, length), arena);
        if (strlen(directory) != length || memcmp(directory, path, length) != 0)
            paths[i] = be_make_path(arena, "%s%s", directory, path + length);
    }
    free_path_map(&image_directories);
    free_path_map(&aliases.by_spelling);
    free_path_map(&aliases.by_identity);
}

/* A volume or a directory can be case-sensitive, so existing files are compared too. */
static bool is_case_alias(const char *a, const char *b) {
    return be_os_is_same_name(a, b) &&
           (be_is_same_file(a, b) || (!be_path_is_file(a) && !be_path_is_file(b)));
}

static void unify_case(const char **paths, size_t count, be_arena *arena) {
    path_map by_folded_path = {};
    for (size_t i = 0; i < count && !arena->failed; i++) {
        char *key = be_casefold(paths[i]);
        arena->failed |= !key;
        const char *first = key ? insert_path(&by_folded_path, key, strlen(key), paths[i], arena) : paths[i];
        if (first != paths[i] && is_case_alias(first, paths[i]))
            paths[i] = first;
        free(key);
    }
    free_path_map(&by_folded_path);
}

bool be_unify_image_paths(const char **paths, size_t count, be_arena *arena) {
    unify_directories(paths, count, arena);
    const bool ignores_case = be_os_is_same_name("a", "A");
    if (ignores_case)
        unify_case(paths, count, arena);
    return !arena->failed;
}
