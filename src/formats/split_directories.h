/* Splits that only the names of directories declare. */
#ifndef BE_FORMATS_SPLIT_DIRECTORIES_H
#define BE_FORMATS_SPLIT_DIRECTORIES_H

#include "base/directory.h"
#include "model/dataset.h"

/* Whether the file can contain the boxes of many images, or is a VOC file. */
bool be_is_annotation_file(const char *path);

/* If the directory has splits, as `labels/val`, `images/val` or `val`, fills dataset->split_names and
 * dataset->split, and sets `*split_directory`. Otherwise sets it to NULL. */
[[nodiscard]] bool be_choose_split_directory(be_dataset *dataset, be_arena *arena, const char *directory,
                                             const char *requested, const char **split_directory,
                                             boxeval_error *error);

/* Sets `*path` to the subdirectory `annotations` if it has JSON files, and the directories of the splits have
 * only images. Otherwise sets it to NULL. */
[[nodiscard]] bool be_find_annotation_directory(be_arena *arena, const char *directory, const char **path,
                                                boxeval_error *error);

/* Fails if the files of a recursive listing that satisfy `is_read` are in the directories of different
 * splits. */
[[nodiscard]] bool be_check_single_split(const char *directory, const be_listing *files,
                                         be_path_predicate *is_read, boxeval_error *error);
/* The kind of split that a directory in this relative path names, or NULL. */
const char *be_find_split_in_path(const char *path);

#endif
