/* Building text. All formatting here ignores the locale: use it in place of snprintf. */
#ifndef BE_BASE_STRING_BUFFER_H
#define BE_BASE_STRING_BUFFER_H

#include <boxeval/common.h>
#include <stdarg.h>

#include "base/format.h"

/* The shortest decimal text that parses to the same double. */
typedef struct be_decimal {
    char text[32];
} be_decimal;
be_decimal be_format_double(double value);

/* A dynamic, NUL-terminated string. Initialize with {}. After a failed allocation every call does nothing, so
 * only be_string_release needs a check. */
typedef struct be_string_buffer {
    char *bytes;
    size_t length, capacity;
    bool failed;
} be_string_buffer;

void be_string_append_bytes(be_string_buffer *text, const void *bytes, size_t length);
void be_string_append(be_string_buffer *text, const char *string);
/* As be_format_double. */
void be_string_append_double(be_string_buffer *text, double value);
/* Without trailing zeros. `decimals` is at most 15. */
void be_string_append_rounded(be_string_buffer *text, double value, int decimals);
void be_string_append_repeated(be_string_buffer *text, char byte, size_t count);
void be_string_appendf(be_string_buffer *text, const char *format, ...) BE_PRINTF(2, 3);
void be_string_vappendf(be_string_buffer *text, const char *format, va_list arguments) BE_PRINTF(2, 0);
/* The text so far; "" if there is none. */
const char *be_string_get(const be_string_buffer *text);
/* Transfers the string to the caller, who frees it, and empties `text`. NULL if any allocation failed. */
char *be_string_release(be_string_buffer *text, boxeval_error *error);
void be_string_free(be_string_buffer *text);

/* For "1 image" and "2 images". */
static inline const char *be_pluralize(size_t count) {
    return count == 1 ? "" : "s";
}

#endif
