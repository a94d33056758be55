/* The C23 function that MinGW-w64 lacks. Meson includes this before every source file. */
#ifndef BE_BASE_WINDOWS_ISO_C_H
#define BE_BASE_WINDOWS_ISO_C_H

#include <stdlib.h>
#include <string.h>

static inline char *be_strndup(const char *text, size_t max_length) {
    const size_t length = strnlen(text, max_length);
    char *copy = calloc(length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

#define strndup be_strndup

#endif
