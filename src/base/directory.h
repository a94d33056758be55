/* The files in a directory, in an order that does not depend on the file system. */
#ifndef BE_BASE_DIRECTORY_H
#define BE_BASE_DIRECTORY_H

#include "base/memory.h"
#include "base/source.h"

/* Initialize with {}. Hidden files and __MACOSX directories are skipped. */
typedef struct be_listing {
    const char **paths; /* sorted; each starts with the directory's path */
    size_t count, capacity;
    size_t prefix_length; /* the length of that common prefix, with its '/' */
    bool has_directories; /* whether there are subdirectories */
    be_arena arena;
} be_listing;

/* Replaces the listing's content, with the files of subdirectories if `recursive`. Free it even after a
 * failure. */
[[nodiscard]] bool be_list_directory(be_listing *listing, const char *directory, bool recursive,
                                     boxeval_error *error);
/* Fills an empty listing with the directory's immediate subdirectories. Free it even after a failure. */
[[nodiscard]] bool be_list_subdirectories(be_listing *listing, const char *directory, boxeval_error *error);
void be_listing_free(be_listing *listing);

typedef bool be_path_predicate(const char *path);
/* Whether a file within `depth` levels of subdirectories satisfies the predicate. Also true without
 * read permission, so that the reader reports the error. Sets `*is_out_of_memory` if memory runs out. */
bool be_search_directory(const char *directory, be_path_predicate *predicate, size_t depth,
                         bool *is_out_of_memory);

/* A formatted path that the arena owns. "" if memory runs out, which sets `arena->failed`. */
const char *be_make_path(be_arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* A copy, or NULL if memory runs out. */
char *be_copy_path(be_arena *arena, const char *path);
/* A copy of a path that the user gave, with '/' as its separator, as for be_make_path. */
const char *be_copy_native_path(be_arena *arena, const char *path);
/* "directory/name", as for be_make_path. */
const char *be_make_child_path(be_arena *arena, const char *directory, const char *name);
/* The parent directory of `path`, as for be_make_path. */
const char *be_get_parent_path(be_arena *arena, const char *path);
/* The absolute path without symbolic links, or `path` itself if it does not exist. */
const char *be_get_real_path(be_arena *arena, const char *path);
bool be_path_is_file(const char *path);
/* For an option whose value is a list or a path: whether it names a file or a pipe, even one that cannot be
 * opened. */
bool be_value_names_file(const char *value);

/* Loads one of many small files of a directory, with fewer system calls than be_read_file. */
[[nodiscard]] bool be_load_small_file(be_window *window, const char *path, boxeval_error *error);
/* Loads what one read of up to `size` bytes returns, undecoded, with no call but open, read and close. The
 * content must show whether it is complete. False if that read fails, as for a pipe. */
[[nodiscard]] bool be_load_file_head(be_window *window, const char *path, size_t size);

#endif
