/* Case-insensitive ASCII comparison. strcasecmp follows the embedding program's locale, and in a
 * Turkish one "ID" is not "id". */
#ifndef BE_BASE_ASCII_H
#define BE_BASE_ASCII_H

#include <stddef.h>
#include <stdint.h>

static inline int be_to_lower(char byte) {
    return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : (unsigned char)byte;
}

static inline int be_ncasecmp(const char *a, const char *b, size_t length) {
    for (size_t i = 0; i < length; i++)
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): a NUL in either string ends the loop
        if (be_to_lower(a[i]) != be_to_lower(b[i]) || !a[i])
            return be_to_lower(a[i]) - be_to_lower(b[i]);
    return 0;
}

static inline int be_casecmp(const char *a, const char *b) {
    return be_ncasecmp(a, b, SIZE_MAX);
}

#endif
