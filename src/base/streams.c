#include "base/streams.h"

#include <string.h>

#include "base/error.h"
#include "base/os.h"

bool be_is_pipe(const char *path) {
    return be_os_get_file_type(path) == BE_FILE_PIPE;
}

static const be_stream *find_stream(const be_stream *list, const char *path) {
    while (list && strcmp(list->path, path) != 0)
        list = list->next;
    return list;
}

static bool add_stream(const be_stream **list, be_arena *arena, const char *path, const char *bytes,
                       size_t size, boxeval_error *error) {
    be_stream *stream = be_arena_alloc(arena, 1, sizeof *stream);
    path = be_arena_copy_string(arena, path, strlen(path));
    bytes = be_arena_copy_string(arena, bytes, size);
    if (!stream || !path || !bytes)
        return be_fail_memory(error);
    *stream = (be_stream){path, bytes, size, *list};
    *list = stream;
    return true;
}

bool be_cache_stream(const be_stream **list, be_arena *arena, const char *path, boxeval_error *error) {
    be_window content = {};
    const bool ok =
        find_stream(*list, path) || (be_read_file(&content, path, error) &&
                                     add_stream(list, arena, path, content.bytes, content.length, error));
    be_window_free(&content);
    return ok;
}

bool be_copy_streams(const be_stream **copy, be_arena *arena, const be_stream *list, boxeval_error *error) {
    for (; list; list = list->next)
        if (!find_stream(*copy, list->path) &&
            !add_stream(copy, arena, list->path, list->bytes, list->size, error))
            return false;
    return true;
}

bool be_open_cached(be_source *source, const be_stream *list, const char *path, boxeval_error *error) {
    const be_stream *cached = find_stream(list, path);
    return cached ? be_source_open_memory(source, path, cached->bytes, cached->size, error)
                  : be_source_open(source, path, error);
}
