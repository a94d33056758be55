/* Writing into a string buffer in place. */
#ifndef BE_BASE_STRING_RESERVE_H
#define BE_BASE_STRING_RESERVE_H

#include "base/memory.h"
#include "base/string_buffer.h"

/* The end of `text`, with capacity for `size` more bytes. NULL after a failed allocation. */
static inline char *be_string_reserve(be_string_buffer *text, size_t size) {
    if (!text->failed && BE_RESERVE(text->bytes, text->capacity, text->length + size + 1))
        return text->bytes + text->length;
    text->failed = true;
    return NULL;
}

/* Ends `text` at `end`, which is in the reserved space. */
static inline void be_string_commit(be_string_buffer *text, char *end) {
    *end = '\0';
    text->length = (size_t)(end - text->bytes);
}

static inline void be_string_append_char(be_string_buffer *text, char byte) {
    char *destination = be_string_reserve(text, 1);
    if (destination) {
        *destination = byte;
        be_string_commit(text, destination + 1);
    }
}

#endif
