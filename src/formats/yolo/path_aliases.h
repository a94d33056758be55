/* One spelling for the image paths of a split, which can mix absolute and relative paths, symbolic links to
 * directories and, where the file system ignores it, case. */
#ifndef BE_FORMATS_YOLO_PATH_ALIASES_H
#define BE_FORMATS_YOLO_PATH_ALIASES_H

#include "base/memory.h"

/* Rewrites `paths` with the first spelling of each directory and file. `arena` owns the new strings. Only
 * directories are resolved, so distinct symbolic links to one file stay distinct. False if memory runs out.
 */
[[nodiscard]] bool be_unify_image_paths(const char **paths, size_t count, be_arena *arena);

#endif
