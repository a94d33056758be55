/* Writing a file or a directory whole or not at all. */
#ifndef BE_BASE_OUTPUT_H
#define BE_BASE_OUTPUT_H

#include <boxeval/common.h>

/* Both set errno on failure. */
typedef bool be_file_filler(void *context, int descriptor);
[[nodiscard]] bool be_write_all(int descriptor, const char *bytes, size_t size);

/* boxeval_write_file for content that is too large to keep in memory, which `fill` writes. */
[[nodiscard]] bool be_stream_file(const char *path, be_file_filler *fill, void *context,
                                  boxeval_error *error);

typedef struct be_output_directory be_output_directory;
typedef bool be_directory_filler(void *context, const be_output_directory *directory, boxeval_error *error);

/* `path` must be absent or empty. `fill` adds the files, which appear in `path` only if it succeeds. */
[[nodiscard]] bool be_write_directory(const char *path, be_directory_filler *fill, void *context,
                                      boxeval_error *error);

/* Any thread may call these. `name` is a relative path, whose directories are created; it must be new. */
[[nodiscard]] bool be_add_output_file(const be_output_directory *directory, const char *name,
                                      const void *bytes, size_t size, boxeval_error *error);
/* A link to the existing file `target`. */
[[nodiscard]] bool be_add_output_link(const be_output_directory *directory, const char *name,
                                      const char *target, boxeval_error *error);

/* Whether both paths lead to one existing regular file. */
bool be_is_same_file(const char *a, const char *b);

#endif
