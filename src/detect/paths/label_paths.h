/* YOLO's directory conventions. The arena owns every returned path. */
#ifndef BE_DETECT_PATHS_LABEL_PATHS_H
#define BE_DETECT_PATHS_LABEL_PATHS_H

#include "base/directory.h"

/* The directory of labels that corresponds to a directory of images, and the reverse; NULL if there is
 * none. */
const char *be_find_label_directory(be_arena *arena, const char *images);
const char *be_find_image_directory(be_arena *arena, const char *labels);
/* An image's label file, in the directory of labels or beside it; NULL if there is none. */
const char *be_find_label_file(be_arena *arena, const char *image);
/* The path with its last directory `from`, compared case-insensitively, replaced with `to`; NULL if it has
 * none. */
const char *be_replace_directory(be_arena *arena, const char *path, const char *from, const char *to);

/* Whether a split's entry is a file that lists images, and not an image or a directory. */
bool be_is_image_list(const char *path);

/* be_search_directory to the depth at which datasets store their files. */
bool be_contains_file(be_arena *arena, const char *directory, be_path_predicate *predicate);
/* The number of standard split names for which "directory/NAME" and then `extension` satisfies `exists`. */
size_t be_count_split_paths(be_arena *arena, const char *directory, const char *extension,
                            be_path_predicate *exists);

/* The number of levels, from a directory of labels upwards, that can contain its dataset file or class names:
 * the directory and its parent, and one more for `labels/val` and `valid/labels`. */
size_t be_count_dataset_levels(be_arena *arena, const char *directory);

#endif
