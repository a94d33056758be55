#include "base/string_buffer.h"

#include <stdio.h>
#include <string.h>

#include "base/decimal.h"
#include "base/error.h"
#include "base/string_reserve.h"

be_decimal be_format_double(double value) {
    be_decimal decimal;
    static_assert(sizeof decimal.text >= BE_DECIMAL_CAPACITY);
    *be_write_double(decimal.text, value) = '\0';
    return decimal;
}

/* Grows the text by `length` bytes and returns the new, unfilled region. */
static char *extend_text(be_string_buffer *text, size_t length) {
    char *destination = be_string_reserve(text, length);
    if (destination)
        be_string_commit(text, destination + length);
    return destination;
}

void be_string_append_bytes(be_string_buffer *text, const void *bytes, size_t length) {
    char *destination = extend_text(text, length);
    if (destination && length)
        memcpy(destination, bytes, length);
}

void be_string_append(be_string_buffer *text, const char *string) {
    be_string_append_bytes(text, string, strlen(string));
}

void be_string_append_double(be_string_buffer *text, double value) {
    char *destination = be_string_reserve(text, BE_DECIMAL_CAPACITY);
    if (destination)
        be_string_commit(text, be_write_double(destination, value));
}

void be_string_append_rounded(be_string_buffer *text, double value, int decimals) {
    char *destination = be_string_reserve(text, BE_DECIMAL_CAPACITY);
    if (destination)
        be_string_commit(text, be_write_rounded(destination, value, decimals));
}

void be_string_append_repeated(be_string_buffer *text, char byte, size_t count) {
    char *destination = extend_text(text, count);
    if (destination)
        memset(destination, byte, count);
}

void be_string_vappendf(be_string_buffer *text, const char *format, va_list arguments) {
    char short_text[256];
    va_list arguments_copy;
    va_copy(arguments_copy, arguments);
    const size_t length = be_vformat(short_text, sizeof short_text, format, arguments);
    char *destination = extend_text(text, length);
    if (destination && length < sizeof short_text)
        memcpy(destination, short_text, length);
    else if (destination)
        be_vformat(destination, length + 1, format, arguments_copy);
    va_end(arguments_copy);
}

void be_string_appendf(be_string_buffer *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    be_string_vappendf(text, format, arguments);
    va_end(arguments);
}

const char *be_string_get(const be_string_buffer *text) {
    return text->bytes ? text->bytes : "";
}

char *be_string_release(be_string_buffer *text, boxeval_error *error) {
    if (!extend_text(text, 0)) {
        be_string_free(text);
        (void)be_fail_memory(error);
        return NULL;
    }
    char *bytes = text->bytes;
    *text = (be_string_buffer){};
    return bytes;
}

void be_string_free(be_string_buffer *text) {
    free(text->bytes);
    *text = (be_string_buffer){};
}

void boxeval_text_free(char *text) {
    free(text);
}
