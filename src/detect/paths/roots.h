/* Matching one path of a dataset file or image list against a root directory. */
#ifndef BE_DETECT_PATHS_ROOTS_H
#define BE_DETECT_PATHS_ROOTS_H

#include "base/memory.h"

#define BE_MAX_ROOTS 48

/* Which prefixes a root drops from a path. */
typedef enum be_drop_mode {
    BE_DROP_NONE,
    BE_DROP_ABSOLUTE, /* the leading directories of another machine's absolute path */
    BE_DROP_RELATIVE, /* also Roboflow's "../", or the root's own directory names */
    BE_DROP_DARKNET,  /* also "data/", which CVAT writes for the root */
} be_drop_mode;

typedef struct be_root {
    const char *directory;
    const char *real_directory;
    be_drop_mode mode;
    bool is_for_lists_only;
} be_root;

/* Initialize with {}. */
typedef struct be_roots {
    be_root items[BE_MAX_ROOTS];
    size_t count;
    bool is_truncated; /* a root did not fit */
} be_roots;

/* Adds the directory, unless it does not exist or is already present with this mode. */
void be_add_root(be_roots *roots, be_arena *arena, const char *directory, be_drop_mode mode);
/* Adds a directory that contains a dataset: once for relative paths as written, and once with `mode`. */
void be_add_dataset_root(be_roots *roots, be_arena *arena, const char *directory, be_drop_mode mode);
bool be_is_same_directory(const be_root *a, const be_root *b);

/* Forward slashes, and no leading "./". The other functions take paths in this form. */
const char *be_normalize_path(be_arena *arena, const char *path);
/* On any system: also with a drive letter, or "~". */
bool be_is_absolute_path(const char *path);
/* The length of the prefix that the root drops from a relative path. */
size_t be_get_dropped_prefix_length(const be_root *root, const char *declared_path);

typedef struct be_path_match {
    const char *path;     /* NULL if there is no match */
    size_t prefix_length; /* the bytes that were dropped */
} be_path_match;

/* The path below the root without its first `prefix_length` bytes. */
const char *be_join_root(be_arena *arena, const be_root *root, const char *declared_path,
                         size_t prefix_length);
/* Finds a directory, list or image, or its path if only its labels exist. */
be_path_match be_match_root(be_arena *arena, const be_root *root, const char *declared_path);

/* The real path of the labels of a matched path, or else of the path. Equal for the same data. */
const char *be_get_data_identity(be_arena *arena, const char *path);

#endif
