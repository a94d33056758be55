#include "base/text.h"

#include <string.h>

#define DIGITS "0123456789"

char *be_split_field(char **remainder, char separator) {
    char *field = *remainder;
    *remainder = field ? strchr(field, separator) : NULL;
    if (*remainder)
        *(*remainder)++ = '\0';
    return field;
}

const char *be_find_substring(const char *bytes, size_t length, const char *pattern) {
    const size_t pattern_length = strlen(pattern);
    for (size_t offset = 0; offset + pattern_length <= length; offset++)
        if (memcmp(bytes + offset, pattern, pattern_length) == 0)
            return bytes + offset;
    return NULL;
}

int be_compare_versions(const char *a, const char *b) {
    size_t offset = 0, number_start = 0;
    for (; a[offset] == b[offset]; offset++) {
        if (!a[offset])
            return 0;
        if (a[offset] < '0' || a[offset] > '9')
            number_start = offset + 1;
    }
    const size_t a_length = strspn(a + number_start, DIGITS), b_length = strspn(b + number_start, DIGITS),
                 common_length = offset - number_start;
    const bool are_integers = a_length && b_length && a[number_start] != '0' && b[number_start] != '0';
    if (are_integers && a_length != b_length)
        return a_length < b_length ? -1 : 1;
    const bool has_only_zeros = common_length && strspn(a + number_start, "0") >= common_length;
    if (has_only_zeros && (a_length == common_length) != (b_length == common_length))
        return a_length == common_length ? 1 : -1;
    return (unsigned char)a[offset] - (unsigned char)b[offset];
}
