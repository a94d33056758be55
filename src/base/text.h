/* String functions that ISO C lacks. */
#ifndef BE_BASE_TEXT_H
#define BE_BASE_TEXT_H

#include <stddef.h>

/* Splits the next field from `*remainder` in place. NULL after the last, which may be empty. */
char *be_split_field(char **remainder, char separator);
/* The first occurrence of `pattern` in `length` bytes, or NULL. */
const char *be_find_substring(const char *bytes, size_t length, const char *pattern);
/* As strcmp, but compares numbers by value, and as fractions if they have leading zeros: the order of GNU
 * strverscmp, which is 000, 00, 01, 010, 09, 0, 1, 9, 10. */
int be_compare_versions(const char *a, const char *b);

#endif
