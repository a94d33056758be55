#include "detect/paths/label_paths.h"

#include <errno.h>
#include <string.h>

#include "base/ascii.h"
#include "base/directory.h"
#include "base/path.h"
#include "detect/splits.h"
#include "detect/thresholds.h"

const char *be_replace_directory(be_arena *arena, const char *path, const char *from, const char *to) {
    const size_t length = strlen(from);
    for (size_t offset = strlen(path); offset-- > 0;)
        if ((offset == 0 || path[offset - 1] == '/') && be_ncasecmp(path + offset, from, length) == 0 &&
            (path[offset + length] == '/' || !path[offset + length]))
            return be_make_path(arena, "%.*s%s%s", (int)offset, path, to, path + offset + length);
    return NULL;
}

static const char *const image_directories[] = {"images", "Images", "JPEGImages", NULL};
static const char *const label_directories[] = {"labels", "Labels", NULL};

/* A path in an inaccessible directory is assumed to exist if `sibling` does, so that reading it fails. */
static const char *find_mirror(be_arena *arena, const char *path, const char *sibling,
                               const char *const *from, const char *const *to, bool (*exists)(const char *)) {
    for (; *from; from++)
        for (const char *const *name = to; *name; name++) {
            const char *mirror = be_replace_directory(arena, path, *from, *name);
            errno = 0;
            if (mirror && (exists(mirror) || (errno == EACCES && exists(sibling))))
                return mirror;
        }
    return NULL;
}

/* The component to replace may be in the working directory's path, as for "." or "val". */
static const char *find_mirror_directory(be_arena *arena, const char *directory, const char *const *from,
                                         const char *const *to) {
    const char *mirror = find_mirror(arena, directory, directory, from, to, be_path_is_directory);
    if (mirror || !be_path_is_directory(directory))
        return mirror;
    const char *real_path = be_get_real_path(arena, directory);
    return find_mirror(arena, real_path, real_path, from, to, be_path_is_directory);
}

const char *be_find_label_directory(be_arena *arena, const char *images) {
    return find_mirror_directory(arena, images, image_directories, label_directories);
}

const char *be_find_image_directory(be_arena *arena, const char *labels) {
    return find_mirror_directory(arena, labels, label_directories, image_directories);
}

const char *be_find_label_file(be_arena *arena, const char *image) {
    static const char *const extensions[] = {".txt", ".TXT", ".txt.gz"};
    for (size_t i = 0; i < BE_COUNT(extensions); i++) {
        const char *adjacent =
            be_make_path(arena, "%.*s%s", (int)(be_get_extension(image) - image), image, extensions[i]);
        const char *mirror =
            find_mirror(arena, adjacent, image, image_directories, label_directories, be_path_is_file);
        if (mirror || be_path_is_file(adjacent))
            return mirror ? mirror : adjacent;
    }
    return NULL;
}

bool be_is_image_list(const char *path) {
    return !be_path_is_image(path) && be_path_is_file(path);
}

bool be_contains_file(be_arena *arena, const char *directory, be_path_predicate *predicate) {
    return be_search_directory(directory, predicate, BE_SEARCH_DEPTH, &arena->failed);
}

size_t be_count_split_paths(be_arena *arena, const char *directory, const char *extension,
                            be_path_predicate *exists) {
    size_t count = 0;
    for (size_t i = 0; i < BE_SPLIT_COUNT; i++)
        count += exists(
            be_make_child_path(arena, directory, be_make_path(arena, "%s%s", be_split_names[i], extension)));
    return count;
}

size_t be_count_dataset_levels(be_arena *arena, const char *directory) {
    const bool is_in_labels =
        be_replace_directory(arena, directory, "labels", "labels") ||
        be_replace_directory(arena, be_get_real_path(arena, directory), "labels", "labels");
    return BE_DATASET_FILE_LEVELS + is_in_labels;
}
