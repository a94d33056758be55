/* Validates and skips unused values. Polygons and masks are most of a COCO file, so strings and runs of
 * numbers are checked a vector at a time. */
#include "base/limits.h"
#include "base/simd.h"
#include "formats/json/syntax.h"

static const char *skip_escape(const char *cursor, be_json_syntax_error *error) {
    if (*cursor != 'u')
        return *cursor && strchr("\\\"/bfnrt", *cursor)
                   ? cursor + 1
                   : be_json_set_syntax_error(error, cursor, "an escape (write a backslash itself as \\\\)");
    for (const char *digit = cursor + 1; digit < cursor + 5; digit++)
        if (!be_is_digit(*digit) && (unsigned char)((*digit | 0x20) - 'a') > 5)
            return be_json_set_syntax_error(error, digit, "a hexadecimal digit");
    return cursor + 5;
}

BE_INLINE const char *skip_string(const char *cursor, be_json_syntax_error *error) {
    for (cursor++; cursor;) {
        const be_bytes bytes = be_load_bytes(cursor);
        const uint64_t backslashes = be_pack_byte_mask(bytes == '\\');
        /* An RLE has an escaped backslash every few vectors, which a branch could not predict. */
        const uint64_t pair_starts = backslashes & ~(backslashes << 1) & backslashes >> 1;
        const uint64_t special =
            be_pack_byte_mask((bytes == '"') | ((bytes & ~0x1f) == 0)) | (backslashes & ~(3 * pair_starts));
        if (!special) {
            cursor += BE_VECTOR_BYTES;
            continue;
        }
        cursor += __builtin_ctzll(special);
        if (*cursor == '"')
            return cursor + 1;
        if (*cursor != '\\')
            return be_json_set_syntax_error(error, cursor, "the closing quote");
        cursor = cursor[1] == '\\' ? cursor + 2 : skip_escape(cursor + 1, error);
    }
    return NULL;
}

BE_INLINE const char *skip_digits(const char *cursor, be_json_syntax_error *error) {
    if (!be_is_digit(*cursor))
        return be_json_set_syntax_error(error, cursor, "a digit");
    for (unsigned count = 8; count == 8; cursor += count)
        count = be_count_leading_digits(be_load_word(cursor));
    return cursor;
}

static const char *skip_literal(const char *cursor, const char *literal, be_json_syntax_error *error) {
    for (; *literal; cursor++, literal++)
        if (*cursor != *literal)
            return be_json_set_syntax_error(error, cursor, "a value");
    return cursor;
}

BE_INLINE const char *skip_number(const char *cursor, be_json_syntax_error *error) {
    cursor += *cursor == '-';
    if (*cursor == 'I')
        return skip_literal(cursor, "Infinity", error);
    if (be_json_has_leading_zero(be_load_word(cursor)))
        return be_json_set_syntax_error(error, cursor, "a number with no leading zero, or one in quotes,");
    if (*cursor != '.')
        cursor = skip_digits(cursor, error);
    if (cursor && *cursor == '.')
        cursor = skip_digits(cursor + 1, error);
    if (cursor && (*cursor | 0x20) == 'e')
        cursor = skip_digits(cursor + 1 + (cursor[1] == '-' || cursor[1] == '+'), error);
    return cursor;
}

BE_INLINE const char *skip_scalar(const char *cursor, be_json_syntax_error *error) {
    if (*cursor == '"')
        return skip_string(cursor, error);
    if (be_is_digit(*cursor) || *cursor == '-' || *cursor == '.' || *cursor == 'I')
        return skip_number(cursor, error);
    return skip_literal(cursor,
                        *cursor == 't'   ? "true"
                        : *cursor == 'f' ? "false"
                        : *cursor == 'N' ? "NaN"
                                         : "null",
                        error);
}

/* One bit for each of 64 bytes. */
typedef struct byte_classes {
    uint64_t digit, zero, point, minus, comma, space;
} byte_classes;

BE_INLINE byte_classes classify_bytes(const char *cursor) {
    byte_classes classes = {};
    for (unsigned i = 0; i < 64; i += BE_VECTOR_BYTES) {
        const be_bytes bytes = be_load_bytes(cursor + i);
        classes.digit |= be_pack_byte_mask(be_mark_digit_lanes(bytes)) << i;
        classes.zero |= be_pack_byte_mask(bytes == '0') << i;
        classes.point |= be_pack_byte_mask(bytes == '.') << i;
        classes.minus |= be_pack_byte_mask(bytes == '-') << i;
        classes.comma |= be_pack_byte_mask(bytes == ',') << i;
        classes.space |=
            be_pack_byte_mask((bytes == ' ') | (bytes == '\n') | (bytes == '\t') | (bytes == '\r')) << i;
    }
    return classes;
}

/* Returns the bytes that violate the form "space, plain decimal, comma" in a block that starts at an element.
 * Adding a bit to a run of ones carries it to the byte after the run. */
BE_INLINE uint64_t find_invalid_bytes(const byte_classes *classes) {
    const uint64_t after_space = (classes->comma << 1 | 1) + classes->space,
                   first = after_space & ~classes->space;
    const uint64_t first_digit = (first & ~classes->minus) | (first & classes->minus) << 1;
    const uint64_t after_integer = (first_digit + classes->digit) & ~classes->digit;
    return (after_space & classes->space) | (classes->minus & ~first) |
           ((first_digit | classes->point << 1) & ~classes->digit) |
           ((first_digit & classes->zero) << 1 & classes->digit) | (classes->point & ~after_integer);
}

/* From the start of an array's element, skips plain decimals. Stops at the start of another kind of
 * element, or after the last one, and then sets `finished`. */
BE_INLINE const char *skip_decimals(const char *cursor, bool *finished) {
    for (;;) {
        const byte_classes classes = classify_bytes(cursor);
        const uint64_t invalid = find_invalid_bytes(&classes);
        const uint64_t stops =
            invalid | ~(classes.digit | classes.point | classes.minus | classes.comma | classes.space);
        if (BE_LIKELY(!stops && classes.comma)) { /* so the next load waits only for the commas */
            cursor += 64 - __builtin_clzll(classes.comma);
            continue;
        }
        const uint64_t stop = stops & -stops, commas = classes.comma & (stop - 1);
        if ((stop & ~invalid) && cursor[__builtin_ctzll(stop)] == ']') {
            *finished = true;
            return cursor + __builtin_ctzll(stop);
        }
        return be_json_skip_space(cursor + 64 - __builtin_clzg(commas, 64));
    }
}

const char *BE_KERNEL(be_json_skip_key)(const char *cursor, be_json_value *key, be_json_syntax_error *error) {
    const char *end = *cursor == '"' ? skip_string(cursor, error)
                                     : be_json_set_syntax_error(error, cursor, "a key in double quotes");
    if (!end)
        return NULL;
    *key = (be_json_value){cursor, (size_t)(end - cursor)};
    cursor = be_json_skip_space(end);
    return *cursor == ':' ? be_json_skip_space(cursor + 1) : be_json_set_syntax_error(error, cursor, "':'");
}

BE_INLINE const char *skip_element(const char *cursor, unsigned depth, be_json_syntax_error *error) {
    bool finished = false;
    if (be_is_digit(*cursor))
        cursor = skip_decimals(cursor, &finished);
    return finished ? cursor : BE_KERNEL(be_json_skip)(cursor, depth, error);
}

BE_INLINE const char *skip_member(const char *cursor, unsigned depth, be_json_syntax_error *error) {
    be_json_value key;
    cursor = BE_KERNEL(be_json_skip_key)(cursor, &key, error);
    return cursor ? BE_KERNEL(be_json_skip)(cursor, depth, error) : NULL;
}

static const char *skip_container(const char *cursor, unsigned depth, be_json_syntax_error *error) {
    if (depth > BE_MAX_NESTING)
        return be_json_set_syntax_error(error, cursor, NULL);
    const char closing_bracket = *cursor == '[' ? ']' : '}';
    cursor = be_json_skip_space(cursor + 1);
    if (*cursor == closing_bracket)
        return cursor + 1;
    while ((cursor = closing_bracket == ']' ? skip_element(cursor, depth, error)
                                            : skip_member(cursor, depth, error))) {
        cursor = be_json_skip_space(cursor);
        if (*cursor == closing_bracket)
            return cursor + 1;
        if (*cursor != ',')
            return be_json_set_syntax_error(error, cursor,
                                            closing_bracket == ']' ? "',' or ']'" : "',' or '}'");
        cursor = be_json_skip_space(cursor + 1);
    }
    return NULL;
}

const char *BE_KERNEL(be_json_skip)(const char *cursor, unsigned depth, be_json_syntax_error *error) {
    return *cursor == '[' || *cursor == '{' ? skip_container(cursor, depth + 1, error)
                                            : skip_scalar(cursor, error);
}
