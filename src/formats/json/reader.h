/* Streaming the top level of a JSON file, one window at a time. */
#ifndef BE_FORMATS_JSON_READER_H
#define BE_FORMATS_JSON_READER_H

#include "base/source.h"
#include "formats/json/record.h"

#define BE_JSON_CHUNK_BYTES ((size_t)256 << 10)

/* Set the first three fields and zero the rest; free `window` at the end. */
typedef struct be_json_reader {
    const be_source *source;
    const be_runtime *runtime;
    size_t chunk_bytes; /* bytes per load; no result depends on it */
    size_t offset;
    unsigned depth;
    be_window window;
    bool is_sequential; /* this reader parses the whole file, so it always loads `chunk_bytes` */
} be_json_reader;

/* Skips whitespace and sets `*next` to the next byte, or to 0 at the end of the file. */
[[nodiscard]] bool be_json_peek(be_json_reader *reader, char *next, boxeval_error *error);

/* Skips the next value. */
[[nodiscard]] bool be_json_skip_value(be_json_reader *reader, boxeval_error *error);

/* Skips the next value, and sets `*value` to its padded text, which is valid until the reader's next call. */
[[nodiscard]] bool be_json_read_value(be_json_reader *reader, be_json_value *value, boxeval_error *error);

/* Called at each value of an object, whose first byte is `first`. It must consume the value. */
typedef bool be_json_member_reader(void *context, const char *key, char first, boxeval_error *error);
/* Reads the object whose opening brace is next. */
[[nodiscard]] bool be_json_read_object(be_json_reader *reader, be_json_member_reader *read_member,
                                       void *context, boxeval_error *error);

/* The same for the array whose opening bracket is next. Each `key` is "". */
[[nodiscard]] bool be_json_read_array(be_json_reader *reader, be_json_member_reader *read_element,
                                      void *context, boxeval_error *error);

/* Scans the array of records whose opening bracket is next, on this thread. A `visit` that returns false has
 * set `error`. */
[[nodiscard]] bool be_json_scan_array(be_json_reader *reader, const be_json_schema *schema,
                                      bool (*visit)(void *context, const be_json_record *record),
                                      void *context, boxeval_error *error);

/* Call it after be_json_peek. */
static inline bool be_json_is_at_end(const be_json_reader *reader) {
    return reader->window.has_end && reader->offset == reader->window.offset + reader->window.length;
}

/* Fails unless only whitespace remains. */
[[nodiscard]] bool be_json_read_end(be_json_reader *reader, boxeval_error *error);

/* Sets a syntax error that names `expected`, and returns false. Call it after be_json_peek. */
[[nodiscard]] bool be_json_fail_expecting(const be_json_reader *reader, const char *expected,
                                          boxeval_error *error);

/* Formats the message for a syntax error in `window`, without its location. */
void be_json_format_syntax_error(const be_json_syntax_error *syntax_error, const be_window *window,
                                 boxeval_error *error);

static inline size_t be_window_get_offset(const be_window *window, const char *cursor) {
    return window->offset + (size_t)(cursor - window->bytes);
}

/* Whether `cursor` is at the end of `window` but not at the end of the file. */
static inline bool be_json_needs_more_input(const be_window *window, const char *cursor) {
    return cursor == window->bytes + window->length && !window->has_end;
}

#endif
