/* Path components. Both '/' and '\\' are separators, since datasets are copied between operating systems. */
#ifndef BE_BASE_PATH_H
#define BE_BASE_PATH_H

#include <stddef.h>

/* What follows the last separator. */
const char *be_get_basename(const char *path);
/* The last extension with its dot, or the end of the path if there is none. */
const char *be_get_extension(const char *path);
/* Whether the path ends in this extension (".txt"), ignoring case. */
bool be_path_has_extension(const char *path, const char *extension);
/* The same for a file that may be gzipped: "a.txt" and "a.txt.gz" both have the content extension ".txt". */
bool be_has_content_extension(const char *path, const char *extension);
/* The length of the path without its content extension and any ".gz". */
size_t be_get_stem_length(const char *path);
/* Whether the extension is an image format's. */
bool be_path_is_image(const char *path);
/* Whether `path` is `directory` or below it. Both are real paths. */
bool be_path_contains(const char *directory, const char *path);
/* The length of the leading directories, with their last '/', that two paths share within `max_length` bytes.
 */
size_t be_get_common_directory(const char *a, const char *b, size_t max_length);
bool be_path_is_directory(const char *path);
/* What goes between `directory` and a name in it: "/", or "" if it is empty or already ends in a separator.
 */
const char *be_get_child_separator(const char *directory);
/* "directory/name", or NULL if memory runs out. The caller frees it. */
char *be_path_join(const char *directory, const char *name);

#endif
