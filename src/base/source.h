/* The bytes of one input: a file, a pipe or standard input ("-"), decompressed if gzip, without a byte-order
 * mark. A plain file is read in chunks and never fully loaded, nor is other input while it is streamed. */
#ifndef BE_BASE_SOURCE_H
#define BE_BASE_SOURCE_H

#include <boxeval/common.h>

typedef struct be_source {
    const char *name;  /* for messages; borrowed from the path */
    size_t size;       /* SIZE_MAX while there is a `spool` */
    size_t bom_length; /* of the byte-order mark, in bytes */
    int descriptor;    /* -1 if the content is in `memory` */
    char *memory;
    struct be_spool *spool; /* replaces both while gzip or a pipe is streamed */
    bool borrowed;          /* the memory is the caller's */
    bool is_utf8;           /* by byte-order mark or conversion, regardless of the declared encoding */
} be_source;

/* After a failure there is nothing to close. */
[[nodiscard]] bool be_source_open(be_source *source, const char *path, boxeval_error *error);
/* The same, but gzip and pipes are decoded on demand. A reader must then take the end from be_window.has_end,
 * or else first call be_source_stop_streaming, which loads the whole content. */
[[nodiscard]] bool be_source_open_streaming(be_source *source, const char *path, boxeval_error *error);
[[nodiscard]] bool be_source_stop_streaming(be_source *source, boxeval_error *error);
/* Promises that nothing before the offset `end` will be loaded or located again. */
void be_source_release(const be_source *source, size_t end);
/* Exact, unless the source is streamed. 0 for a streamed pipe. */
size_t be_source_estimate_size(const be_source *source);
/* Replaces a reader's `error` if its cause is corrupt gzip data, which only the checksum at the end reveals.
 */
void be_source_check_corruption(const be_source *source, boxeval_error *error);

/* be_source_open for bytes that outlive the source. */
[[nodiscard]] bool be_source_open_memory(be_source *source, const char *name, const char *bytes, size_t size,
                                         boxeval_error *error);
/* Opens a UTF-8 copy of a source whose text has this encoding. */
[[nodiscard]] bool be_source_convert(be_source *converted, const be_source *source, const char *encoding,
                                     boxeval_error *error);
void be_source_close(be_source *source);

/* A padded copy (see bytes.h) of part of a source. Initialize with {}; loading again reuses the memory. */
typedef struct be_window {
    char *bytes;
    size_t offset, length, capacity;
    bool has_end; /* of the source */
} be_window;

/* Loads up to `length` bytes from `offset`. Threads may load from one source at the same time. */
[[nodiscard]] bool be_window_load(be_window *window, const be_source *source, size_t offset, size_t length,
                                  boxeval_error *error);
void be_window_free(be_window *window);

/* Opens a path and loads all of it. */
[[nodiscard]] bool be_read_file(be_window *window, const char *path, boxeval_error *error);

/* Prepends "NAME:LINE:COLUMN: " to the error's message, and returns false. */
[[nodiscard]] bool be_source_fail_at(const be_source *source, size_t offset, boxeval_error *error);

/* Splits the next line from `*remainder` in place, without its terminator (LF, CRLF or CR). NULL after the
 * last. */
char *be_split_line(char **remainder);
/* Removes spaces and tabs from both ends in place. */
char *be_trim(char *text);

#endif
