#include "base/unicode.h"

#include <boxeval/common.h>
#include <string.h>
#include <utf8proc.h>

/* Returns the length in bytes of the first character; an invalid byte has length 1 and code point -1. */
static size_t decode_character(const char *bytes, size_t length, utf8proc_int32_t *code_point) {
    const utf8proc_ssize_t size =
        utf8proc_iterate((const utf8proc_uint8_t *)bytes, (utf8proc_ssize_t)length, code_point);
    return size > 0 ? (size_t)size : 1;
}

bool be_is_utf8(const char *bytes, size_t length) {
    utf8proc_int32_t code_point = 0;
    for (size_t offset = 0; offset < length && code_point >= 0;)
        offset += (unsigned char)bytes[offset] < 0x80
                      ? 1
                      : decode_character(bytes + offset, length - offset, &code_point);
    return code_point >= 0;
}

size_t be_measure_display_width(const char *text) {
    size_t width = 0;
    for (size_t offset = 0, length = strlen(text); offset < length;) {
        utf8proc_int32_t code_point;
        offset += decode_character(text + offset, length - offset, &code_point);
        width += code_point < 0x80 ? 1 : (size_t)utf8proc_charwidth(code_point);
    }
    return width;
}

static bool is_printable(utf8proc_int32_t code_point) {
    const bool is_control = code_point < 0x20 || (code_point >= 0x7f && code_point < 0xa0);
    const bool is_layout_control =
        (code_point >= 0x2028 && code_point <= 0x202e) || (code_point >= 0x2066 && code_point <= 0x2069);
    return !is_control && !is_layout_control && code_point != 0xfffe && code_point != 0xffff;
}

void be_make_printable(char *text) {
    char *output = text;
    for (size_t offset = 0, length = strlen(text); offset < length;) {
        utf8proc_int32_t code_point;
        const size_t size = decode_character(text + offset, length - offset, &code_point);
        if (is_printable(code_point))
            output = (char *)memmove(output, text + offset, size) + size;
        else
            *output++ = '?';
        offset += size;
    }
    *output = '\0';
}

void boxeval_make_printable(char *text) {
    be_make_printable(text);
}

char *be_casefold(const char *text) {
    size_t length = 0;
    bool is_ascii = true;
    for (; text[length]; length++)
        is_ascii &= (unsigned char)text[length] < 0x80;
    if (!is_ascii && be_is_utf8(text, length))
        return (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)text);
    char *folded = strdup(text);
    for (char *cursor = folded; cursor && *cursor; cursor++)
        if (*cursor >= 'A' && *cursor <= 'Z')
            *cursor += 'a' - 'A';
    return folded;
}

static bool is_whitespace(char byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

/* Text that is only whitespace is unchanged. */
char *be_normalize_whitespace(char *text) {
    if (!text)
        return NULL;
    char *output = text;
    for (const char *input = text; *input; input++)
        if (!is_whitespace(*input))
            *output++ = *input;
        else if (output > text && input[1] && !is_whitespace(input[1]))
            *output++ = ' ';
    if (output > text)
        *output = '\0';
    return text;
}

/* Open-vocabulary detectors return the period that separates the phrases of a prompt: "cat." or "cat .". */
static void remove_final_period(char *text) {
    size_t length = strlen(text);
    if (length < 2 || text[length - 1] != '.')
        return;
    length -= 1 + (text[length - 2] == ' ');
    if (length && text[length - 1] != '.')
        text[length] = '\0';
}

char *be_fold_class_name(const char *name) {
    char *folded = be_normalize_whitespace(be_casefold(name));
    if (folded)
        remove_final_period(folded);
    for (char *cursor = folded; cursor && (cursor = strpbrk(cursor, "_-"));)
        *cursor = ' ';
    return folded;
}
