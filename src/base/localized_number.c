#include "base/localized_number.h"

#include "base/number.h"
#include "base/string_buffer.h"

#define DIGITS "0123456789"

/* The length in bytes of the thousands separator at the start of `text`, or 0. */
static size_t get_separator_length(const char *text, char decimal_mark) {
    if (*text == (decimal_mark == '.' ? ',' : '.') || *text == ' ' || *text == '\'')
        return 1;
    return strncmp(text, "\u00a0", 2) == 0 ? 2 : strncmp(text, "\u202f", 3) == 0 ? 3 : 0;
}

bool be_parse_localized_number(const char *text, char decimal_mark, double *value) {
    char normalized[128];
    if (strlen(text) > sizeof normalized - sizeof "e-2")
        return false;
    const size_t sign_length = *text == '-' || *text == '+', digit_count = strspn(text + sign_length, DIGITS);
    const bool may_be_grouped = digit_count >= 1 && digit_count <= 3 && text[sign_length] != '0';
    size_t length = sign_length + digit_count;
    memcpy(normalized, text, length);
    text += length;
    for (size_t separator_length;
         may_be_grouped && (separator_length = get_separator_length(text, decimal_mark)) &&
         strspn(text + separator_length, DIGITS) == 3;
         text += separator_length + 3, length += 3)
        memcpy(normalized + length, text + separator_length, 3);
    for (; *text && strcmp(text + (*text == ' '), "%") != 0; text++) {
        if ((*text == '.' || *text == ',') && *text != decimal_mark)
            return false;
        normalized[length++] = (char)(*text == decimal_mark ? '.' : *text);
    }
    if (*text)
        length += be_format(normalized + length, sizeof normalized - length, "e-2");
    return be_parse_double(normalized, length, value);
}
