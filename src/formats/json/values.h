/* Decoding well-formed JSON values. */
#ifndef BE_FORMATS_JSON_VALUES_H
#define BE_FORMATS_JSON_VALUES_H

#include "base/limits.h"
#include "formats/json/syntax.h"

/* NUL-terminated text. Text over BE_MAX_NAME_BYTES is truncated, but stays over that limit. */
typedef struct be_json_text {
    size_t length;
    char bytes[BE_MAX_NAME_BYTES + 8];
} be_json_text;

BE_INLINE bool be_json_is_string(be_json_value value) {
    return value.length && value.bytes[0] == '"';
}

BE_INLINE bool be_json_is_number(be_json_value value) {
    return value.length && be_is_digit(value.bytes[value.length - 1]);
}

BE_INLINE bool be_json_equals(be_json_value value, const char *literal) {
    return value.length == strlen(literal) && memcmp(value.bytes, literal, value.length) == 0;
}

/* Produces a string's content, an integer as decimal digits in any notation (1.0, 1e0), or any other value
 * verbatim. */
void be_json_to_text(be_json_value value, be_json_text *text);

/* Whether the value is a finite number, bare or in quotes. */
bool be_json_to_double(be_json_value value, double *number);

/* Iterates over an array in padded text. Start with an empty `element`; returns false at the end. */
bool be_json_next_element(be_json_value array, be_json_value *element);

/* The value of a key that is written without escapes, in padded text. Empty if `object` is not an object or
 * lacks the key. */
be_json_value be_json_find_member(be_json_value object, const char *key);

/* For "%.*s" in a message. */
#define BE_JSON_FORMAT_ARGS(value) (int)((value).length < 60 ? (value).length : 60), (value).bytes

#endif
