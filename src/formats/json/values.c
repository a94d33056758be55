#include "formats/json/values.h"

#include <utf8proc.h>

#include "base/memory.h"

#define TEXT_CAPACITY ((size_t)BE_MAX_NAME_BYTES + 1)

static void append_bytes(be_json_text *text, const char *bytes, size_t length) {
    length = BE_MIN(length, TEXT_CAPACITY - text->length);
    if (length)
        memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
}

static int32_t parse_code_unit(const char *digits) {
    int32_t unit = 0;
    for (int i = 0; i < 4; i++)
        unit = unit * 16 + (be_is_digit(digits[i]) ? digits[i] - '0' : (digits[i] | 0x20) - 'a' + 10);
    return unit;
}

/* `cursor` follows the backslash. An unpaired surrogate becomes invalid UTF-8. */
static const char *append_escape(be_json_text *text, const char *cursor) {
    static const char escapes[] = "\\\"/bfnrt", replacements[] = "\\\"/\b\f\n\r\t";
    if (*cursor != 'u') {
        append_bytes(text, replacements + (strchr(escapes, *cursor) - escapes), 1);
        return cursor + 1;
    }
    int32_t code = parse_code_unit(cursor + 1);
    cursor += 5;
    if (code >> 10 == 0x36 && cursor[0] == '\\' && cursor[1] == 'u' &&
        parse_code_unit(cursor + 2) >> 10 == 0x37) {
        code = 0x10000 + ((code & 0x3ff) << 10 | (parse_code_unit(cursor + 2) & 0x3ff));
        cursor += 6;
    }
    utf8proc_uint8_t encoded[4];
    const utf8proc_ssize_t length = utf8proc_encode_char(code, encoded);
    append_bytes(text, (const char *)encoded, (size_t)length);
    return cursor;
}

static void append_string(be_json_text *text, const char *cursor, const char *end) {
    for (const char *escape; (escape = memchr(cursor, '\\', (size_t)(end - cursor)));) {
        append_bytes(text, cursor, (size_t)(escape - cursor));
        cursor = append_escape(text, escape + 1);
    }
    append_bytes(text, cursor, (size_t)(end - cursor));
}

static int64_t parse_exponent(const char *cursor, const char *end) {
    int64_t exponent = 0;
    for (const char *digit = cursor; digit < end; digit++)
        if (be_is_digit(*digit) && exponent < INT32_MAX)
            exponent = exponent * 10 + (*digit - '0');
    return end - cursor > 1 && cursor[1] == '-' ? -exponent : exponent;
}

/* Shifts the decimal point in the text, so that ids of any size stay exact. Returns false for a non-integer.
 */
static bool append_integer(be_json_text *text, const char *start, const char *end) {
    const char *digits = start + (*start == '-'), *point = digits;
    while (point < end && be_is_digit(*point))
        point++;
    const char *exponent = point;
    while (exponent < end && (*exponent | 0x20) != 'e')
        exponent++;
    if (point == end && *digits != '0') {
        append_bytes(text, start, (size_t)(end - start));
        return true;
    }
    int64_t integer_digits = point - digits + parse_exponent(exponent, end);
    for (const char *cursor = digits; cursor < exponent; cursor++) {
        if (*cursor == '.')
            continue;
        const bool is_integer_digit = integer_digits-- > 0;
        if (!is_integer_digit && *cursor != '0')
            return false;
        if (!text->length && *cursor != '0')
            append_bytes(text, start, (size_t)(digits - start));
        if (is_integer_digit && (text->length || *cursor != '0'))
            append_bytes(text, cursor, 1);
    }
    if (!text->length)
        append_bytes(text, "0", 1);
    else
        for (; integer_digits > 0 && text->length < TEXT_CAPACITY; integer_digits--)
            append_bytes(text, "0", 1);
    return true;
}

void be_json_to_text(be_json_value value, be_json_text *text) {
    text->length = 0;
    if (be_json_is_string(value)) {
        append_string(text, value.bytes + 1, value.bytes + value.length - 1);
    } else if (!be_json_is_number(value) || !append_integer(text, value.bytes, value.bytes + value.length)) {
        text->length = 0;
        append_bytes(text, value.bytes, value.length);
    }
    text->bytes[text->length] = '\0';
}

bool be_json_to_double(be_json_value value, double *number) {
    const size_t quote = be_json_is_string(value);
    return value.length && be_parse_double(value.bytes + quote, value.length - 2 * quote, number);
}

bool be_json_next_element(be_json_value array, be_json_value *element) {
    const char *cursor = element->length ? be_json_skip_space(element->bytes + element->length) : array.bytes;
    if (*cursor != ']')
        cursor = be_json_skip_space(cursor + 1);
    if (*cursor == ']')
        return false;
    be_json_syntax_error ignored_error;
    *element = (be_json_value){cursor, (size_t)(be_json_skip_baseline(cursor, 0, &ignored_error) - cursor)};
    return true;
}

be_json_value be_json_find_member(be_json_value object, const char *key) {
    be_json_value member = {"", 0};
    if (!object.length || object.bytes[0] != '{')
        return member;
    for (const char *cursor = be_json_skip_space(object.bytes + 1); *cursor != '}';) {
        be_json_syntax_error ignored_error;
        be_json_value quoted_key;
        const char *start = be_json_skip_key_baseline(cursor, &quoted_key, &ignored_error);
        const char *end = be_json_skip_baseline(start, 0, &ignored_error);
        if (be_json_equals((be_json_value){quoted_key.bytes + 1, quoted_key.length - 2}, key))
            member = (be_json_value){start, (size_t)(end - start)};
        cursor = be_json_skip_space(end);
        cursor = be_json_skip_space(cursor + (*cursor == ','));
    }
    return member;
}
