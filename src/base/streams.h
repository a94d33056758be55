/* A pipe can be read only once, but a file that an option names is read for the ground truth and for each
 * model. So the options cache the content of their pipes. */
#ifndef BE_BASE_STREAMS_H
#define BE_BASE_STREAMS_H

#include "base/memory.h"
#include "base/source.h"

/* A linked list; NULL is the empty list. */
typedef struct be_stream {
    const char *path, *bytes;
    size_t size;
    const struct be_stream *next;
} be_stream;

bool be_is_pipe(const char *path);

/* Reads `path` into the list, unless it is already cached. The arena owns the new entry. */
[[nodiscard]] bool be_cache_stream(const be_stream **list, be_arena *arena, const char *path,
                                   boxeval_error *error);
/* Appends the streams of `list` that are not in `*copy`. */
[[nodiscard]] bool be_copy_streams(const be_stream **copy, be_arena *arena, const be_stream *list,
                                   boxeval_error *error);

/* be_source_open, from the list if it has the path. */
[[nodiscard]] bool be_open_cached(be_source *source, const be_stream *list, const char *path,
                                  boxeval_error *error);

#endif
