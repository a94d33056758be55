/* The JSON grammar over padded text (see base/bytes.h), with three additions: NaN, Infinity and -Infinity are
 * values, a fraction needs no 0 before its point, and strings are not checked for UTF-8.
 *
 * Each function returns the end of what it read, or NULL. Truncated but otherwise valid text always fails
 * exactly at its end, which tells the caller to load more. */
#ifndef BE_FORMATS_JSON_SYNTAX_H
#define BE_FORMATS_JSON_SYNTAX_H

#include "base/number.h"
#include "base/runtime.h"

/* A well-formed value as it is written, quotes included. Empty means absent. */
typedef struct be_json_value {
    const char *bytes;
    size_t length;
} be_json_value;

typedef struct be_json_syntax_error {
    const char *position;
    const char *expected; /* NULL if the nesting is too deep */
} be_json_syntax_error;

static inline const char *be_json_set_syntax_error(be_json_syntax_error *error, const char *cursor,
                                                   const char *expected) {
    *error = (be_json_syntax_error){cursor, expected};
    return NULL;
}

/* Skips the value that starts exactly at `cursor`, inside `depth` arrays and objects. */
typedef const char *be_json_skipper(const char *cursor, unsigned depth, be_json_syntax_error *error);
BE_DECLARE_KERNEL(be_json_skipper, be_json_skip);

/* Skips a key, its colon and the following whitespace. */
typedef const char *be_json_key_skipper(const char *cursor, be_json_value *key, be_json_syntax_error *error);
BE_DECLARE_KERNEL(be_json_key_skipper, be_json_skip_key);

BE_INLINE const char *be_json_skip_space(const char *cursor) {
    while (*cursor == ' ' || *cursor == '\n' || *cursor == '\r' || *cursor == '\t')
        cursor++;
    return cursor;
}

/* Whether `word`, the first 8 bytes of a number's digits, starts with a redundant 0. */
BE_INLINE bool be_json_has_leading_zero(uint64_t word) {
    return (uint16_t)(__builtin_bswap16((uint16_t)word) - ('0' << 8 | '0')) < 10;
}

/* be_scan_double, without the forms that JSON forbids: +1, 01 and 1. */
BE_INLINE const char *be_json_parse_number(const char *cursor, double *value) {
    const char *end = be_scan_short_double(cursor, value);
    if (BE_LIKELY(end))
        return be_json_has_leading_zero(be_load_word(cursor)) ? NULL : end;
    const char *digits = cursor + (*cursor == '-'),
               *point = digits + be_count_leading_digits(be_load_word(digits));
    while (BE_UNLIKELY(be_is_digit(*point)))
        point++;
    if (*cursor == '+' || be_json_has_leading_zero(be_load_word(digits)) ||
        (*point == '.' && !be_is_digit(point[1])))
        return NULL;
    return be_scan_general_double(cursor, value);
}

#endif
